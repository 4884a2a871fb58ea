// Every storage, writer and call, with no engine in this file and no TRACELET_DECLARE.

#define TRACELET_DECLARATIONS_ONLY
#include <filesystem>
#include <memory>
#include <tracelet/tracelet.hpp>

bool record_elsewhere();

namespace {

using namespace tracelet;

struct byte_count final : byte_sink {
  bool write(std::string_view bytes) override { return (count += bytes.size()) != 0; }
  std::size_t count = 0;
};

template <class T>
void use(std::filesystem::path const& path) {
  auto const files = std::make_shared<int>(0);
  T::set_output(path);
  T::set_metadata("key", 1);
  T::set_tensor_detail(tensor_detail::shape);
  T::on_file([files](std::string const& /*path*/) { ++*files; });
  T::stop();
  T::start();
  TRACELET_CHECK(T::set_filter("-hidden") && T::set_schedule("") && T::reserve(4096));
  TRACELET_THREAD_NAME(T, "main");
  TRACELET_INSTANT(T, "hidden");
  { TRACELET_SCOPE(T, "here"); }
  T::step();
  byte_count sink;
  TRACELET_CHECK(T::recording() && T::dump(sink) && sink.count > 100);
  TRACELET_CHECK(T::measure().span_ns > 0);
  TRACELET_CHECK(T::shutdown().path() == path.string() && *files == 1);
}

}  // namespace

int main() {
  TRACELET_CHECK(record_elsewhere());
  use<tracer<>>("growing.json");
  use<tracer<storage::ring<>, output::perfetto<>>>("ring.pftrace");
  use<tracer<storage::mapped<>, output::longer_than<0, output::json<>>>>("mapped.json");
  use<tracer<storage::streaming<>, output::binary<>>>("stream.tracelet");

  using profiler = tracer<storage::totals<>, output::summary<>>;
  { TRACELET_SCOPE(profiler, "totalled"); }
  TRACELET_CHECK(profiler::totals().at(0).name == "totalled");
}
