#pragma once

#include <filesystem>
#include <tracelet/output/file_name.hpp>

#include "analysis/export/npy.hpp"
#include "analysis/export/output_file.hpp"
#include "analysis/queries/tensors/tensor_rows.hpp"

namespace tracelet::analysis {

/// Such as "0007-matmul-13.npy". The number keeps the files apart, and in the order of time.
inline std::string npy_name(logged_tensor const& t, std::size_t number, std::size_t count) {
  return fmt::format("{:0{}}-{}{}.npy", number, std::to_string(count - 1).size(),
                     std::string_view(safe_name(t.name)), t.id ? fmt::format("-{}", *t.id) : "");
}

struct extraction {
  std::string trace, folder;
  bool only_bad;  // those with a NaN or an infinity
};

/// Writes each tensor as a .npy file, and names that in its row.
inline trace_notes extract_tensors(tensor_log& log, std::vector<tensor_row>& rows,
                                   extraction const& how) {
  std::uint64_t wanted = 0, written = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    logged_tensor const& t = log.tensors()[at];
    if (how.only_bad && !t.holds_nan() && !t.holds_infinity()) continue;
    ++wanted;
    if (!log.has_data(t)) continue;
    output_file file((std::filesystem::path(how.folder) / npy_name(t, at, rows.size())).string());
    write_npy(file, t.shape, {t.type, log.data(t)});
    require_written(file.commit());
    rows[at].file = file.path();
    ++written;
  }
  if (written == 0 && (wanted != 0 || !how.only_bad)) {
    throw trace_error(input_name(how.trace) +
                      ": no tensor has data to extract; record with TRACELET_TENSORS=data");
  }
  trace_notes notes;
  note_count(notes, "tensors without data, and so not extracted", wanted - written);
  return notes;
}

}  // namespace tracelet::analysis
