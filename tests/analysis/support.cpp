#include "support.hpp"

#include <zlib.h>

#include <cstdlib>
#include <sstream>
#include <tracelet/analysis/read_trace.hpp>
#include "analysis/base/forwarding_sink.hpp"
#include "analysis/queries/span_groups.hpp"

#include "analysis/export/trace/csv_writer.hpp"

namespace support {

using namespace tracelet;
using namespace tracelet::analysis;

namespace {

times_by_name times_of(trace_model const& model, summary_options const& options) {
  selection const spans(model, options);
  grouping rows(spans);
  span_groups groups;
  groups.add(rows);
  times_by_name result;
  for (span_group const& group : groups) {
    span_totals const t = group.totals();
    result[join({t.name, t.async ? "~" : ""})] = {t.calls, t.total_ns, t.self_ns, t.min_ns,
                                                  t.max_ns};
  }
  return result;
}

}  // namespace

trace_notes read_text(std::string const& bytes, event_sink& sink, read_options const& options) {
  std::istringstream in(bytes);
  return read_trace(in, "file", sink, options);
}

std::string refusal(std::string const& bytes) {
  try {
    trace_outline sink;
    read_text(bytes, sink);
  } catch (trace_error const& error) {
    return error.what();
  }
  return {};
}

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, static_cast<uLong>(bytes.size())), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

reading read(std::string const& bytes) {
  struct info_keeper final : forwarding_sink {
    using forwarding_sink::forwarding_sink;
    void finish(trace_info const& info) override {
      result.info = info;
      result.info.details = {};
      result.details = json_members(info.details);
      forwarding_sink::finish(info);
    }
    reading result;
  };
  string_sink csv;
  csv_writer writer(csv);
  info_keeper keeper(writer);
  for (std::string const& note : read_text(bytes, keeper)) keeper.result.notes += note + "\n";
  std::istringstream lines(csv.text.substr(csv.text.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) keeper.result.events.push_back(line);
  return keeper.result;
}

times_by_name summarize(std::string const& bytes, summary_options const& options) {
  trace_model spans({.options = options});
  read_text(bytes, spans, spans.needed_input());
  return times_of(spans, options);
}

times_by_name summarize(std::vector<event> const& events, summary_options const& options) {
  trace_model spans({.options = options});
  for (event const& e : events) spans.write(e);
  spans.finish({});
  return times_of(spans, options);
}

}  // namespace support
