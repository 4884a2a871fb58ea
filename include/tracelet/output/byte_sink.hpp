#pragma once

#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// Where a file output's bytes go.
class byte_sink {
 public:
  virtual ~byte_sink() = default;

  /// Returns false if the bytes could not be taken. The trace then counts as not written, so a
  /// writer need not check.
  virtual bool write(std::string_view bytes) = 0;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
