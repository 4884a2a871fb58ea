#pragma once

#include <unordered_set>
#include "analysis/base/keyed_list.hpp"
#include "analysis/base/numbers.hpp"

namespace tracelet::analysis {

/// An id that is a number: 26, "26", "0x1a", or 26.0 after a trip through a table of floats.
inline std::optional<std::uint64_t> parse_id(std::string_view text) {
  if (text.starts_with("0x")) return parse_number<std::uint64_t>(text.substr(2), 16);
  if (text.ends_with(".0")) text.remove_suffix(2);
  if (text.size() > 1 && text.front() == '0') return std::nullopt;  // "007" is not 7
  return parse_number<std::uint64_t>(text);
}

/// The number for the id of a flow or an async span. `scope`, if not 0, keeps equal ids apart.
inline std::uint64_t event_id(std::string_view text, std::uint64_t scope = 0) {
  std::optional<std::uint64_t> const number = parse_id(text);
  if (!number) return fingerprint(scope, text);
  return scope == 0 ? *number : fingerprint(scope, decimal(*number));
}

/// Gives distinct 32-bit numbers to pids or to tids, which JSON allows to be anything.
class id_numbers {
 public:
  struct result {
    std::uint32_t number;
    bool invented;
  };

  /// An id keeps its own number if it can. A missing one, whose text is empty, would like 0.
  TRACELET_DETAIL_INLINE result find(std::string_view text) {
    return last_ && is_same_short(text, last_text_) ? *last_ : look_up(text);
  }

 private:
  result look_up(std::string_view text) {
    std::optional<std::uint64_t> const parsed = parse_id(text);
    std::uint64_t const wanted = parsed.value_or(text.empty() ? 0 : UINT64_MAX);
    auto const assign = [&]() -> result {
      auto const narrow = static_cast<std::uint32_t>(wanted);
      if (narrow == wanted && taken_.insert(narrow).second) return {narrow, false};
      while (!taken_.insert(next_).second) ++next_;
      return {next_, true};
    };
    last_text_ = text;
    last_ = known_[known_.number(assign, wanted, parsed ? std::string_view("#") : text)];
    return *last_;
  }

  keyed_list<result> known_;
  std::unordered_set<std::uint32_t> taken_;
  std::uint32_t next_ = first_invented_id;
  std::string last_text_;
  std::optional<result> last_;
};

/// Numbers the processes and threads of a trace. One whose number is invented is named by its id.
class thread_numbers {
 public:
  explicit thread_numbers(event_sink& sink) noexcept : sink_(&sink) {}

  std::uint32_t process(std::string_view pid) {
    auto const [number, invented] = pids_.find(pid);
    if (invented && !pid.empty() && named_processes_.insert(number).second) {
      sink_->write({.kind = event_kind::process_name, .pid = number, .name = pid});
    }
    return number;
  }

  std::uint32_t thread(std::uint32_t pid, std::string_view tid) {
    auto const [number, invented] = tids_.find(tid);
    if (invented && !tid.empty() && named_threads_.insert(thread_key(pid, number)).second) {
      sink_->write({.kind = event_kind::thread_name, .pid = pid, .tid = number, .name = tid});
    }
    return number;
  }

 private:
  event_sink* sink_;
  id_numbers pids_, tids_;
  std::unordered_set<std::uint32_t> named_processes_;
  std::unordered_set<std::uint64_t> named_threads_;
};

}  // namespace tracelet::analysis
