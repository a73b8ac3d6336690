#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/io/json/tree.hpp"

namespace weir::engine::json {

/// The steps of a JSON Pointer (RFC 6901): keys, or the indexes of arrays.
using Pointer = std::vector<std::string>;

/// Throws Error.
Pointer parsePointer(std::string_view text);
std::string textOf(const Pointer& pointer);
std::optional<std::size_t> indexOf(std::string_view step);
/// Null if the step leads nowhere.
const Value* follow(const Value& from, std::string_view step);

}  // namespace weir::engine::json
