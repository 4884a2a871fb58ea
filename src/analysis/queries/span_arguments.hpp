#pragma once

#include <unordered_map>

#include "analysis/base/suffix.hpp"
#include "analysis/model/trace_model.hpp"

// The arguments of single spans, which a model does not keep.
namespace tracelet::analysis {

/// Text may be a user's prompt or a secret. So may the keys of an object, and a list of token ids.
enum class text_arguments : std::uint8_t { hidden, shown };

/// Whether a list with this key holds the sizes of tensors, or of a kernel's launch.
inline bool is_about_sizes(std::string_view key) {
  std::string const lower = lower_case(key);
  return contains(lower, "shape") || lower.ends_with("dims") || lower.ends_with("strides") ||
         lower == "grid" || lower == "block";
}

/// Those for a reader, to whom the ids that tie spans together say nothing. The value of one that
/// is hidden becomes an ellipsis.
inline std::vector<field> readable_arguments(field_list args, text_arguments text) {
  auto const is_text = [](field const& f) {
    return f.kind == field_kind::text || f.kind == field_kind::object;
  };
  std::vector<field> shown;
  for_each_value(args, [&](field_list value) {
    if (is_flow(value[0]) || is_part_key(value[0].key)) return;
    bool const is_list = value[0].kind == field_kind::array && !is_about_sizes(value[0].key);
    if (text == text_arguments::hidden && (is_list || std::ranges::any_of(value, is_text))) {
      shown.push_back(text_field(value[0].key, ellipsis));
    } else {
      append(shown, value);
    }
  });
  return shown;
}

/// Finds some of a model's spans while its trace is read again.
class argument_finder final : public event_sink {
 public:
  /// `take` gets the number that a span was given, and its arguments.
  argument_finder(trace_model const& model, std::function<void(std::size_t, field_list)> take)
      : model_(&model), take_(std::move(take)) {}

  void want(model_span const& span, std::size_t number) {
    span_labels const& labels = model_->labels();
    wanted_.emplace(key_of(labels[span.label].thread, span.start_ns, span.duration_ns(),
                           labels.name(span.label)),
                    wanted_span{model_->lanes().key_of(span.lane), number});
  }

  void read(trace_input& input) {
    if (!wanted_.empty()) input.read(*this);
  }

  void write(event const& e) override {
    if (!is_span(e)) return;
    auto const [first, last] =
        wanted_.equal_range(key_of(thread_key(e), e.time_ns, e.duration_ns, e.name));
    if (first == last) return;
    auto found = std::find_if(
        first, last, [&](auto const& each) { return each.second.lane == span_lanes::key_of(e); });
    // An async part has moved to its whole's lane.
    if (found == last && std::next(first) == last && e.find(part_of_key.view()) != nullptr)
      found = first;
    if (found == last) return;
    take_(found->second.number, e.args);
    wanted_.erase(found);
  }

 private:
  struct wanted_span {
    std::uint64_t lane;  // the requests of a batch have the same times
    std::size_t number;
  };

  static std::uint64_t key_of(std::uint64_t thread, std::int64_t start_ns, std::int64_t duration_ns,
                              std::string_view name) noexcept {
    std::uint64_t key = thread;
    for (std::int64_t const part : {start_ns, duration_ns})
      key = fingerprint(key, ":") ^ static_cast<std::uint64_t>(part);
    return fingerprint(key, name);
  }

  trace_model const* model_;
  std::function<void(std::size_t, field_list)> take_;
  std::unordered_multimap<std::uint64_t, wanted_span> wanted_;
};

}  // namespace tracelet::analysis
