#include "support.hpp"

#include <zlib.h>

#include <cstdlib>
#include <sstream>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/spans/span_groups.hpp>

#include "output/csv_writer.hpp"
#include "read/command_parts.hpp"

namespace support {

using namespace tracelet;
using namespace tracelet::cli;

namespace {

/// The suite runs twice: as the command reads, and as the headers alone do.
reader_parts parts() {
  return std::getenv("TRACELET_TEST_PLAIN_READER") != nullptr
             ? reader_parts{.read_perfetto = command_parts().read_perfetto}
             : command_parts();
}

times_by_name times_of(span_table const& spans) {
  span_groups groups;
  groups.add(spans);
  times_by_name result;
  for (span_totals const& t : groups.totals()) {
    result[join({t.name, t.async ? "~" : ""})] = {t.calls, t.total_ns, t.self_ns, t.min_ns,
                                                  t.max_ns};
  }
  return result;
}

}  // namespace

trace_notes read_text(std::string const& bytes, event_sink& sink, read_options const& options) {
  std::istringstream in(bytes);
  return read_with_parts(in, "file", sink, options, parts());
}

std::string refusal(std::string const& bytes) {
  try {
    origin_finder sink;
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
  span_table spans(options);
  read_text(bytes, spans, spans.needed_input());
  return times_of(spans);
}

times_by_name summarize(std::vector<event> const& events, summary_options const& options) {
  span_table spans(options);
  for (event const& e : events) spans.write(e);
  spans.finish({});
  return times_of(spans);
}

}  // namespace support
