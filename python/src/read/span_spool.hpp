#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <vector>

#include "convert/argument_columns.hpp"
#include "convert/flat_spans.hpp"
#include "input/run_files.hpp"
#include "read/temporary_file.hpp"

namespace tracelet::python {

struct spooled_span {
  std::int64_t start_ns, duration_ns;
  std::uint32_t pid, tid;
  std::uint32_t name, category, thread;  // in `texts`
  std::uint32_t arguments_end;           // in its block's bytes
  cli::span_place own_place;
  std::optional<cli::flat_span> row;  // once its trace has been read, and if it is selected
};

/// Stands before each argument's text. Its number is in `bits`.
struct spooled_argument {
  std::uint64_t bits;
  std::uint32_t size;
  std::uint16_t column;
  field_kind kind;
};

struct spooled_block {
  std::vector<spooled_span> spans;
  std::string arguments;
  std::size_t trace = 0;
};

/// The rows of `convert --flatten` for some traces, in a temporary file. A row's parent and the
/// columns' types are known only at the end, and this way each trace is parsed only once.
class span_spool {
 public:
  struct source {
    std::string path;
    std::optional<std::int64_t> rank;
  };

  /// `keys` are the only arguments that are wanted, if it is given.
  void add(cli::run_files const& run, summary_options const& selection,
           std::optional<std::vector<std::string>> const& keys);

  std::size_t block_count() const noexcept { return places_.size(); }
  void load(std::size_t block, spooled_block& into) const;

  cli::argument_columns columns;
  detail::string_pool texts;
  std::vector<source> sources;

 private:
  class writer;

  struct place {
    std::uint64_t position;
    std::size_t span_count, arguments_size, trace;
  };

  void store(spooled_block const& block);
  bool complete(std::size_t first_block, cli::flat_spans const& trace);

  temporary_file file_;
  std::vector<place> places_;
  std::uint64_t size_ = 0;
};

}  // namespace tracelet::python
