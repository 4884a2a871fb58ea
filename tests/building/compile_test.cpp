#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

// What the compiler makes of the header. COMPILER in the environment says which compiler.
namespace {

namespace fs = std::filesystem;

struct scratch_folder {
  fs::path path = fs::temp_directory_path() / ("tracelet-building-" + std::to_string(getpid()));
  scratch_folder() { fs::create_directories(path); }
  ~scratch_folder() { fs::remove_all(path); }
} const scratch;

struct result {
  bool succeeded;
  std::string output;
  bool has(std::string const& text) const { return output.find(text) != std::string::npos; }
};

/// In the line, `cxx` is the compiler with strict warnings, and $S the folder of the sources.
result try_shell(std::string const& line) {
  std::string const whole = "cd '" + scratch.path.string() +
                            "' && unset TRACELET TRACELET_OUTPUT && S='" SOURCES_DIR "' && " +
                            "cxx() { ${COMPILER:-c++} -std=c++20 -I'" INCLUDE_DIR
                            "' -Wall -Wextra -Wshadow -Wconversion " +
                            "-Wpedantic -Werror \"$@\"; } && { " + line + "; } 2>&1";
  FILE* const pipe = popen(whole.c_str(), "r");
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  return {pclose(pipe) == 0, output};
}

result shell(std::string const& line) {
  result outcome = try_shell(line);
  INFO(line, "\n", outcome.output.substr(0, 3000));
  REQUIRE(outcome.succeeded);
  return outcome;
}

/// Every byte of code and data, with relocations and symbols.
std::string object_of(std::string const& flags) {
  return shell("cxx " + flags +
               " -c \"$S/null.cpp\" -o null.o && objdump -s -r null.o && nm null.o")
      .output;
}

TEST_CASE("a null tracer leaves the same object as no tracer, and an active one does not") {
  for (std::string const level : {"-O2 ", "-Os "}) {
    INFO(level);
    CHECK(object_of(level + "-DTRACED") == object_of(level));
    std::string const untraced = object_of(level + "-DDEFAULT_TRACER");
    CHECK(object_of(level + "-DDEFAULT_TRACER -DTRACED -DTRACELET_DISABLE") == untraced);
    if (level != "-O2 ") continue;
    CHECK(object_of("-O2 -DDEFAULT_TRACER -DTRACED") != untraced);
    CHECK(shell("strings null.o").has("secret_scope"));
    // An active build has no static initializer either.
    CHECK(!shell("objdump -h null.o").has("init_array"));
  }
}

TEST_CASE("no string, symbol or call remains even without optimization") {
  std::string const listing =
      " -c \"$S/null.cpp\" -o null.o && nm -j null.o && objdump -r null.o | grep -c _Z";
  for (std::string const flags : {"", "-DDEFAULT_TRACER -DTRACELET_DISABLE"}) {
    INFO(flags);
    std::string const untraced = shell("cxx " + flags + listing).output;
    CHECK(shell("cxx -DTRACED " + flags + listing).output == untraced);
    CHECK(!shell("strings null.o").has("secret"));
  }
}

TEST_CASE("macros work everywhere, without exceptions or RTTI, and among Windows' macros") {
  std::string const flags = "cxx -fno-exceptions -fno-rtti ";
  shell(flags + "-DTRACELET_DECLARATIONS_ONLY -c \"$S/places.cpp\" && " + flags +
        "places.o \"$S/places_other.cpp\" -o places");
  CHECK(!shell("nm -C places.o").has("trace_buffer"));
  result const run = shell("TRACELET_OUTPUT=places.json.gz ./places");
  CHECK(run.has("-DTRACELET_ZLIB"));
  CHECK(shell("grep '\"ph\":\"X\"' places.json | cut -d'\"' -f4 | LC_ALL=C sort | paste -sd,")
            .output ==
        "binding,else,holder<tracelet::tracer<>>::call,if,in "
        "template,inline,inline,lambda,next,second\n");
  result const failed = try_shell("ulimit -c 0; ./places extra");
  CHECK(!failed.succeeded);
  CHECK(failed.has("check failed: argc < 2: expected no arguments, got extra"));

  shell(flags +
        "-DTRACELET_DISABLE \"$S/places.cpp\" \"$S/places_other.cpp\" -o places && ./places");
}

TEST_CASE("the header defines no macro without its prefix, and includes nothing costly") {
  CHECK(shell("grep -rhE '^ *# *define' '" INCLUDE_DIR "' | grep -vi 'define TRACELET_' || true")
            .output.empty());
  result const headers = shell("cxx -M \"$S/checks.cpp\" | tr ' ' '\\n'");
  CHECK(headers.has("/string_view\n"));
  for (char const* const costly : {"/regex\n", "/filesystem\n", "/thread\n", "/functional\n",
                                   "/iostream\n", "intrin.h\n", "/windows.h\n"}) {
    INFO(costly);
    CHECK(!headers.has(costly));
  }
}

TEST_CASE("core.hpp includes no container, and a drop-in compiles only what its tracer names") {
  result const headers = shell("cxx -M -include tracelet/core.hpp -x c++ /dev/null | tr ' ' '\\n'");
  CHECK(headers.has("/recorder.hpp\n"));
  for (char const* const costly : {"/string\n", "/vector\n", "/stdexcept\n", "/engine.hpp\n"}) {
    INFO(costly);
    CHECK(!headers.has(costly));
  }
  result const symbols = shell("cxx -c \"$S/settings.cpp\" -o drop_in.o && nm -C drop_in.o");
  CHECK(symbols.has("json_writer"));
  CHECK(symbols.has("trace_buffer"));
  // A name that no part has any more would be absent too.
  result const all_parts =
      shell("cxx -DTRACELET_IMPLEMENT -c \"$S/settings.cpp\" -o all.o && nm -C all.o");
  for (char const* const unnamed :
       {"binary_writer", "perfetto", "live_totals", "stream_exporter", "totals_exporter"}) {
    INFO(unnamed);
    CHECK(all_parts.has(unnamed));
    CHECK(!symbols.has(unnamed));
  }
}

TEST_CASE("the single core.hpp records and checks, beside the single tracelet.hpp") {
  std::ofstream(scratch.path / "light.cpp")
      << "#include <tracelet/core.hpp>\nusing trace = tracelet::tracer<>;\n"
      << "void work() { TRACELET_FUNCTION(trace); TRACELET_CHECK(false, \"at \", 2.5); }\n";
  std::ofstream(scratch.path / "whole.cpp")
      << "#define TRACELET_IMPLEMENT\n#include <tracelet/core.hpp>\nvoid work();\n"
      << "int main() { try { work(); } catch (tracelet::check_error const& e) { puts(e.what()); } "
         "}\n";
  result const ran =
      shell("${COMPILER:-c++} -std=c++20 -I'" INCLUDE_DIR
            "/../single_include' "
            "light.cpp whole.cpp -o light && TRACELET_OUTPUT=l.json ./light && cat l.json");
  CHECK(ran.has("light.cpp:3: check failed: false: at 2.5"));
  CHECK(ran.has(R"({"name":"work")"));
}

TEST_CASE("a stripped build has no message, diagnostic or path, and still checks") {
  std::string const code =
      shell("printf %s checks.cpp | cksum | cut -d' ' -f1 | tr -d '\\n'").output;
  shell("cxx -c \"$S/checks.cpp\" -o normal.o && cxx normal.o -o normal");
  CHECK(shell("./normal").has(code + " 12 1 " SOURCES_DIR "/checks.cpp:12: check failed"));
  result const normal = shell("strings normal");
  for (char const* const level : {"-O0", "-O2"}) {
    shell(std::string("cxx -DTRACELET_STRIP_MESSAGES -c \"$S/checks.cpp\" -o stripped.o ") + level +
          " && cxx stripped.o -o stripped");
    CHECK(shell("./stripped").has(code + " 12 0 " + code + ":12\n"));
    result const stripped = shell("strings stripped");
    CHECK(stripped.has("convolve_span"));
    for (char const* const text :
         {"secret message", "channels % 8", "check failed", "sources/checks.cpp", "cannot write",
          "storage was full", "is ignored", "bad pattern"}) {
      INFO(level, " ", text);
      CHECK(normal.has(text));
      CHECK(!stripped.has(text));
    }
    CHECK(!shell("objdump -h normal.o stripped.o").has("init_array"));
  }

  // Files with different settings share nothing, so each has a trace of its own.
  shell("cxx stripped.o \"$S/settings.cpp\" -o mixed && TRACELET_OUTPUT=mixed.json ./mixed");
  CHECK(shell("grep -c convolve_span mixed*.json | cut -d: -f2 | sort | paste -sd,").output ==
        "0,2\n");
  CHECK(shell("cat mixed*.json").has("other_settings"));
}

TEST_CASE("functions are named as a person would, and a stripped build has no path in them") {
  shell("cxx -DTRACELET_STRIP_MESSAGES \"$S/functions.cpp\" -o functions");
  auto const names = [](std::string const& filter) {
    return shell("TRACELET_FILTER='" + filter +
                 "' TRACELET_OUTPUT=f.json ./functions 2>/dev/null && " +
                 R"(grep '"ph":"X"' f.json | grep -v '"tracelet: ' | cut -d'"' -f4 |)" +
                 "sed 's/main::lambda>/lambda>/; s/^gemm<.*…#[0-9]*/gemm<long>/' |" +
                 "LC_ALL=C sort | paste -sd';'")
        .output;
  };
  CHECK(names("") ==
        "a::run;apply<lambda>;box<int>::fill<double>;cache::cache;cache::get;cache::operator();"
        "cache::operator<::lambda@17;cache::size();cache::size() const;cache::~cache;disk::get;"
        "gemm<float, 4>;gemm<long>;gemm<long>;gemm<long>;gemm<unsigned long, "
        "8>;handler;main::lambda@64;"
        "main::lambda@65;pack<float, 1, 2>;put(const char*);put(long);set(double);set(int)\n");
  CHECK(shell("grep -o '\"gemm<row[^\"]*' f.json | sort -u | wc -l").output == "2\n");
  CHECK(names("get,fill,-disk::*") == "box<int>::fill<double>;cache::get\n");
  CHECK(names("put(long),*long*,-gemm") == "put\n");
  CHECK(!shell("strings functions").has("sources/functions"));
}

/// The first error of a program with this in `main`.
std::string first_error(std::string const& code, char const* header = "core.hpp") {
  std::ofstream(scratch.path / "misuse.cpp")
      << "#include <tracelet/" << header << ">\nusing namespace tracelet;\nstruct odd {};\n"
      << "using trace = tracer<>;\nint main(int, char** argv) { " << code << " }\n";
  return try_shell(
             "cxx -w -fsyntax-only -DTRACELET_DECLARATIONS_ONLY misuse.cpp 2>&1 | grep -m1 'error'")
      .output;
}

TEST_CASE("the first error names the fix") {
  struct misuse {
    char const *code, *fix;
  };
  for (misuse const& m : std::initializer_list<misuse>{
           {"tracer<odd>::start();", "is no policy. A storage needs"},
           {"tracer<filter::all, filter::runtime<>>::dump();", "Combine them with filter::all_of"},
           {"tracer<output::tee<odd>>::dump();", "An output needs"},
           {"TRACELET_SCOPE(trace, \"a\", arg<\"k\">(odd{}));", "specialize tracelet::arg_traits"},
           {"TRACELET_INSTANT(null_tracer, \"a\", arg<\"k\">(odd{}));",
            "specialize tracelet::arg_traits"},
           {"TRACELET_SCOPE(trace, \"a\", arg<\"k\">(std::pair(1, odd{})));", "no operator<<"},
           {"TRACELET_SCOPE(trace, \"a\", 3);", "give each argument a key"},
           {"TRACELET_SCOPE(trace, argv[0]);", "use TRACELET_SCOPE_DYNAMIC"},
           {"std::string_view name; TRACELET_INSTANT(null_tracer, name);",
            "must be a string literal"},
           {"tracer<filter::all>::stop();", "need filter::runtime"},
           {"tracer<storage::streaming<>>::dump();", "Use output::binary or output::perfetto"},
           {"tracer<storage::streaming<>, output::on_demand<output::binary<>>>::dump();",
            "use storage::ring"},
           {"tracer<storage::basic<odd, storage::keep::oldest>>::dump();", "a memory needs"},
           {"tracer<storage::basic<storage::memory::pages<4096>, odd>>::dump();", "a keep needs"},
           {"tracer<storage::basic<storage::memory::file<4096>, storage::keep::oldest>>::dump();",
            "with keep::newest"},
           {"trace::image();", "need storage::image"},
           {"tracer<storage::image<4096>>::dump();", "Save the bytes of T::image()"},
           {"tracer<storage::image<4096>, output::json<>>::image();", "takes no output"},
           {"tracer<storage::image<4096>>::set_filter(\"a\");", "this call needs the engine"},
           {"tracer<clock::dwt<1000>>::dump();", "only storage::image follows"},
           {"tracer<storage::totals<>>::dump();", "Use it with output::summary<>"}}) {
    std::string const error = first_error(m.code);
    INFO(m.code, "\n", error);
    CHECK(error.find(m.fix) != std::string::npos);
  }
  for (char const* const code :
       {"executorch_tracer<trace> events;", "executorch_allocator<trace, \"a\"> memory;"}) {
    CHECK(first_error(code, "executorch.hpp").find("is not on the include path") !=
          std::string::npos);
  }
}

}  // namespace
