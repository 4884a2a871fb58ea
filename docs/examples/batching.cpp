// A server with a queue and continuous batching. Each request waits, has its prompt read, joins a
// batch for each of its tokens, and is answered on a third thread.
//
// Usage: example-batching [queue|batch|lock|sleep|preemption]
// The word plants that trouble in the requests 10, 30, 50 and so on.

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <semaphore>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

using namespace std::chrono_literals;
using trace = tracelet::tracer<>;
using tracelet::arg;
using tracelet::part_of;
using tracelet::usage;

namespace {

constexpr int request_count = 200;
constexpr std::size_t largest_batch = 4;
constexpr auto trouble_time = 30ms;

std::string_view trouble;

bool meets(std::string_view kind, int id) { return kind == trouble && id % 20 == 10; }

void compute(std::chrono::nanoseconds length) {
  auto const now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  for (auto const end = now() + length; now() < end;) continue;
}

auto begin_request(int id) {
  TRACELET_ASYNC(span, trace, "request", arg<"rid">(id));
  return span;
}

struct request {
  explicit request(int number) : id(number), span(begin_request(number)), context(span.context()) {
    TRACELET_ASYNC(waiting, trace, "queued", part_of(context));
    queued = std::move(waiting);
  }

  int id, tokens_left = 4;
  decltype(begin_request(0)) span, queued;
  tracelet::span_context context;
};

class request_queue {
 public:
  void push(request next) {
    std::scoped_lock const held(mutex_);
    requests_.push_back(std::move(next));
    has_grown_.notify_one();
  }

  std::optional<request> pop(bool may_wait) {
    std::unique_lock held(mutex_);
    has_grown_.wait(held, [&] { return !may_wait || !requests_.empty(); });
    if (requests_.empty()) return std::nullopt;
    std::optional first(std::move(requests_.front()));
    requests_.pop_front();
    return first;
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_grown_;
  std::deque<request> requests_;
};

request_queue arrived, computed;
tracelet::traced_mutex<trace, "kv_cache", std::mutex> cache;

std::jthread start_eviction() {
  std::binary_semaphore has_lock(0);
  std::jthread evictor([&has_lock] {
    TRACELET_THREAD_NAME(trace, "evictor");
    std::scoped_lock const held(cache);
    has_lock.release();
    TRACELET_SCOPE(trace, "evict");
    std::this_thread::sleep_for(trouble_time);
  });
  has_lock.acquire();
  return evictor;
}

void give_way_to_a_neighbour() {
  cpu_set_t all, one{};
  sched_getaffinity(0, sizeof all, &all);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  sched_setaffinity(0, sizeof one, &one);
  std::atomic<bool> is_busy = true;
  std::jthread const neighbour([&is_busy] {
    compute(trouble_time);
    is_busy = false;
  });
  while (is_busy) std::this_thread::yield();
  sched_setaffinity(0, sizeof all, &all);
}

void run_batch(std::vector<request> const& running) {
  std::vector<tracelet::span_context> contexts;
  contexts.reserve(running.size());
  for (request const& each : running) contexts.push_back(each.context);
  auto const has = [&](std::string_view kind) {
    return std::ranges::any_of(running, [&](request const& each) {
      return each.tokens_left == 2 && meets(kind, each.id);
    });
  };

  TRACELET_SCOPE(trace, "batch", part_of(contexts), usage());
  std::jthread const evictor = has("lock") ? start_eviction() : std::jthread();
  TRACELET_SPAN(phase, trace, "attention");
  {
    std::scoped_lock const held(cache);
    compute(200us);
  }
  TRACELET_NEXT(phase, "matmul");
  compute(has("batch") ? trouble_time : 300us);
  TRACELET_NEXT(phase, "sample");
  if (has("sleep")) std::this_thread::sleep_for(trouble_time);
  if (has("preemption")) give_way_to_a_neighbour();
}

void run_engine() {
  TRACELET_THREAD_NAME(trace, "engine");
  std::vector<request> running;
  for (int done = 0; done < request_count;) {
    while (running.size() < largest_batch) {
      std::optional<request> next = arrived.pop(running.empty());
      if (!next) break;
      next->queued.end();
      TRACELET_SCOPE(trace, "prefill", part_of(next->context), usage());
      compute(meets("queue", next->id + 1) ? trouble_time : 200us);
      running.push_back(std::move(*next));
    }
    run_batch(running);
    for (request& each : running) --each.tokens_left;
    for (; !running.empty() && running.front().tokens_left == 0; ++done) {
      computed.push(std::move(running.front()));
      running.erase(running.begin());
    }
  }
}

void answer() {
  TRACELET_THREAD_NAME(trace, "answerer");
  for (int done = 0; done < request_count; ++done) {
    std::optional<request> const next = computed.pop(true);
    TRACELET_SCOPE(trace, "reply", part_of(next->context));
    compute(50us);
  }
}

}  // namespace

int main(int count, char** words) {
  trouble = count > 1 ? words[1] : "";
  std::jthread const engine(run_engine), answerer(answer);
  for (int id = 0; id < request_count; ++id) {
    arrived.push(request(id));
    std::this_thread::sleep_for(id % 2 == 0 ? 10ms : 1ms);  // they come in pairs
  }
}
