#pragma once

#include "analysis/export/report/timeline/places.hpp"
#include "analysis/queries/gpu/device_work.hpp"
#include "analysis/queries/slowest/way.hpp"

namespace tracelet::analysis {

/// What a page tells of a selected span beyond its times: its arguments, a kernel's launch, and a
/// request's parts and critical path.
class span_details {
 public:
  span_details(call_context const& context, device_work const& work, timeline_places& places)
      : context_(&context), model_(context.model), places_(&places) {
    for (activity const& each : work.activities()) {
      if (each.origin && each.origin->call) launches_.emplace(each.position, *each.origin->call);
    }
  }

  /// Reads the input again, unless no span has any.
  void read_arguments(trace_input& input, std::span<model_span const> spans, text_arguments text) {
    if (model_->argument_keys().size() == 0) return;
    argument_finder finder(*model_, [&](std::size_t position, field_list all) {
      std::vector<field> const args = readable_arguments(all, text);
      if (!args.empty()) arguments_[static_cast<std::uint32_t>(position)] = texts_of(args);
    });
    for (model_span const& span : spans) finder.want(span, span.position);
    finder.read(input);
  }

  bool has_any(model_span const& span) const {
    return arguments_.contains(span.position) || launches_.contains(span.position) ||
           is_request(span);
  }

  /// A call that `is_explained` gets its path even if only arrows lead it to other threads.
  page_value of(model_span const& span, bool is_explained) {
    std::vector<page_value::member> found;
    if (auto const args = arguments_.find(span.position); args != arguments_.end()) {
      std::vector<page_value> flat;
      for (auto const& [key, value] : args->second)
        flat.insert(flat.end(), {places_->text(key), value});
      found.emplace_back("args", page_value::array(flat, std::identity()));
    }
    if (auto const launch = launches_.find(span.position); launch != launches_.end())
      found.emplace_back("launch", places_->place(launch->second));
    if (!model_->parts_of(span).empty()) found.emplace_back("parts", parts_of(span));
    if (is_explained || is_request(span)) found.emplace_back("path", path_of(span));
    return page_value::object(found);
  }

 private:
  using argument_texts = std::vector<std::pair<std::string, std::string>>;

  static constexpr std::size_t most_argument_bytes = 4'000, most_parts = 200;
  /// Each request of a batch walks through all of it.
  static constexpr std::uint64_t most_steps = 20'000'000;

  static argument_texts texts_of(field_list args) {
    argument_texts all;
    std::size_t bytes = 0;
    for_each_value(args, [&](field_list value) {
      if (bytes > most_argument_bytes) return;
      // One more byte, so that the page shows that it is cut.
      auto const cut = [](std::string_view text) {
        return std::string(text.substr(0, page_value::longest_text + 1));
      };
      all.emplace_back(cut(value[0].key), cut(value_text(value, value[0])));
      bytes += all.back().first.size() + all.back().second.size() + 1;
      if (bytes > most_argument_bytes) all.back() = {std::string(ellipsis), "(and more)"};
    });
    return all;
  }

  bool is_request(model_span const& span) const {
    return !model_->parts_of(span).empty() ||
           (context_->is_async(span) && !context_->tree.parent(span) &&
            model_->lanes().position_after(span.lane, span.end_ns - 1) > span.position + 1);
  }

  /// With the parts of its parts.
  page_value parts_of(model_span const& whole) {
    std::vector<std::uint32_t> all = {whole.position};
    for (std::size_t next = 0; next < all.size(); ++next) {
      for (std::uint32_t const part : model_->parts_of(model_->at(all[next]))) {
        if (all.size() > most_parts) break;
        if (std::ranges::count(all, part) == 0) all.push_back(part);
      }
    }
    return page_value::array(std::span(all).subspan(1),
                             [&](std::uint32_t part) { return places_->place(model_->at(part)); });
  }

  /// The stages of its way, each as its place and its text. Empty if it never leaves its thread,
  /// and null if there was no time to walk it.
  page_value path_of(model_span const& call) {
    if (steps_ > most_steps) return {};
    using numbered_step = std::pair<std::uint64_t, path_step>;
    best_items<std::pair<std::int64_t, std::uint64_t>, numbered_step> longest(most_stages);
    path_numbers paths;
    bool is_handed_on = false;
    walk_call(*context_, paths, call, [&](path_step const& step) {
      ++steps_;
      if (!is_stage(step, call, paths)) return;
      is_handed_on = is_handed_on || !step.is_nested;
      longest.offer({-step.span.duration_ns(), steps_},
                    [&] { return numbered_step(steps_, step); });
    });
    std::vector<numbered_step> stages =
        is_handed_on ? longest.sorted() : std::vector<numbered_step>();
    std::ranges::sort(stages, {}, &numbered_step::first);
    return page_value::array(stages, [&](numbered_step const& stage) {
      return page_value::array(
          {places_->place(stage.second.span), places_->text(paths.text(stage.second.path))});
    });
  }

  call_context const* context_;
  trace_model const* model_;
  timeline_places* places_;
  std::unordered_map<std::uint32_t, argument_texts> arguments_;  // these two by position
  std::unordered_map<std::uint32_t, model_span> launches_;
  std::uint64_t steps_ = 0;
};

}  // namespace tracelet::analysis
