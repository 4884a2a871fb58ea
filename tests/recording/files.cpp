#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <regex>

#include <tracelet/base/time_stamp.hpp>

#include "support.hpp"

namespace test {
namespace {

void record_one() { record_numbered<plain>(1); }

TEST_CASE("the default name has the program, the time and the pid, and is printed") {
  outcome const result = run(record_one, no_output_setting);
  REQUIRE(files().size() == 1);
  std::string const pid = std::to_string(result.pid);
  CHECK(std::regex_match(files()[0],
                         std::regex(R"(trace-test-recording-20\d{6}-\d{6}-)" + pid + ".json")));
  CHECK(result.errors == "tracelet: wrote " + files()[0] + "\n");

  run(record_one, {{"TRACELET_OUTPUT", "folder/"}, {"PMI_RANK", "5"}});
  CHECK(std::regex_match(files().at(0), std::regex(R"(folder/trace-.*-\d+-rank5.json)")));
}

TEST_CASE("a time stamp is the C library's UTC, through leap years and centuries") {
  // From the starts of 1970, 2000, 2024 and 2100, for two years each.
  for (std::time_t const first : {0L, 946'684'800L, 1'704'067'200L, 4'102'444'800L}) {
    for (std::time_t seconds = first; seconds < first + 731 * 86'400; seconds += 86'281) {
      char expected[32];
      std::strftime(expected, sizeof expected, "%Y%m%d-%H%M%S", std::gmtime(&seconds));
      REQUIRE(std::string_view(detail::time_stamp(static_cast<std::uint64_t>(seconds))) ==
              expected);
    }
  }
}

TEST_CASE("a trace says what it is") {
  outcome const result = run(
      [] {
        plain::set_metadata("model", "first");
        plain::set_metadata("batch", 8);
        plain::set_metadata("model", std::string("a longer name than the first"));
        plain::set_metadata("scale", 0.5);
#line 1234 "model.cpp"
        TRACELET_INSTANT(plain, "here");
#line 50 "files.cpp"
      },
      {{"RANK", "x"}, {"OMPI_COMM_WORLD_RANK", "3"}, {"SLURM_PROCID", "4"}});
  CHECK(result.lines_with("RANK=x") == 1);
  auto const other = trace_file("out-rank3.json").other;
  char host[256]{};
  gethostname(host, sizeof host - 1);
  CHECK(other.at("program") == R"("test-recording")");
  CHECK(other.at("host") == '"' + std::string(host) + '"');
  CHECK(other.at("pid") == std::to_string(result.pid));
  CHECK(other.at("version") == "\"" TRACELET_VERSION "\"");
  CHECK(other.contains("clock"));
  CHECK(other.at("distributedInfo") == R"({"rank":3})");
  CHECK(other.at("metadata") ==
        R"({"model":"a longer name than the first","batch":8,"scale":0.5})");
  CHECK(other.at("sites") == R"([{"name":"here","cat":"","file":"model.cpp","line":1234}])");
  CHECK(std::abs(std::stoll(other.at("baseTimeNanoseconds")) / 1'000'000'000 - std::time(nullptr)) <
        600);
}

TEST_CASE("the environment beats set_output, which beats the template argument") {
  using named = tracer<output::json<"template.json">>;
  auto const with_call = [] {
    record_numbered<named>(1);
    named::set_output("a/b/call-{rank}-{n}.json");
  };
  run([] { record_numbered<named>(1); }, no_output_setting);
  CHECK(files() == lines{"template.json"});
  run(with_call, no_output_setting);
  CHECK(files() == lines{"a/b/call-0-1.json"});
  CHECK(run(with_call, {{"TRACELET_OUTPUT", "{typo}.json"}}).lines_with("unknown field") == 1);
  CHECK(files() == lines{"{typo}.json"});
}

TEST_CASE("trace_file_name makes any name safe, and its rank is not added twice") {
  std::string const suffix = TRACELET_DETAIL_ZLIB ? ".json.gz" : ".json";
  CHECK(trace_file_name("resnet-50_v1.5", 3) == "trace-resnet-50_v1.5-rank3" + suffix);
  CHECK(trace_file_name("../a b:{pid}\n\xffé", 0U) == "trace-_._a_b__pid___é-rank0" + suffix);
  CHECK(trace_file_name(std::string(999, 'a'), 0).size() < 200);
  run(
      [] {
        plain::set_output(trace_file_name("job", 2));
        record_one();
      },
      {{"RANK", "2"}, {"TRACELET_OUTPUT", ""}});
  CHECK(files() == lines{"trace-job-rank2" + suffix});
}

TEST_CASE("a .gz file is one gzip member" * doctest::skip(TRACELET_DETAIL_ZLIB == 0)) {
  run([] { record_numbered<plain>(5000); }, {{"TRACELET_OUTPUT", "out.json.gz"}});
  CHECK(trace_file("out.json.gz").items.size() == 5000);
  std::string packed = read_file("out.json.gz");
  std::vector<Bytef> unpacked(1U << 20U);
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = unpacked.data();
  stream.avail_out = static_cast<uInt>(unpacked.size());
  inflateInit2(&stream, MAX_WBITS + 16);
  CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
  CHECK(stream.avail_in == 0);
  inflateEnd(&stream);
}

TEST_CASE("dumps get files of their own, and on_file hears of each when it is whole") {
  run([] {
    plain::on_file([](std::string const& path) {
      TRACELET_INSTANT(plain, "uploaded");
      write_file(path + ".copy", read_file(path));
      throw std::runtime_error("the upload failed");
    });
    record_one();
    EXPECT(plain::dump().path() == "out-n1.json" && plain::dump().path() == "out-n2.json");
    EXPECT(plain::dump(std::filesystem::path("exact.json")).path() == "exact.json");
  });
  CHECK(files().size() == 8);
  CHECK(trace_file("out-n1.json.copy").items.size() == 1);
  CHECK(trace_file("out.json.copy").items.size() == 4);
}

TEST_CASE("on_demand writes only on dump") {
  using quiet = tracer<output::on_demand<output::json<>>>;
  run([] { record_numbered<quiet>(1); });
  CHECK(files().empty());
  run([] { EXPECT(quiet::dump() && quiet::dump()); });
  CHECK(files() == lines{"out-n2.json", "out.json"});
  CHECK(trace_file().items.empty());
}

TEST_CASE("in a tee the first file output takes the path, and the others put their suffix on it") {
  using all = tracer<output::tee<output::summary<>, output::null, output::json<>,
                                 output::perfetto<>, output::binary<"own.bin">>>;
  outcome const result = run([] { record_numbered<all>(3); }, {{"TRACELET_OUTPUT", "v1.2.json"}});
  CHECK(files() == lines{"v1.2.json", "v1.2.pftrace", "v1.2.tracelet"});
  CHECK(count_perfetto_spans("v1.2.pftrace") == 3);
  CHECK(result.lines_with(" work") == 1);
  run([] { record_numbered<all>(3); }, no_output_setting);
  CHECK(trace_file("own.bin").items.size() == 3);
}

/// The write to "out.json" is made to fail by `spoil`, and then to work again by `mend`.
void check_failed_write(int code, void (*spoil)(), void (*mend)()) {
  outcome const result = run([=] {
    write_file("out.json", "earlier");
    record_numbered<plain>(1000);
    spoil();
    status const failed = plain::shutdown();
    EXPECT(!failed && failed.code() == code && failed.path() == "out.json");
    EXPECT(failed.message().ends_with(std::strerror(code)));
    mend();
    EXPECT(plain::dump("second.json"));
  });
  CHECK(result.errors == "tracelet: cannot write out.json: " + std::string(std::strerror(code)) +
                             "\ntracelet: the events stay in " +
                             (std::filesystem::current_path() / "out.json.tracelet\n").string());
  CHECK(files() == lines{"out.json", "out.json.tracelet", "second.json"});
  CHECK(read_file("out.json") == "earlier");
  CHECK(trace_file("second.json").items.size() == 1000);
}

void limit_file_size(rlim_t bytes) {
  rlimit const limit{bytes, RLIM_INFINITY};
  setrlimit(RLIMIT_FSIZE, &limit);
}

TEST_CASE("a failed write says why, keeps the events, and spares the earlier file") {
  check_failed_write(
      EFBIG, [] { limit_file_size(4096); }, [] { limit_file_size(RLIM_INFINITY); });
  check_failed_write(
      EACCES, [] { EXPECT(chmod(".", 0555) == 0 && (getuid() != 0 || seteuid(65534) == 0)); },
      [] { EXPECT(seteuid(getuid()) == 0 && chmod(".", 0755) == 0); });
  run([] {
    record_one();
    EXPECT(plain::dump("/dev/full").code() == ENOSPC);
  });
  CHECK(std::filesystem::is_character_file("/dev/full"));
}

TEST_CASE("a pipe is written to and never replaced, and its reader cannot end or hang the host") {
  run([] {
    record_numbered<plain>(5000);
    EXPECT(mkfifo("pipe", 0600) == 0);
    std::thread reader([] { write_file("copy.json", read_file("pipe")); });
    EXPECT(plain::dump("pipe"));
    reader.join();
    std::thread quitter([] { close(open("pipe", O_RDONLY)); });
    EXPECT(plain::dump("pipe").code() == EPIPE);
    quitter.join();
    EXPECT(plain::dump("pipe").code() == ENXIO);
  });
  CHECK(std::filesystem::is_fifo("pipe"));
  CHECK(trace_file("copy.json").items.size() == 5000);
}

TEST_CASE("a later run replaces an earlier run's file, also through a link") {
  run(record_one, {{"TRACELET_OUTPUT", "real.json"}});
  std::filesystem::create_symlink("real.json", "out.json");
  CHECK(finish(start([] { record_numbered<plain>(2); })).exit_code == 0);
  CHECK(files() == lines{"out.json", "real.json"});
  CHECK(std::filesystem::is_symlink("out.json"));
  CHECK(trace_file("real.json").items.size() == 2);
}

using streamed = tracer<storage::streaming<>, output::binary<>>;

unsigned mode_of(std::string const& path) {
  return static_cast<unsigned>(std::filesystem::status(path).permissions());
}

template <class T>
void log_tensor() {
  static constexpr float values[] = {1, 2};
  TRACELET_VALUE(T, "values", tensor(values, {2}));
}

/// The file "out" has this mode before a tracer writes there, with a side file.
template <class T>
outcome write_over(mode_t mode) {
  return run(
      [=] {
        umask(022);
        write_file("out", "earlier");
        EXPECT(chmod("out", mode) == 0);
        log_tensor<T>();
      },
      {{"TRACELET_OUTPUT", "out"}, {"TRACELET_TENSORS", "data"}});
}

TEST_CASE_TEMPLATE("an output that is read-only is refused, also to root", T, plain, streamed) {
  CHECK(write_over<T>(0444).lines_with("Permission denied") == 1);
  CHECK(files().size() == (std::is_same_v<T, plain> ? 2 : 1));  // with the journal
  CHECK(read_file("out") == "earlier");
}

TEST_CASE_TEMPLATE("an output keeps its mode, and its side file gets the same", T, plain,
                   streamed) {
  for (mode_t const mode : {0600U, 0664U}) {
    write_over<T>(mode);
    CHECK(trace_file("out").items.size() == 1);
    CHECK(mode_of("out") == mode);
    CHECK(mode_of("out.tensors") == mode);
  }
}

/// Calls `act` in the middle of the write.
struct interrupted_output {
  static inline void (*act)() = nullptr;
  static void write(event const& /*e*/) { act(); }
};
using interrupted = tracer<output::tee<output::json<>, interrupted_output>>;

TEST_CASE("a private output is private while it is written") {
  run([] {
    write_file("out.json", "earlier");
    EXPECT(chmod("out.json", 0600) == 0);
    interrupted_output::act = [] {
      int seen = 0;
      for (auto const& open : std::filesystem::directory_iterator("/proc/self/fd")) {
        if (!open.is_regular_file() ||
            read_symlink(open.path()).parent_path() != std::filesystem::current_path()) {
          continue;
        }
        EXPECT(mode_of(open.path()) == 0600);
        ++seen;
      }
      EXPECT(seen == 2);  // and the journal
    };
    record_numbered<interrupted>(1);
    EXPECT(interrupted::shutdown());
  });
  CHECK(trace_file().items.size() == 1);
}

bool has_unnamed_files() {
  int const probe = open(std::filesystem::temp_directory_path().c_str(), O_RDWR | O_TMPFILE, 0600);
  return probe >= 0 && close(probe) == 0;
}

TEST_CASE("a kill during a write leaves no temporary file" * doctest::skip(!has_unnamed_files())) {
  enter_empty_folder();
  write_file("out.json", "earlier");
  outcome const result = finish(start([] {
    interrupted_output::act = [] { raise(SIGKILL); };
    record_numbered<interrupted>(1);
    EXPECT(interrupted::dump("out.json"));
  }));
  CHECK(result.signal == SIGKILL);
  CHECK(std::ranges::none_of(files(), [](std::string const& name) { return name[0] == '.'; }));
  CHECK(read_file("out.json") == "earlier");
}

TEST_CASE("each choice of policies is one trace, and those given one path each get a file") {
  using long_a = tracer<tag<"a name that is longer than compilers print in a type's name: a">>;
  using long_b = tracer<tag<"a name that is longer than compilers print in a type's name: b">>;
  run([] {
    record_numbered<plain>(1);
    record_numbered<tracer<clock::fast, storage::journal<>>>(1);
    record_numbered<long_a>(3);
    record_numbered<long_b>(4);
  });
  REQUIRE(files() == lines{"out-2.json", "out-3.json", "out.json"});
  std::size_t product = 1;
  for (std::string const& path : files()) product *= trace_file(path).items.size();
  CHECK(product == 24);
}

struct throwing_output {
  static void write(event const& /*e*/) { throw std::runtime_error("out of ink"); }
};

TEST_CASE("an output's exception fails that write and no more") {
  using fragile = tracer<output::tee<output::json<>, throwing_output>>;
  outcome const result = run([] {
    record_numbered<fragile>(1);
    EXPECT(fragile::dump().message() == "out of ink");
  });
  CHECK(result.lines_with("out of ink") == 2);
  CHECK(files() == lines{"out.json.tracelet"});
}

}  // namespace
}  // namespace test
