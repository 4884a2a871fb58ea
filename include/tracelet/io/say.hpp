#pragma once

#include <tracelet/base/status.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <tracelet/platform/process.hpp>
#include <tracelet/stats/readable_text.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Collects text for stderr, so that the lines of threads and ranks do not mix.
class error_stream final : public byte_sink {
 public:
  error_stream() = default;
  error_stream(error_stream const&) = delete;
  error_stream& operator=(error_stream const&) = delete;
  ~error_stream() override { flush(); }

  TRACELET_DETAIL_COLD bool write(std::string_view bytes) override {
    for (char const c : bytes) {
      if (size_ == sizeof text_) flush();
      text_[size_++] = c;
    }
    return true;
  }

 private:
  void flush() noexcept {
    platform::print_error({text_, size_});
    size_ = 0;
  }

  char text_[1024]{};
  std::size_t size_ = 0;
};

/// One line on stderr. It uses no heap.
TRACELET_DETAIL_COLD inline void say(text_parts parts) noexcept {
  error_stream out;
  out.write("tracelet: ");
  for (std::string_view const part : parts) write_printable(out, part);
  out.write("\n");
}

TRACELET_DETAIL_COLD inline std::string_view cause_of(status const& failure) noexcept {
  std::string_view const message = message_of(failure);
  return message.empty() ? platform::error_text(failure.code()) : message;
}

/// Says nothing of a success.
TRACELET_DETAIL_COLD inline void say_failure(std::string_view context,
                                             status const& result) noexcept {
  if (!result) say({context, cause_of(result)});
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
