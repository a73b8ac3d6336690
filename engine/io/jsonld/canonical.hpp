#pragma once

#include <optional>
#include <string>

#include "engine/io/json/tree.hpp"

/// The lexical forms that JSON-LD gives to JSON's values (8.6).
namespace weir::engine::jsonld {

/// Nothing if the number has a fraction, or is 10^21 or more.
std::optional<std::string> canonicalInteger(const json::Value& number);
/// As in 5.3E0.
std::string canonicalDouble(const json::Value& number);
/// The JSON Canonicalization Scheme (RFC 8785). Throws Fault for a number that is not finite.
std::string canonicalJson(const json::Value& value);

}  // namespace weir::engine::jsonld
