#pragma once

#include <bit>
#include <cmath>
#include <memory>
#include <unordered_map>
#include "analysis/import/binary/fields.hpp"
#include "analysis/import/binary/input.hpp"
#include "analysis/import/binary/nesting.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {

/// Turns a binary trace's records into events. Use it through `read_binary`.
class binary_reader {
 public:
  binary_reader(byte_puller pull, event_sink& sink)
      : in_(std::move(pull)), sink_(&sink), nesting_(in_, sink) {}

  std::optional<binary_error> run() {
    std::optional<binary_error> damage;
    try {
      while (read_record()) {
      }
      in_.expect_end();
    } catch (binary_error const& error) {
      checkpoint_ = {};
      damage = error;
      info_.truncated = true;
    }
    start();
    latest_ = std::max(latest_, complete_from_ns(info_).value_or(latest_));
    if (damage || find_field(info_.details, continued_detail.key) == nullptr)
      nesting_.end_all(latest_);
    sink_->finish(info_);
    return damage;
  }

 private:
  using record = binary_format::record;
  using shape = binary_format::shape;

  // 146 years either way, so that any two times can be subtracted.
  static constexpr std::int64_t time_limit = (std::int64_t{1} << 62) - 1;

  struct name_entry {
    std::shared_ptr<binary_name const> text;
    std::uint32_t id;
  };

  static std::int64_t as_time(std::uint64_t bits) noexcept {
    return std::clamp(static_cast<std::int64_t>(bits), -time_limit, time_limit);
  }
  static std::size_t weight(binary_name const& text) noexcept {
    return sizeof text + text.name.size() + text.category.size();
  }

  /// Returns false after the last one.
  bool read_record() {
    std::uint64_t const head = in_.number();
    int const ones = std::countr_one(head);
    if (ones > static_cast<int>(shape::general)) in_.fail("a record is of an unknown kind");
    std::uint64_t const operand = head >> (ones + 1);
    switch (static_cast<shape>(ones)) {
      case shape::plain_end: end(nesting_.open_count() - 1, operand, {}); break;
      case shape::plain_begin: read_plain(event_kind::begin, operand); break;
      case shape::plain_span: read_plain(event_kind::span, operand); break;
      case shape::general: return read_general(operand);
    }
    return true;
  }

  bool read_general(std::uint64_t kind) {
    if (kind > static_cast<std::uint64_t>(record::finish)) {
      in_.fail("a record is of an unknown kind");
    }
    switch (static_cast<record>(kind)) {
      case record::thread: read_thread(); break;
      case record::name: read_name(); break;
      case record::forget: forget(); break;
      case record::end: read_end(); break;
      case record::event: read_event(); break;
      case record::details: read_details(); break;
      case record::info: read_info(); break;
      case record::finish: return false;
    }
    return true;
  }

  void read_plain(event_kind kind, std::uint64_t operand) {
    if (names_.empty()) in_.fail("a name is not defined");
    std::uint64_t const step = operand / names_.size();
    name_entry const& name = names_[static_cast<std::size_t>(operand % names_.size())];
    plain_.kind = kind;
    plain_.depth = 0;
    plain_.announced = false;
    if (kind == event_kind::begin && in_.has_even_number()) return read_leaf(name, step);
    if (kind == event_kind::begin) return deliver(plain_, name, step, 0);
    deliver(plain_, name, unzigzag(step), in_.number());
  }

  /// A plain begin with a plain end right behind it, as most spans have.
  void read_leaf(name_entry const& name, std::uint64_t step) {
    describe(plain_, name, step);
    time_ += step + (in_.number() >> 1U);
    latest_ = std::max({latest_, plain_.time_ns, as_time(time_)});
    nesting_.leaf(plain_, as_time(time_));
  }

  void read_event() {
    std::uint64_t const flags =
        in_.number_below(binary_format::has_duration_and_id * 2, "an event has unknown flags");
    event e{.kind = static_cast<event_kind>(flags % (1U << binary_format::scope_shift)),
            .scope = static_cast<event_scope>(flags >> binary_format::scope_shift & 3U)};
    if (e.kind > event_kind::tensor_data) in_.fail("an event is of an unknown kind");
    auto const name =
        static_cast<std::size_t>(in_.number_below(names_.size(), "a name is not defined"));
    std::uint64_t const step = unzigzag(in_.number());
    std::uint64_t duration = 0;
    if ((flags & binary_format::has_duration_and_id) != 0) {
      duration = in_.number();
      e.id = in_.number();
    }
    e.args = fields_.read(in_);
    if (e.kind == event_kind::tensor_data &&
        (e.args.empty() || e.args[0].kind != field_kind::text)) {
      in_.fail("tensor data has no bytes");
    }
    deliver(e, names_[name], step, duration);
  }

  TRACELET_DETAIL_INLINE void describe(event& e, name_entry const& name, std::uint64_t step) {
    start();
    e.pid = pid_;
    e.tid = tid_;
    e.name_id = name.id;
    e.site = name.text->site;
    e.name = name.text->name;
    e.category = name.text->category;
    e.time_ns = as_time(time_ + step);
  }

  void deliver(event& e, name_entry const& name, std::uint64_t step, std::uint64_t duration) {
    describe(e, name, step);
    e.duration_ns = static_cast<std::int64_t>(
        std::min(duration, static_cast<std::uint64_t>(time_limit - e.time_ns)));
    time_ += step + duration;
    latest_ = std::max(latest_, e.time_ns + e.duration_ns);
    if (e.kind == event_kind::begin) return nesting_.begin(e, name.text);
    sink_->write(e);
  }

  void read_end() {
    std::uint64_t const depth = in_.number();
    std::uint64_t const step = unzigzag(in_.number());
    end(depth, step, fields_.read(in_));
  }

  void end(std::uint64_t depth, std::uint64_t step, field_list more_args) {
    if (depth >= nesting_.open_count()) in_.fail("an end has no begin");
    time_ += step;
    latest_ = std::max(latest_, as_time(time_));
    nesting_.end(static_cast<std::size_t>(depth), as_time(time_), more_args);
  }

  void read_thread() {
    for (std::uint32_t* const id : {&pid_, &tid_}) {
      *id = static_cast<std::uint32_t>(in_.number_below(1ULL << 32, "a thread's id is too large"));
    }
    nesting_.select(pid_, tid_);
  }

  void read_name() {
    auto const id = static_cast<std::uint32_t>(
        in_.number_below(binary_format::name_id_limit, "a name's id is too large"));
    auto text = std::make_shared<binary_name>();
    in_.charge(sizeof *text);
    in_.append_text(text->name);
    in_.append_text(text->category);
    if (in_.version() >= 2)
      text->site = static_cast<std::uint32_t>(in_.number_below(1ULL << 32, "a site is too large"));
    if (id != 0) {
      auto const [first, is_new] = by_id_.emplace(id, text);
      if (is_new) in_.charge(weight(*text));
      if (first->second->name != text->name || first->second->category != text->category) {
        in_.fail("two names have one id");
      }
    }
    names_.push_back({std::move(text), id});
  }

  void forget() {
    for (name_entry const& name : names_) in_.refund(weight(*name.text));
    names_.clear();
    fields_.forget_keys(in_);
  }

  void read_details() {
    field_list const fields = fields_.read(in_);
    if (!fields.empty() && fields[0].key == binary_format::checkpoint_key) {
      if (!started_) checkpoint_ = stored_event(fields);
      return;
    }
    details_ = stored_event(fields);
    info_.details = details_.args();
  }

  void read_info() {
    auto const clock_figure = [this] {
      auto const ns = std::bit_cast<double>(in_.eight_bytes());
      return std::isfinite(ns) && ns > 0 ? ns : 0;
    };
    info_ = {.base_time_ns = as_time(unzigzag(in_.number())),
             .rank = static_cast<std::int64_t>(unzigzag(in_.number())),
             .dropped_events = in_.number(),
             .overwritten_events = in_.number(),
             .clock_cost_ns = clock_figure(),
             .clock_resolution_ns = clock_figure(),
             .truncated = in_.number() != 0,
             .details = info_.details};
    start();
  }

  void start() {
    if (std::exchange(started_, true)) return;
    sink_->start(info_);
    if (checkpoint_.args().size() >= 3) resume(checkpoint_.args());
  }

  /// The input starts at this checkpoint.
  void resume(field_list state) {
    auto const select = [this](std::uint64_t thread) {
      pid_ = static_cast<std::uint32_t>(thread >> 32U);
      tid_ = static_cast<std::uint32_t>(thread);
      nesting_.select(pid_, tid_);
    };
    for (field_list rest = state.subspan(3); rest.size() >= 5; rest = rest.subspan(5)) {
      auto const kind = static_cast<event_kind>(rest[0].bits);
      if (kind != event_kind::begin && kind != event_kind::thread_name &&
          kind != event_kind::process_name)
        continue;
      select(rest[1].bits);
      auto const name = std::make_shared<binary_name>(
          binary_name{std::string(rest[3].text), std::string(rest[4].text),
                      static_cast<std::uint32_t>(rest[0].bits >> 32U)});
      event e{.kind = kind,
              .pid = pid_,
              .tid = tid_,
              .site = name->site,
              .name = name->name,
              .category = name->category,
              .time_ns = as_time(rest[2].bits)};
      latest_ = std::max(latest_, e.time_ns);
      kind == event_kind::begin ? nesting_.begin(e, name) : sink_->write(e);
    }
    time_ = state[1].bits;
    select(state[2].bits);
  }

  binary_input in_;
  event_sink* sink_;
  binary_fields fields_;
  binary_nesting nesting_;
  std::vector<name_entry> names_;
  std::unordered_map<std::uint32_t, std::shared_ptr<binary_name const>> by_id_;
  stored_event details_, checkpoint_;
  event plain_;  // most events are such, and clearing one takes longer than reading it
  trace_info info_;
  std::uint64_t time_ = 0;
  std::int64_t latest_ = -time_limit;
  std::uint32_t pid_ = 0, tid_ = 0;
  bool started_ = false;
};

/// Streams a binary trace into `sink`, from `start` to `finish`. Whatever the bytes, the events are
/// well formed.
///
/// Throws `binary_error`, before it calls the sink, if the header is unreadable or of a newer
/// version. A file that is cut or damaged after that is read as far as it can be and marked
/// `truncated`, and the reason is returned.
inline std::optional<binary_error> read_binary(byte_puller pull, event_sink& sink) {
  return binary_reader(std::move(pull), sink).run();
}

}  // namespace tracelet::analysis
