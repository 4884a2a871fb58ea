#pragma once

#include <fmt/core.h>

#include <deque>
#include <iterator>
#include <map>
#include <tracelet/runtime/steering/patterns.hpp>
#include <unordered_map>
#include "analysis/base/event_spool.hpp"
#include "analysis/base/keyed_list.hpp"
#include "analysis/base/notes.hpp"

#include "analysis/base/ranks.hpp"
#include "analysis/queries/tensors/logged_tensor.hpp"

namespace tracelet::analysis {

/// Takes one trace, and holds its logged tensors. Their bytes wait in a spool.
class tensor_log final : public event_sink {
 public:
  explicit tensor_log(patterns const& selection) noexcept : selection_(&selection) {}

  void write(event const& e) override {
    if (e.kind == event_kind::instant) return read_instant(e);
    if (e.kind == event_kind::process_name) ranks_[e.pid] = rank_of_process(e.name);
    if (e.kind != event_kind::tensor_data || e.args.empty()) return;
    pieces& all = data_[e.id];
    all.size += e.args[0].text.size();
    all.positions.push_back(spool_.put({.args = e.args.first(1)}));
  }

  void finish(trace_info const& /*info*/) override {
    keyed_list<bool> unranked;
    for (logged_tensor& t : tensors_) {
      t.rank = ranks_[t.pid];
      if (!t.rank) t.process = unranked.number([] { return true; }, t.pid);
    }
    std::stable_sort(tensors_.begin(), tensors_.end(),
                     [](auto const& a, auto const& b) { return a.time_ns < b.time_ns; });
    keyed_list<std::uint64_t> seen;
    for (logged_tensor& t : tensors_) {
      t.occurrence = seen.at(identity(t))++;
      auto const later = steps_.upper_bound({t.pid, t.time_ns});
      if (later != steps_.begin() && std::prev(later)->first.first == t.pid) {
        t.step = std::prev(later)->second;
      } else if (later != steps_.end() && later->first.first == t.pid && later->second == 1) {
        t.step = 0;  // which starts with the program, and so has no marker
      }
    }
  }

  // The rest is for after `finish`.

  /// In the order of time.
  std::deque<logged_tensor> const& tensors() const noexcept { return tensors_; }

  /// The name, the id, the index, the rank and the process, as a key.
  static std::string identity(logged_tensor const& t) {
    auto const text = [](std::optional<std::int64_t> n) { return n ? std::to_string(*n) : ""; };
    return fmt::format("{},{},{},{},{}", text(t.id), text(t.index), text(t.rank), t.process,
                       t.name);
  }

  /// Whether all of its elements are known.
  bool has_data(logged_tensor const& t) const {
    if (t.scalar || t.elements == 0) return true;
    auto const found = data_.find(t.data_id);
    return t.elements > 0 && found != data_.end() &&
           found->second.size == static_cast<std::uint64_t>(t.elements) * facts_of(t.type).size;
  }

  /// The elements of a tensor that has data, in row-major order.
  std::string data(logged_tensor const& t) {
    if (t.scalar) return {reinterpret_cast<char const*>(&*t.scalar), sizeof(double)};
    std::string bytes;
    if (t.elements == 0) return bytes;
    pieces const& all = data_.at(t.data_id);
    bytes.reserve(static_cast<std::size_t>(all.size));
    for (std::uint64_t const position : all.positions) bytes += spool_.get(position).args[0].text;
    return bytes;
  }

  trace_notes notes() const {
    std::uint64_t omitted = 0, lost = 0, invalid = 0;
    for (logged_tensor const& t : tensors_) {
      if (t.data_omitted) ++omitted;
      if (t.data_id != 0 && !has_data(t)) ++lost;
      if (t.elements < 0) ++invalid;
    }
    trace_notes notes;
    if (tensors_.empty()) notes.emplace_back("there are no logged tensors, or none is selected");
    note_count(notes, "tensors whose data found no room in the budget or the storage", omitted);
    note_count(notes, "tensors whose data was recorded but is missing or incomplete", lost);
    note_count(notes, "tensors that the program logged with an invalid view", invalid);
    return notes;
  }

 private:
  struct pieces {
    std::uint64_t size = 0;
    std::vector<std::uint64_t> positions;
  };

  void read_instant(event const& e) {
    if (auto const step = integer_member(e.args, "step"); step && e.name == "step") {
      steps_[{e.pid, e.time_ns}] = *step;
    }
    logged_tensor t{.name = {},
                    .id = integer_member(e.args, "id"),
                    .index = integer_member(e.args, "index"),
                    .time_ns = e.time_ns,
                    .pid = e.pid};
    field_list const members = members_of(whole_member(e.args, "tensor"));
    if (!read_tensor(members, t) && !read_scalar(e.args, t)) return;
    if (!selection_->pass(e.name, e.category, t.id ? &*t.id : nullptr)) return;
    t.name = texts_.keep(e.name);
    if (!t.scalar) t.shape = texts_.keep(member_text(members, "shape"));
    tensors_.push_back(t);
  }

  patterns const* selection_;
  std::deque<logged_tensor> tensors_;
  string_pool texts_;
  std::map<std::pair<std::uint32_t, std::int64_t>, std::int64_t> steps_;  // by pid and time
  std::unordered_map<std::uint64_t, pieces> data_;
  std::unordered_map<std::uint32_t, std::optional<std::int64_t>> ranks_;  // by pid
  event_spool spool_;
};

}  // namespace tracelet::analysis
