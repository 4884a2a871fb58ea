// Uses NVTX, and nothing else. It exits with 1 if a call returns what NVTX's header rules out.

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdlib>
#include <future>
#include <string>
#include <thread>

int pop_in_module();

namespace {

void expect(bool holds) {
  if (!holds) std::_Exit(1);
}

nvtxEventAttributes_t event(char const* text) {
  nvtxEventAttributes_t made{};
  made.version = NVTX_VERSION;
  made.size = sizeof made;
  made.messageType = NVTX_MESSAGE_TYPE_ASCII;
  made.message.ascii = text;
  return made;
}

void ranges() {
  nvtxDomainHandle_t library = nvtxDomainCreateA("library");
  nvtxDomainNameCategoryW(library, 3, L"copies");
  nvtxEventAttributes_t registered = event(nullptr);
  registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  registered.message.registered = nvtxDomainRegisterStringA(library, "registered");
  registered.category = 3;
  registered.payloadType = NVTX_PAYLOAD_TYPE_INT64;
  registered.payload.llValue = -5;

  expect(nvtxRangePushA("outer") == 0);
  expect(nvtxRangePushW(L"wide \u00e9\U0001F600") == 1);
  expect(nvtxDomainRangePushEx(library, &registered) == 0);
  expect(nvtxRangePop() == 1);
  expect(pop_in_module() == 0);
  nvtxEventAttributes_t numbered = event("numbered");
  numbered.category = 4;
  numbered.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
  numbered.payload.dValue = 0.5;
  nvtxMarkEx(&numbered);
  nvtxDomainMarkEx(library, &registered);
  nvtxRangeId_t const request = nvtxRangeStartEx(&numbered);
  expect(nvtxRangePop() == 0);

  std::promise<pid_t> id;
  std::promise<void> named;
  std::thread other([&] {
    id.set_value(::gettid());
    named.get_future().wait();
    nvtxRangePushA("on the other");
    nvtxRangeEnd(request);
    nvtxRangePop();
  });
  nvtxNameOsThreadA(static_cast<std::uint32_t>(id.get_future().get()), "named early");
  named.set_value();
  other.join();
  std::thread([] {
    nvtxNameOsThreadW(static_cast<std::uint32_t>(::getpid()), L"named late");
  }).join();
}

void misuse() {
  expect(nvtxRangePop() < 0);
  nvtxRangeId_t const once = nvtxRangeStartA("once");
  for (nvtxRangeId_t const id : {once, once, nvtxRangeId_t{0}, once + 65'536, ~nvtxRangeId_t{0}})
    nvtxRangeEnd(id);
  for (int i = 0; i < 2000; ++i) nvtxRangeStartA("stays open");
  for (int i = 0; i < 66'000; ++i) nvtxRangeEnd(nvtxRangeStartA("brief"));
  nvtxMarkA(nullptr);
  nvtxMarkEx(nullptr);
  nvtxMarkW(std::wstring(5000, L'x').c_str());
  for (int i = 0; i < 600; ++i) nvtxRangePushA("deep");
  for (int i = 0; i < 600; ++i) nvtxRangePop();
  expect(nvtxRangePushA("never popped") == 0);
}

}  // namespace

int main(int count, char** /*words*/) { count > 1 ? misuse() : ranges(); }
