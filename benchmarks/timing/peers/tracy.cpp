// Tracy broadcasts on UDP, and no setting stops it: run this only through with_peers.sh.

#include <cmath>
#include <tracy/Tracy.hpp>

#include "timing/peers/peer.hpp"

namespace {

void empty(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    ZoneScopedN("empty");
    bench::unknown_work();
  }
}

void integers(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    ZoneScopedN("integers");
    ZoneValue(static_cast<std::uint64_t>(i));
    ZoneValue(static_cast<std::uint64_t>(count));
    bench::unknown_work();
  }
}

void name(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::string_view const text = bench::run_time_name();
    ZoneScoped;
    ZoneName(text.data(), text.size());
    bench::unknown_work();
  }
}

void operators(std::int64_t count) {
  static std::int32_t shape[4];
  shape[0] = 4096;
  for (std::int64_t i = 0; i < count; ++i) {
    std::string_view const text = bench::run_time_name();
    ZoneScoped;
    ZoneName(text.data(), text.size());
    for (std::int32_t const size : shape) ZoneValue(static_cast<std::uint64_t>(size));
    bench::unknown_work();
  }
}

/// With no capture attached, the events wait in a queue that cannot be read.
double dropped() { return NAN; }

}  // namespace

int main(int argc, char** argv) {
  return bench::run_peer({empty, integers, name, operators}, dropped, argc, argv);
}
