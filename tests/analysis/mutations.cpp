// A short run of what the fuzzers do, which the sanitizers watch.

#include <doctest/doctest.h>

#include <fstream>

#include "analysis/import/bytes/unpacking.hpp"
#include "any_input.hpp"
#include "support/mutate.hpp"

namespace {

using namespace tracelet::analysis;

std::string plain_bytes_of(std::string const& path) {
  std::ifstream in(TRACELET_TESTS_DIR "/" + path, std::ios::binary);
  stream_source file(in);
  tracelet::trace_notes notes;
  std::string bytes;
  decompress(file, notes, [&](byte_source& plain) {
    for (; !plain.block().empty(); plain.advance()) bytes += plain.block();
  });
  return bytes;
}

TEST_CASE("a changed journal, image or protobuf trace is read or refused") {
  constexpr int count = 150;
  for (std::string const path :
       {"recording/fixtures/mapped-1.tracelet", "recording/fixtures/mapped-2.tracelet",
        "recording/fixtures/mapped-3.tracelet.gz", "firmware/image-1.bin", "firmware/image-2.bin",
        "formats/fixtures/sites-v2.tracelet", "cli/data/reading/pf_counters.pftrace",
        "cli/data/reading/pf_flow_async.pftrace", "cli/data/reading/zstd_packets.pftrace"}) {
    CAPTURE(path);
    std::string const sound = plain_bytes_of(path);
    REQUIRE(try_any_input(sound));
    int read = 0;
    for_each_mutant(sound, count,
                    [&](std::string const& bytes) { read += try_any_input(bytes) ? 1 : 0; });
    CHECK(read > count / 5);
  }
}

}  // namespace
