#pragma once

#include <cstring>
#include <map>
#include <set>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "analysis/base/temporary_file.hpp"
#include "analysis/export/flat/argument_columns.hpp"
#include "analysis/import/runs/run_files.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

/// A span's name. Unlike other text it is never missing, even if it is empty.
struct name_text {
  std::string_view text;
};

struct flat_row {
  BOOST_HANA_DEFINE_STRUCT(flat_row, (std::uint64_t, span_id),
                           (std::optional<std::uint64_t>, parent_id), (std::uint64_t, depth),
                           (name_text, name), (std::string_view, category), (std::uint64_t, pid),
                           (std::uint64_t, tid), (std::string_view, thread),
                           (std::optional<std::int64_t>, step), (nanoseconds, ts),
                           (nanoseconds, dur), (nanoseconds, self), (flag, async), (flag, device));
};

/// A row for each selected span of some traces, in a temporary file. A row's parent and the
/// columns' types are known only at a trace's end, and this way it is parsed only once.
class flat_spans {
 public:
  struct source {
    std::string path;
    std::optional<std::int64_t> rank;
  };

  /// Some rows of one trace.
  class block {
   public:
    std::size_t trace() const noexcept { return trace_; }

    std::size_t size() const {
      return static_cast<std::size_t>(std::count_if(
          spans_.begin(), spans_.end(), [](record const& span) { return span.is_listed; }));
    }

    /// `visit` gets each row, and its arguments for `for_each_argument`.
    void for_each(std::invocable<flat_row const&, std::string_view> auto visit) const {
      std::uint64_t id = first_id_;
      std::size_t from = 0;
      for (record const& s : spans_) {
        std::string_view const arguments(arguments_.data() + from, s.arguments_end - from);
        from = s.arguments_end;
        if (s.is_listed) visit(owner_->row_of(s, id), arguments);
        ++id;
      }
    }

   private:
    friend flat_spans;

    struct record {
      std::int64_t start_ns, duration_ns;
      std::uint32_t arguments_end;  // in its block's bytes
      // The rest is filled in at the trace's end.
      std::uint32_t parent = 0, depth = 0, label = 0;
      std::int64_t self_ns = 0, step = 0;
      bool is_listed = false, has_step = false;
    };

    flat_spans const* owner_ = nullptr;
    std::vector<record> spans_;
    std::string arguments_;
    std::uint64_t first_id_ = 0;
    std::size_t trace_ = 0;
  };

  /// `visit` gets each one's column, and its value. A list or an object is JSON text. Those without
  /// a column are one object, in the column `argument_columns::most`.
  static void for_each_argument(std::string_view bytes,
                                std::invocable<std::size_t, field const&> auto visit) {
    while (!bytes.empty()) {
      argument_head head{};
      std::memcpy(&head, bytes.data(), sizeof head);
      visit(head.column, field{head.kind, {}, head.bits, bytes.substr(sizeof head, head.size)});
      bytes.remove_prefix(sizeof head + head.size);
    }
  }

  /// `keys` are the only arguments that are wanted, if it is given.
  void add(run_files const& run, summary_options const& options,
           std::optional<std::vector<std::string>> const& keys, listener& out);

  std::size_t block_count() const noexcept { return places_.size(); }
  /// Any threads may call this at once.
  void load(std::size_t number, block& into) const;

  argument_columns columns;
  std::vector<source> sources;
  /// The spans that showed late that a column is text: their blocks and their ids.
  std::map<std::size_t, std::set<std::uint64_t>> surprises;

 private:
  class writer;
  class completer;

  /// Stands before each argument's text. Its number is in `bits`.
  struct argument_head {
    std::uint64_t bits;
    std::uint32_t size;
    std::uint16_t column;
    field_kind kind;
  };

  struct block_place {
    std::uint64_t position, first_id;
    std::size_t span_count, arguments_size, trace;
  };

  struct flat_label {
    std::string_view name, category, thread;
    std::uint32_t pid, tid;
    span_place place;
  };

  flat_row row_of(block::record const& s, std::uint64_t id) const {
    flat_label const& label = labels_[s.label];
    return {id,
            s.depth != 0 ? std::optional<std::uint64_t>(s.parent) : std::nullopt,
            s.depth,
            name_text{label.name},
            label.category,
            label.pid,
            label.tid,
            label.thread,
            s.has_step ? std::optional(s.step) : std::nullopt,
            nanoseconds(s.start_ns),
            nanoseconds(s.duration_ns),
            nanoseconds(s.self_ns),
            flag{label.place == span_place::async},
            flag{label.place == span_place::device}};
  }

  temporary_file file_;
  std::vector<block_place> places_;
  std::vector<flat_label> labels_;
  string_pool texts_;
};

/// As CSV.
void write_flat_csv(flat_spans const& spans, byte_sink& out);

}  // namespace tracelet::analysis
