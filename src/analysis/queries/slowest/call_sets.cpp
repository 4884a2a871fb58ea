#include "analysis/queries/slowest/call_sets.hpp"

#include "analysis/queries/duration_list.hpp"

namespace tracelet::analysis {
namespace {

/// Six median deviations are four standard ones of a normal distribution. Steady calls need a tenth
/// more to matter, and even among unsteady ones, twice the typical time is slow. Less than two
/// microseconds more may be the clock's, or the trace's rounding.
std::int64_t start_of_tail(duration_list const& durations, std::int64_t median_ns) {
  duration_list deviations;
  deviations.expect(durations.size());
  durations.for_each([&](std::int64_t time_ns) { deviations.add(std::abs(time_ns - median_ns)); });
  std::int64_t start_ns = median_ns;
  add_time(start_ns, std::max({6 * std::min(deviations.median(), median_ns / 6), median_ns / 10,
                               std::int64_t{2000}}));
  return start_ns;
}

/// Takes a group's durations, and then its calls.
class call_chooser {
 public:
  call_chooser(slow_search const& search, std::size_t expected)
      : search_(&search), slowest_(search.most) {
    durations_.expect(expected);
  }

  void add_duration(std::int64_t duration_ns) { durations_.add(duration_ns); }

  void find_median() {
    constexpr std::size_t most_typical = 15;
    duration_list const all = std::exchange(durations_, {});
    group_.count = all.size();
    if (all.size() == 0) return;
    group_.median_ns = all.median();
    if (search_->with_tail)
      group_.slow_above_ns =
          search_->above_ns ? *search_->above_ns : start_of_tail(all, group_.median_ns);
    typical_ = calls(2 * std::min<std::size_t>(most_typical / 2, (all.size() - 1) / 4) + 1);
  }

  std::int64_t excess_of(std::int64_t duration_ns) const { return duration_ns - group_.median_ns; }

  void offer_as_typical(model_span const& call) {
    typical_.offer({std::abs(excess_of(call.duration_ns())), call.start_ns}, [&] { return call; });
  }

  void offer_as_slow(trace_model const& model, model_span const& call) {
    if (call.duration_ns() <= search_->above_ns.value_or(-1) ||
        (search_->is_wanted && !search_->is_wanted(model, call)))
      return;
    slowest_.offer(rank_in(model, call), [&] { return call; });
    if (!search_->with_tail || call.duration_ns() <= group_.slow_above_ns) return;
    group_.tail.push_back(call.position);
    add_time(group_.tail_excess_ns, std::max<std::int64_t>(excess_of(call.duration_ns()), 0));
  }

  call_group take_chosen() {
    group_.slowest = slowest_.sorted();
    group_.typical = typical_.sorted();
    return std::move(group_);
  }

 private:
  using calls = best_items<call_rank, model_span>;

  slow_search const* search_;
  duration_list durations_;
  call_group group_;
  calls slowest_, typical_{0};
};

}  // namespace

void choose_calls(selection const& spans, std::vector<call_set*> const& sets,
                  slow_search const& search) {
  struct set_chooser {
    call_chooser outermost, nested;
  };
  struct named_calls {
    set_chooser* chooser;
    std::optional<lane_span> outermost = {};  // the latest
  };
  trace_model const& model = spans.model();
  std::deque<set_chooser> choosers;
  std::map<std::pair<call_set const*, std::string_view>, named_calls> names;
  std::vector<named_calls*> of_label(model.labels().size());
  for (call_set const* set : sets) {
    choosers.push_back({call_chooser(search, set->count), call_chooser(search, 0)});
    for (std::uint32_t const label : set->labels) {
      of_label[label] =
          &names.try_emplace({set, model.labels().name(label)}, named_calls{&choosers.back()})
               .first->second;
    }
  }
  // `around` is the outermost call of the same name that holds this one, or null.
  auto const for_each_call = [&](auto visit) {
    for (auto& [key, named] : names) named.outermost.reset();
    spans.for_each([&](selected_span const& call) {
      named_calls* const named = call.part >= standing::weighed ? of_label[call.label] : nullptr;
      if (named == nullptr) return;
      std::optional<lane_span>& last = named->outermost;
      bool const is_nested = last && last->lane == call.lane && call.end_ns <= last->end_ns &&
                             call.start_ns < last->end_ns;
      if (!is_nested) last = call;
      visit(*named->chooser, call, is_nested ? &*last : nullptr);
    });
  };
  for_each_call([](set_chooser& c, model_span const& call, lane_span const* around) {
    (around != nullptr ? c.nested : c.outermost).add_duration(call.duration_ns());
  });
  for (set_chooser& c : choosers) {
    c.outermost.find_median();
    c.nested.find_median();
  }
  for_each_call([&](set_chooser& c, selected_span const& call, lane_span const* around) {
    call_chooser& own = around != nullptr ? c.nested : c.outermost;
    own.offer_as_typical(call);
    // A stall is listed once: with the outermost call, if it shows there.
    std::int64_t const outer_ns =
        around != nullptr ? c.outermost.excess_of(around->duration_ns()) : 0;
    if (call.is_listed() &&
        outer_ns <= std::max<std::int64_t>(own.excess_of(call.duration_ns()) / 2, 0))
      own.offer_as_slow(model, call);
  });
  for (std::size_t at = 0; at < sets.size(); ++at) {
    sets[at]->outermost = choosers[at].outermost.take_chosen();
    sets[at]->nested = choosers[at].nested.take_chosen();
  }
}

}  // namespace tracelet::analysis
