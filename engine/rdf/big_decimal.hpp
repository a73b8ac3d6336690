#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/rdf/number.hpp"

/// Arithmetic on decimals of any length, from valid text to canonical text.
namespace weir::engine::big {

/// Nothing for a division by zero or an overflow.
std::optional<std::string> calculate(Arithmetic operation, std::string_view a, std::string_view b);
Order compare(std::string_view a, std::string_view b);
std::string canonical(std::string_view number);
/// `digits`, with a sign or without, divided by 10^`places`.
std::string withPoint(std::string digits, std::size_t places);

}  // namespace weir::engine::big
