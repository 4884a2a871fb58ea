#pragma once

#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "report_common_js.hpp"
#include "report_counters_js.hpp"
#include "report_css.hpp"
#include "report_detail_js.hpp"
#include "report_flame_js.hpp"
#include "report_html.hpp"
#include "report_overview_js.hpp"
#include "report_table_js.hpp"

namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli::page {

/// Writes the whole page around `json`, which must have no "<".
inline void write(byte_sink& out, std::string_view json) {
  out.write(join({"<!DOCTYPE html>\n<html lang=\"en\">", head, "<style>", style, "</style>", body,
                  R"(<script id="data" type="application/json">)", json, "</script>\n",
                  "<script>\n'use strict';", common_script}));
  // Each in a block, so that they share only what is common.
  for (std::string_view const script :
       {overview_script, flame_script, table_script, detail_script, counters_script}) {
    out.write(join({"{", script, "}\n"}));
  }
  out.write("</script>\n</html>\n");
}

}  // namespace cli::page
}  // namespace TRACELET_ABI
}  // namespace tracelet
