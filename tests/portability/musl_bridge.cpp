// Debian has no C++ library for musl, so tools/matrix links the libc++ that was built for glibc.
// These are the functions that it calls and musl lacks. tracelet calls none of them.

#include <pthread.h>

#include <clocale>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace {

struct destructor {
  void (*function)(void*);
  void* object;
  destructor* older;
};

void run_destructors(void* newest) {
  for (auto* each = static_cast<destructor*>(newest); each != nullptr;) {
    each->function(each->object);
    delete std::exchange(each, each->older);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

// By a key, as in the C++ libraries that are built for musl. The main thread's are never run.
int __cxa_thread_atexit_impl(void (*function)(void*), void* object, void* /*module*/) {
  static pthread_key_t const key = [] {
    pthread_key_t made{};
    ::pthread_key_create(&made, &run_destructors);
    return made;
  }();
  auto* const older = static_cast<destructor*>(::pthread_getspecific(key));
  return ::pthread_setspecific(key, new destructor{function, object, older});
}

int __vfprintf_chk(std::FILE* to, int /*level*/, char const* format, std::va_list values) {
  return std::vfprintf(to, format, values);
}

int __fprintf_chk(std::FILE* to, int /*level*/, char const* format, ...) {
  std::va_list values;
  va_start(values, format);
  int const size = std::vfprintf(to, format, values);
  va_end(values);
  return size;
}

int __vasprintf_chk(char** to, int /*level*/, char const* format, std::va_list values) {
  return ::vasprintf(to, format, values);
}

int __vsnprintf_chk(char* to, std::size_t size, int /*level*/, std::size_t /*room*/,
                    char const* format, std::va_list values) {
  return std::vsnprintf(to, size, format, values);
}

long long strtoll_l(char const* text, char** end, int base, locale_t /*locale*/) {
  return std::strtoll(text, end, base);
}

unsigned long long strtoull_l(char const* text, char** end, int base, locale_t /*locale*/) {
  return std::strtoull(text, end, base);
}
}
// NOLINTEND(bugprone-reserved-identifier)
