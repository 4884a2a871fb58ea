#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/spans/span_rules.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline std::vector<group_key> keys_of(summary_options const& options) {
  std::vector<group_key> keys = {{options.by, options.argument}};
  keys.insert(keys.end(), options.then_by.begin(), options.then_by.end());
  return keys;
}

/// What the spans of many names have in common.
struct span_context {
  std::string_view category;
  std::string_view arguments;  // the values of those that are grouped by, each ended by a NUL
  std::uint32_t pid, tid;
  span_place place;
  bool unfinished;
  std::optional<std::int64_t> step = {};  // only where it is grouped by
};

/// Numbers all that a summary needs to know of a span but its times: a name in a context.
class span_labels {
 public:
  explicit span_labels(summary_options const& options)
      : keys_(keys_of(options)), folds_steps_(options.fold_steps) {}

  std::uint32_t number(event const& e) {
    arguments_.clear();
    for (group_key const& key : keys_) {
      if (key.by != group_by::argument) continue;
      for (char const c : member_text(e.args, key.argument))
        arguments_ += c != '\0' ? std::string_view(&c, 1) : "\\x00";
      arguments_ += '\0';
    }
    field const* const mark = e.find(unfinished_arg.key);
    span_context const context{e.category, arguments_,  e.pid,
                               e.tid,      place_of(e), mark != nullptr && mark->bits != 0};
    return folds_steps_ ? number(fold_step(e.name), context) : number(e.name, context);
  }

  std::uint32_t in_step(std::uint32_t label, std::optional<std::int64_t> step) {
    span_context stepped = context(label);
    stepped.step = step;
    return number(name(label), stepped);
  }

  /// A process may be labelled anywhere in the file.
  void find_devices(thread_names const& threads) {
    for (span_context& c : contexts_) {
      c.place = threads.place(c.place, c.category, c.pid);
    }
  }

  void forget_places() {
    for (span_context& c : contexts_) c.place = span_place::thread;
  }

  std::size_t size() const noexcept { return context_of_.size(); }
  std::string_view name(std::uint32_t label) const { return names_[label]; }
  span_context const& context(std::uint32_t label) const { return contexts_[context_of_[label]]; }
  string_pool const& names() const noexcept { return names_; }
  std::vector<group_key> const& keys() const noexcept { return keys_; }

  bool groups_by(group_by by) const noexcept {
    return std::any_of(keys_.begin(), keys_.end(),
                       [by](group_key const& key) { return key.by == by; });
  }

  /// The name of the row that the options put this label in.
  std::string group_name(std::uint32_t label, thread_names const& threads) const {
    constexpr std::string_view separator = " / ";
    span_context const& c = context(label);
    std::string_view arguments = c.arguments;
    std::string all;
    for (group_key const& key : keys_) {
      std::string part;
      switch (key.by) {
        case group_by::name: part = name(label); break;
        case group_by::category: part = c.category; break;
        case group_by::thread: part = threads.thread(c.pid, c.tid); break;
        case group_by::process: part = threads.process(c.pid); break;
        case group_by::step: part = c.step ? std::to_string(*c.step) : ""; break;
        case group_by::argument:
          part = arguments.substr(0, arguments.find('\0'));
          arguments.remove_prefix(part.size() + 1);
      }
      if (part.empty() && key.by != group_by::name) part = "(none)";
      if (keys_.size() == 1) return part;
      all += join({&key == keys_.data() ? "" : separator,
                   contains(part, separator) ? json_string(part) : part});
    }
    return all;
  }

 private:
  static bool is_same(span_context const& a, span_context const& b) noexcept {
    return a.pid == b.pid && a.tid == b.tid && a.place == b.place && a.unfinished == b.unfinished &&
           a.step == b.step && is_same_short(a.category, b.category) && a.arguments == b.arguments;
  }

  std::uint32_t number(std::string_view name, span_context c) {
    if (contexts_.size() == 0 || !is_same(c, contexts_[last_context_])) {
      auto const make = [&] {
        c.category = texts_.keep(c.category);
        c.arguments = texts_.keep(c.arguments);
        return c;
      };
      last_context_ = contexts_.number(make, c.category, c.arguments, c.pid, c.tid,
                                       static_cast<std::uint8_t>(c.place), c.unfinished,
                                       c.step.has_value(), c.step.value_or(0));
    }
    std::uint32_t const label = names_.number(name, last_context_);
    if (label == context_of_.size()) context_of_.push_back(last_context_);
    return label;
  }

  std::vector<group_key> keys_;
  bool folds_steps_;
  string_pool names_, texts_;
  keyed_list<span_context> contexts_;
  std::vector<std::uint32_t> context_of_;
  std::uint32_t last_context_ = 0;
  std::string arguments_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
