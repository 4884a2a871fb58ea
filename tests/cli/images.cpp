// An image as the command's input: alone, and among other bytes.

#include <doctest/doctest.h>

#include <random>
#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

struct image_sample {
  std::string image = run("cat '" TRACELET_TEST_DATA "/../../firmware/image-1.bin'").out;

  static result summary_of(std::string const& bytes) {
    write_file("dump.bin", bytes);
    return run("tracelet summary dump.bin");
  }
};

TEST_CASE_FIXTURE(image_sample, "an image is found in a dump that starts with anything") {
  auto const [status, expected, said] = summary_of(image);
  REQUIRE(status == 0);
  REQUIRE(contains(expected, "conv"));
  std::minstd_rand random(15);
  std::string noise(200'000, '\0');
  for (char& c : noise) c = static_cast<char>(random());
  std::string const zeros(70'000, '\0');
  for (std::string const& before :
       {zeros, noise, zeros.substr(0, 65'536 - 3), zeros.substr(0, 65'536 - 30), "{" + zeros,
        "[" + noise, "\n" + zeros, "BZh" + zeros, "," + zeros, std::string(R"({"temp":21,)"),
        std::string(R"([{"a":x},)"), std::string("booting\r\n"), std::string("  "),
        std::string(9, '\xFF'), image.substr(0, 8) + noise}) {
    result const found = summary_of(before + image + noise);
    CHECK(found.out == expected);
    CHECK(found.err == said);
  }
  CHECK(run("gzip <dump.bin | tracelet summary -").out == expected);
}

TEST_CASE_FIXTURE(image_sample, "the commands read an image as they do any trace") {
  write_file("image.bin", image);
  for (char const* const command :
       {"convert image.bin -o -", "convert image.bin -o - --format pftrace",
        "report image.bin -o -", "diff image.bin image.bin", "merge image.bin image.bin -o -"}) {
    result const done = run(std::string("tracelet ") + command);
    CHECK_MESSAGE(contains(done.out, "conv"), command, done.err);
  }
}

TEST_CASE_FIXTURE(image_sample, "what is wrong with an image is said") {
  result const cut = summary_of(image.substr(0, 1200));
  CHECK(cut.status == 0);
  CHECK(contains(cut.out, "outer"));
  CHECK(contains(cut.err, "only 1200 of the image's 4096 bytes are there"));
  result const resent = summary_of(image.substr(0, 300) + image);
  CHECK(resent.out == summary_of(image).out);
  CHECK(contains(resent.err, "the image at byte 0 is cut short by another"));
  CHECK(contains(summary_of("xy" + image + image).err, "another image starts at byte 4098"));
  CHECK(contains(summary_of(std::string(image).replace(32, 1, "\x01")).err,
                 "the image's names were full"));
  for (std::string const& bad :
       {image.substr(0, 20), "xy" + std::string(image).replace(8, 1, "\x03"),
        std::string(image).replace(20, 1, "\x01")}) {
    result const refused = summary_of(bad);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "its header is cut or damaged, or needs a newer tracelet"));
  }
}

}  // namespace
