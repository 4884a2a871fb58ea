#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "subcommand.hpp"

// Parsers for `option_list::value`. Each stores into its argument.
namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli {

option_list::parser text_into(std::string& text);
option_list::parser choice_into(std::string& choice, std::vector<std::string> allowed);
option_list::parser count_into(std::uint64_t& count);
option_list::parser real_into(double& number, double least, double most);
/// A time with a unit, such as "1.5s" or "200us".
option_list::parser time_into(std::int64_t& time_ns);

}  // namespace cli
}  // namespace TRACELET_ABI
}  // namespace tracelet
