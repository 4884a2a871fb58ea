#pragma once

#include <tracelet/record/asking/verdict.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// A filter has one or both of these.
///
///   static constexpr bool accepts(std::string_view category, level);
///     Asked at compile time. What it rejects leaves no code.
///   static bool passes(std::string_view name, std::string_view category) noexcept;
///     Asked before each event, from any thread, before the arguments are evaluated.
template <class F>
concept filter_policy = detail::any_filter<F>;

}  // namespace TRACELET_ABI
}  // namespace tracelet
