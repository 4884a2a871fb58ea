// Two requests that share a batch on another thread. Its arguments may be "fork", which adds a part
// in a child, "long", which records much else meanwhile, and "kill".

#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <set>
#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

using namespace tracelet;
using trace = tracer<>;

int main(int count, char** arguments) {
  std::set<std::string> const words(arguments + 1, arguments + count);
  TRACELET_ASYNC(first, trace, "first");
  TRACELET_ASYNC(second, trace, "second");
  TRACELET_SPAN(serve, trace, "serve", flow_out(1));
  std::vector const both{first.context(), second.context()};
  span_context const serving = serve.context();
  for (int i = 0; i < 5000 && words.contains("long"); ++i)
    TRACELET_SCOPE(trace, "other", arg<"i">(i));

  TRACELET_ASYNC(queued, trace, "queued", part_of(first.context()), flow_out(2));
  TRACELET_ASYNC(beside, trace, "beside", part_of(first.context()));
  TRACELET_ASYNC(inner, trace, "inner", part_of(queued.context()));
  inner.end();
  beside.end();
  queued.end();
  std::thread([&] {
    TRACELET_SPAN(step, trace, "batch", part_of(both), flow_in(1));
    TRACELET_ANNOTATE(step, part_of(serving));
    TRACELET_NEXT(step, "reply", part_of(both[1]), part_of(span_context{}), part_of(both[0]),
                  flow_in(2));
  }).join();

  if (words.contains("fork") && ::fork() == 0) {
    TRACELET_SPAN(child, trace, "child", part_of(second.context()));
    TRACELET_SCOPE(trace, "in child", part_of(child.context()));
    return 0;
  }
  ::wait(nullptr);
  TRACELET_SPAN(last, trace, "last");
  TRACELET_SCOPE(trace, "in last", part_of(last.context()));
  if (words.contains("kill")) std::raise(SIGKILL);
}
