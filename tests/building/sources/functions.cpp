// Each of these has a row of its own. The test knows the lines.

#include <string>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;
#define HERE TRACELET_FUNCTION(trace)

// clang-format off
struct cache {
  cache() { HERE; }
  ~cache() { HERE; }
  void get(std::string const& /*key*/) { HERE; }
  void size() { HERE; }
  void size() const { HERE; }
  void operator()() { HERE; }
  bool operator<(cache const& /*other*/) const { return [] { HERE; }(), false; }
};
struct disk {
  static void get() { HERE; }
};
namespace a {
namespace {
void run() { HERE; }
}  // namespace
}  // namespace a
static void put(long /*value*/) { HERE; }
static void put(char const* /*text*/) { HERE; }
template <class T, int Size = 4>
void gemm(std::size_t /*count*/) { HERE; }
template <class T>
struct box {
  template <class U>
  static void fill(U /*value*/) { HERE; }
};
template <int... Numbers>
struct row {};
template <class T, int... Numbers>
void pack() { HERE; }
static void set(int /*value*/) { HERE; } static void set(double /*value*/) { HERE; }
static void (*handler())(int) { HERE; return nullptr; }
static void apply(auto function) { HERE; function(); }

template <int... Numbers>
void call_long_names(std::integer_sequence<int, Numbers...> /*all*/) {
  gemm<row<Numbers..., 1>>(0);
  gemm<row<Numbers..., 2>>(0);
}

int main() {
  cache c;
  c.get("");
  c.size();
  std::as_const(c).size();
  c();
  disk::get();
  a::run();
  put(1L);
  put("");
  gemm<float>(0);
  gemm<unsigned long, 8>(0);
  box<int>::fill(1.5);
  handler();
  apply([] { HERE; });
  [](auto) { HERE; }(1);
  call_long_names(std::make_integer_sequence<int, 300>());
  pack<float, 1, 2>();
  set(1);
  set(1.0);
  gemm<std::make_integer_sequence<int, 4000>>(0);
  cache const& same = c;
  return c < same ? 1 : 0;
}
// clang-format on
