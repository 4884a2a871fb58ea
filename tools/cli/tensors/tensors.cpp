#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <tracelet/output/file_name.hpp>

#include "analysis/export/npy.hpp"
#include "analysis/export/output_file.hpp"
#include "analysis/export/trace/convert.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/tensors/tensor_rows.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {
namespace {

/// Such as "0007-matmul-13.npy". The number keeps the files apart, and in the order of time.
std::string npy_name(logged_tensor const& t, std::size_t number, std::size_t count) {
  std::string digits = std::to_string(number);
  digits.insert(0, std::to_string(count - 1).size() - digits.size(), '0');
  return fmt::format("{}-{}{}.npy", digits, safe_name(t.name),
                     t.id ? "-" + std::to_string(*t.id) : "");
}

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

  exit_status list(patterns const& selection) {
    order_.check<tensor_row>();
    tensor_log log(selection);
    read(file_, log);
    std::vector<tensor_row> rows;
    for (logged_tensor const& t : log.tensors()) {
      rows.push_back(make_tensor_row(t, log.has_data(t)));
      if (t.holds_nan() && log.has_data(t))
        rows.back().first_nan = first_nan_index({t.type, log.data(t)}, t.shape);
    }
    if (!folder_.empty()) extract(log, rows);

    auto const first = [&](std::string_view what, auto has) {
      auto const found = std::find_if(log.tensors().begin(), log.tensors().end(), std::mem_fn(has));
      if (found != log.tensors().end()) add_first(what, *found);
    };
    first("NaN", &logged_tensor::holds_nan);
    first("infinity", &logged_tensor::holds_infinity);
    bool const found = !findings_.empty();
    auto const unmeasured = std::count_if(rows.begin(), rows.end(), [](auto& r) { return !r.nan; });
    if (!found && unmeasured != std::ssize(rows)) findings_.emplace_back("No NaN or infinity.");
    note_count(findings_, "Tensors with a shape only, and so not searched",
               static_cast<std::uint64_t>(unmeasured));
    if (only_bad_)
      std::erase_if(rows, [](tensor_row const& r) {
        return r.nan.value_or(0) == 0 && r.inf.value_or(0) == 0;
      });
    print(make_table("tensors", "", rows));
    return found ? found_difference : done;
  }

  void extract(tensor_log& log, std::vector<tensor_row>& rows) const {
    std::uint64_t wanted = 0, written = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      logged_tensor const& t = log.tensors()[at];
      if (only_bad_ && !t.holds_nan() && !t.holds_infinity()) continue;
      ++wanted;
      if (!log.has_data(t)) continue;
      output_file file((std::filesystem::path(folder_) / npy_name(t, at, rows.size())).string());
      write_npy(file, t.shape, {t.type, log.data(t)});
      require_written(file.commit());
      rows[at].file = file.path();
      ++written;
    }
    if (written == 0 && (wanted != 0 || !only_bad_)) {
      throw trace_error(input_name(file_) +
                        ": no tensor has data to extract; record with TRACELET_TENSORS=data");
    }
    trace_notes notes;
    note_count(notes, "tensors without data, and so not extracted", wanted - written);
    console().notes(file_, notes);
  }

  exit_status compare(patterns const& selection, std::string const& other) {
    order_.check<tensor_pair_row>();
    if (!folder_.empty()) throw std::invalid_argument("--extract takes one trace");
    require_one_standard_input({file_, other});
    tensor_log references(selection), others(selection);
    read(file_, references);
    read(other, others);
    std::vector<tensor_pair> const pairs = pair_tensors(references, others, tolerance_);
    if (std::none_of(pairs.begin(), pairs.end(), std::mem_fn(&tensor_pair::matched))) {
      throw trace_error(
          fmt::format("{} and {} have no tensor in common", input_name(file_), input_name(other)));
    }
    find_firsts(pairs);
    bool const found = !findings_.empty();
    if (!found) {
      bool const has_masks = std::any_of(pairs.begin(), pairs.end(), [](auto& p) {
        return p.any(&logged_tensor::holds_infinity);
      });
      bool const shapes_only =
          std::all_of(pairs.begin(), pairs.end(), [](auto& p) { return p.compared == "shape"; });
      findings_.emplace_back(
          shapes_only ? "The shapes agree; no value was recorded to compare."
          : has_masks ? "All are within the tolerance, with no NaN, and their infinities agree."
                      : "All are within the tolerance, with no NaN or infinity.");
    }
    add_caveats(pairs);

    std::vector<tensor_pair_row> rows(pairs.size());
    std::transform(pairs.begin(), pairs.end(), rows.begin(), make_tensor_pair_row);
    if (only_bad_) std::erase_if(rows, [](tensor_pair_row const& r) { return r.verdict == "ok"; });
    print(make_table("tensors", "", rows));
    return found ? found_difference : done;
  }

  void find_firsts(std::vector<tensor_pair> const& pairs) {
    auto const first = [&](std::string_view what, auto has) {
      auto const found = std::find_if(pairs.begin(), pairs.end(), has);
      if (found != pairs.end()) add_first(what, found->either());
    };
    first("past the tolerance", [](auto& p) { return p.difference.past_tolerance; });
    first("NaN", [](auto& p) { return p.any(&logged_tensor::holds_nan); });
    first("infinity", [](auto& p) {
      return p.matched() ? p.difference.infinities_differ : p.any(&logged_tensor::holds_infinity);
    });
    first("without a match", [](auto& p) { return !p.matched(); });
  }

  void add_caveats(std::vector<tensor_pair> const& pairs) {
    auto const count = [&](std::string_view what, auto has) {
      note_count(findings_, what,
                 static_cast<std::uint64_t>(std::count_if(pairs.begin(), pairs.end(), has)));
    };
    count("Compared by statistics only (min, max and mean), for want of data",
          [](auto& p) { return p.compared == "statistics"; });
    count("Compared by shape only", [](auto& p) { return p.compared == "shape"; });
    count("Matched with a tensor of another step", [](auto& p) {
      return p.matched() && p.reference->step && p.other->step &&
             p.reference->step != p.other->step;
    });
  }

  void add_first(std::string_view what, logged_tensor const& t) {
    findings_.push_back(fmt::format("First {}: {}", what, tensor_label(t)));
  }

  void print(table result) const {
    order_.apply(result);
    if (format_.for_people()) result.remove_empty_columns();
    format_.print(std::move(result), findings_);
  }

  std::string file_, filter_, folder_;
  std::optional<std::string> other_;
  tolerance tolerance_;
  bool only_bad_ = false;
  window_options window_;
  order_options order_;
  format_option format_;
  std::vector<std::string> findings_;
};

}  // namespace

std::unique_ptr<subcommand> make_tensors() { return std::make_unique<tensors_command>(); }

}  // namespace tracelet::cli
