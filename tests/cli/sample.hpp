#pragma once

#include "run.hpp"

namespace cli_test {

/// A fixture that writes t.json, in which A holds B holds C.
struct sample {
  sample() {
    write_file("t.json", R"([
{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"main"}},
{"ph":"M","name":"process_name","pid":1,"args":{"name":"app"}},
{"ph":"X","name":"A","cat":"x","pid":1,"tid":1,"ts":1000,"dur":100},
{"ph":"X","name":"B","cat":"y","pid":1,"tid":1,"ts":1010,"dur":80,"args":{"n":[1,2]}},
{"ph":"X","name":"C","cat":"x","pid":1,"tid":1,"ts":1020,"dur":60,"args":{"n":3}},
{"ph":"X","name":"C","cat":"x","pid":1,"tid":2,"ts":1100,"dur":10,"args":{"n":3}},
{"ph":"C","name":"heap","pid":1,"ts":1090,"args":{"value":2}},
{"ph":"C","name":"heap","pid":1,"ts":1000,"args":{"value":1000000,"peak":NaN}}])");
  }
};

}  // namespace cli_test
