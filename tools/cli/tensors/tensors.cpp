#include "analysis/export/extract_tensors.hpp"
#include "analysis/export/trace/convert.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/tensors/tensor_findings.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {
namespace {

class tensors_command final : public subcommand {
 public:
  help describe() const override {
    return {"tensors", "List logged tensors, or compare two traces' and find the first wrong one",
            "  tracelet tensors good.json bad.json --atol 1e-3\n"
            "  tracelet tensors run.json --filter 'matmul,id:10..20' --extract layers/"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, which is the reference if there are two", true},
                  text_into(file_));
    options.value({"OTHER", "", "A trace to compare with it"},
                  [this](std::string const& given) { other_ = given; });
    options.value({"--atol", "X", "An element may be off by X (default 1e-5)"},
                  real_into(tolerance_.absolute, 0, HUGE_VAL));
    options.value(
        {"--rtol", "X", "And by X times its reference, unless both are integers (default 1e-5)"},
        real_into(tolerance_.relative, 0, 1e9));
    options.value({"--filter", "PATTERNS", "Only these globs and id ranges, as in TRACELET_FILTER"},
                  text_into(filter_));
    options.value({"--extract", "FOLDER", "With one trace: write each tensor as a .npy file"},
                  path_into(folder_));
    options.flag("--only-bad", "Show only the tensors that differ or are not finite", only_bad_);
    window_.declare(options);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    if (filter_.starts_with("re:") || filter_.find(",re:") != std::string::npos) {
      throw std::invalid_argument("--filter takes globs and id ranges, but no expressions");
    }
    patterns selection(filter_);
    if (status const parsed = selection.parse(nullptr); !parsed) {
      throw std::invalid_argument(fmt::format("--filter: {}", parsed.message()));
    }
    return other_ ? compare(selection, *other_) : list(selection);
  }

 private:
  void read(std::string const& path, tensor_log& log) const {
    read_window(one_run_at(path, console()), window_.get(), log, console());
    console().notes(path, log.notes());
  }

  exit_status list(patterns const& selection) const {
    order_.check<tensor_row>();
    tensor_log log(selection);
    read(file_, log);
    std::vector<tensor_row> rows = tensor_rows(log);
    if (!folder_.empty())
      console().notes(file_, extract_tensors(log, rows, {file_, folder_, only_bad_}));
    tensor_findings const found(log, rows);
    if (only_bad_) {
      std::erase_if(rows, [](tensor_row const& r) {
        return r.nan.value_or(0) == 0 && r.inf.value_or(0) == 0;
      });
    }
    return print(make_table("tensors", "", rows), found);
  }

  exit_status compare(patterns const& selection, std::string const& other) const {
    order_.check<tensor_pair_row>();
    if (!folder_.empty()) throw std::invalid_argument("--extract takes one trace");
    require_one_standard_input({file_, other});
    tensor_log references(selection), others(selection);
    read(file_, references);
    read(other, others);
    std::vector<tensor_pair> const pairs = pair_tensors(references, others, tolerance_);
    if (std::none_of(pairs.begin(), pairs.end(), std::mem_fn(&tensor_pair::matched)))
      throw trace_error(
          fmt::format("{} and {} have no tensor in common", input_name(file_), input_name(other)));

    std::vector<tensor_pair_row> rows(pairs.size());
    std::transform(pairs.begin(), pairs.end(), rows.begin(), make_tensor_pair_row);
    if (only_bad_) std::erase_if(rows, [](tensor_pair_row const& r) { return r.verdict == "ok"; });
    return print(make_table("tensors", "", rows), tensor_findings(pairs));
  }

  exit_status print(table result, tensor_findings const& found) const {
    order_.apply(result);
    if (format_.for_people()) result.remove_empty_columns();
    format_.print(std::move(result), found.lines);
    return found.has_fault ? found_difference : done;
  }

  std::string file_, filter_, folder_;
  std::optional<std::string> other_;
  tolerance tolerance_;
  bool only_bad_ = false;
  window_options window_;
  order_options order_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_tensors() { return std::make_unique<tensors_command>(); }

}  // namespace tracelet::cli
