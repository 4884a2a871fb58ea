#include "record/session_nodes.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <tracelet/analysis/read_trace.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/runtime/steering/patterns.hpp>

#include "../../hooks/settings.hpp"
#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/numbers.hpp"
#include "analysis/base/times.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/import/trace_losses.hpp"
#include "common/console.hpp"

namespace tracelet::cli {

namespace {

/// One call of a session. Each ties the two clocks anew, so that they cannot drift apart.
struct session_call {
  std::int64_t start_ns, duration_ns;
  std::uint32_t pid, tid;
};
using calls_by_wall_clock = std::multimap<std::int64_t, session_call>;

/// Moves the events of one profile into those calls.
class node_placer final : public event_sink {
 public:
  node_placer(event_sink& out, calls_by_wall_clock const& calls, std::int64_t start_ns,
              std::span<std::string const> keys)
      : out_(&out),
        calls_(&calls),
        keys_(keys),
        start_ns_(start_ns),
        filter_(platform::setting("TRACELET_FILTER")) {
    has_filter_ = static_cast<bool>(filter_.parse(nullptr));  // or else the program has said why
  }

  void write(event const& original) override {
    ++count;
    if (original.kind != event_kind::span || !passes(original)) return;
    std::int64_t const wall_ns = start_ns_ + original.time_ns;
    auto const found = call_at(wall_ns, original.tid);
    if (found == calls_->end()) return;
    session_call const& call = found->second;
    event e = original;
    e.pid = call.pid;
    e.time_ns =
        call.start_ns + std::clamp<std::int64_t>(wall_ns - found->first, 0, call.duration_ns);
    if (e.category != "Kernel") {  // a GPU's work may outlast the call
      e.duration_ns = std::min(e.duration_ns, call.start_ns + call.duration_ns - e.time_ns);
      e.category = hooks::session_category;
      e.name = without_suffix(e.name, "_kernel_time");
    }
    args_.clear();
    for_each_value(e.args, [&](field_list value) {
      if (std::ranges::count(keys_, value[0].key) != 0) append(args_, value);
    });
    e.args = args_;
    out_->write(e);
  }

  std::uint64_t count = 0;

 private:
  bool passes(event const& e) const {
    if (!has_filter_) return true;
    std::string const operation = member_text(e.args, "op_name");
    return filter_.pass(operation.empty() ? e.name : operation, hooks::session_category, nullptr);
  }

  /// That of the thread, if it has one open then. Otherwise the thread is one of the session's own.
  calls_by_wall_clock::const_iterator call_at(std::int64_t wall_ns, std::uint32_t tid) const {
    constexpr std::int64_t rounding_ns = 1000;
    constexpr int most_at_once = 64;
    auto best = calls_->end();
    auto at = calls_->upper_bound(wall_ns + rounding_ns);
    for (int tried = 0; at != calls_->begin() && tried < most_at_once; ++tried) {
      --at;
      bool const is_open = wall_ns - at->first <= at->second.duration_ns + rounding_ns;
      if (at->second.tid == tid) return is_open ? at : best;
      if (is_open && best == calls_->end()) best = at;
    }
    return best;
  }

  event_sink* out_;
  calls_by_wall_clock const* calls_;
  std::span<std::string const> keys_;  // of the arguments that are kept
  std::vector<field> args_;
  std::int64_t start_ns_;
  patterns filter_;
  bool has_filter_;
};

class session_nodes final : public forwarding_sink {
 public:
  session_nodes(event_sink& next, std::string folder, bool with_shapes)
      : forwarding_sink(next), folder_(std::move(folder)), with_shapes_(with_shapes) {}

  void write(event const& e) override {
    if (e.category != hooks::session_category || e.args.size() < 2 ||
        e.args[0].key != hooks::session_key)
      return forwarding_sink::write(e);
    if (is_span(e))
      sessions_[e.args[0].as_integer()].emplace(
          e.args[1].as_integer(), session_call{e.time_ns, e.duration_ns, e.pid, e.tid});
    event plain = e;
    plain.args = e.args.subspan(2);
    forwarding_sink::write(plain);
  }

  void finish(trace_info const& info) override {
    for (auto const& entry : std::filesystem::directory_iterator(folder_))
      read_profile(entry.path());
    // A session that could not be made has only that one call.
    auto const lacking = std::ranges::count_if(
        sessions_, [](auto const& session) { return session.second.size() > 1; });
    if (lacking != 0)
      print_note(fmt::format(
          "sessions of ONNX Runtime whose nodes are lost, since they did not end: {}", lacking));
    if (is_full_)
      print_note(
          "ONNX Runtime keeps a session's first million events, so its later calls have no nodes");
    std::vector<field> details(info.details.begin(), info.details.end());
    if (lacking != 0 || is_full_) details.push_back(lost_events);
    trace_info whole = info;
    whole.details = details;
    forwarding_sink::finish(whole);
  }

 private:
  void read_profile(std::filesystem::path const& path) {
    std::string const name = path.filename();
    if (!name.starts_with(hooks::profile_prefix)) return;
    std::string_view rest = std::string_view(name).substr(std::strlen(hooks::profile_prefix));
    auto const number = parse_number<std::int64_t>(take_until(rest, '-')),
               start_ns = parse_number<std::int64_t>(rest);
    auto const session = number && start_ns ? sessions_.find(*number) : sessions_.end();
    if (session == sessions_.end()) return;
    std::vector<std::string> keys = {"op_name", "provider", "stream"};
    if (with_shapes_) keys.emplace_back("input_type_shape");
    node_placer placer(next(), session->second, *start_ns, keys);
    try {
      console().notes("ONNX Runtime's profile", read_trace(path, placer, {.needed_args = keys}));
      sessions_.erase(session);
    } catch (trace_error const& error) {
      print_note(error.what());
    }
    is_full_ = is_full_ || placer.count >= 1'000'000;
  }

  std::string folder_;
  bool with_shapes_, is_full_ = false;
  std::map<std::int64_t, calls_by_wall_clock> sessions_;
};

}  // namespace

std::unique_ptr<event_sink> with_session_nodes(event_sink& next, std::string const& folder,
                                               bool with_shapes) {
  return std::make_unique<session_nodes>(next, folder, with_shapes);
}

}  // namespace tracelet::cli
