// A thread pool answers batches of requests with a little neural network. At exit the trace is
// written to trace-demo.json.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <future>
#include <random>
#include <vector>

#include "network.hpp"
#include "thread_pool.hpp"

namespace demo {

constexpr std::size_t batches = 3;
constexpr std::size_t batch_size = 5;

struct request {
  std::uint64_t id;
  matrix tokens;
  std::ptrdiff_t answer = 0;
};

network load_network(std::mt19937& random) {
  TRACELET_FUNCTION(serving);
  return network(random);
}

std::vector<request> receive(std::uint64_t first_id, std::mt19937& random) {
  TRACELET_FUNCTION(serving);
  std::vector<request> batch;
  for (std::uint64_t id = first_id; id < first_id + batch_size; ++id) {
    batch.push_back({id, random_matrix({24 + random() % 72, width}, random)});
  }
  return batch;
}

void infer(network const& model, request& asked) {
  TRACELET_SPAN(span, serving, "infer", tracelet::flow_in(asked.id),
                arg<"tokens">(asked.tokens.shape.rows));
  asked.answer = model.classify(asked.tokens);
  TRACELET_ANNOTATE(span, arg<"class">(asked.answer));
}

void serve_batch(std::size_t number, network const& model, thread_pool& pool,
                 std::mt19937& random) {
  TRACELET_FUNCTION(serving, arg<"number">(number));
  std::vector<request> batch = receive(1 + number * batch_size, random);
  std::vector<std::future<void>> answers;
  for (request& asked : batch) {
    // The same id here and in `infer` draws an arrow between the two threads.
    TRACELET_SCOPE(serving, "submit", tracelet::flow_out(asked.id));
    answers.push_back(pool.submit(thread_pool::job([&model, &asked] { infer(model, asked); })));
  }

  TRACELET_SPAN(phase, serving, "wait");
  for (std::future<void>& answer : answers) answer.get();

  TRACELET_NEXT(phase, "reply");
  std::printf("batch %zu: classes", number);
  for (request const& asked : batch) std::printf(" %td", asked.answer);
  std::printf("\n");
}

}  // namespace demo

int main() {
  TRACELET_THREAD_NAME(demo::trace, "main");
  demo::trace::set_metadata("batch_size", demo::batch_size);

  std::mt19937 random(1);
  demo::network const model = demo::load_network(random);
  demo::thread_pool pool(3);
  for (std::size_t number = 0; number < demo::batches; ++number) {
    demo::serve_batch(number, model, pool, random);
    demo::trace::step();
  }
}
