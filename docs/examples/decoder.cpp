// The program of docs/tutorial.md: it makes 40 tokens, and is slower than it need be.

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <tracelet/tracelet.hpp>
#include <vector>

using trace = tracelet::tracer<>;

std::vector<float> predict(int previous) {
  TRACELET_SCOPE(trace, "predict");
  std::vector<float> scores(50'000);
  auto state = static_cast<unsigned>(previous);
  for (float& score : scores) {
    for (int i = 0; i < 8; ++i) state = (state ^ state >> 15U) * 2654435761U + 1;
    score = static_cast<float>(state >> 8U);
  }
  return scores;
}

int choose(std::vector<float> const& scores) {
  TRACELET_SCOPE(trace, "choose");
  std::vector<unsigned> order(scores.size());
  std::iota(order.begin(), order.end(), 0U);
  auto const is_better = [&](unsigned a, unsigned b) { return scores[a] > scores[b]; };
  std::sort(order.begin(), order.end(), is_better);
  return static_cast<int>(order[0]);
}

int next_token(int previous, int position) {
  TRACELET_SCOPE(trace, "token", tracelet::arg<"position">(position));
  return choose(predict(previous));
}

int main() {
  int token = 1;
  for (int position = 0; position < 40; ++position) {
    token = next_token(token, position);
    trace::step();
  }
  std::printf("last token: %d\n", token);
}
