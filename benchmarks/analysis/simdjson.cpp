// The floor for a profile: simdjson gets each event's name and duration, and checks nothing else.

#include <simdjson.h>

#include <cstdint>
#include <cstdio>
#include <string_view>

int main(int /*argc*/, char** argv) {
  simdjson::padded_string const text = simdjson::padded_string::load(argv[1]);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document events = parser.iterate(text);
  unsigned long long sum = 0;
  for (simdjson::ondemand::object event : events) {
    sum += std::uint64_t(event["dur"]);
    sum += std::string_view(event["name"]).size();
  }
  std::printf("%llu\n", sum);
}
