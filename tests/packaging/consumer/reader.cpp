#include <iostream>
#include <tracelet/analysis/read_trace.hpp>

struct name_printer final : tracelet::event_sink {
  void write(tracelet::event const& e) override {
    if (e.kind == tracelet::event_kind::span) std::cout << e.name << '\n';
  }
};

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  name_printer printer;
  tracelet::read_trace(argv[1], printer);
}
