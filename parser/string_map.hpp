#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <string>
#include <string_view>

namespace weir::parser {

struct StringHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the name that containers look for
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

/// A map from strings that can be searched with a string_view.
template <class Value>
using StringMap = boost::unordered_flat_map<std::string, Value, StringHash, std::equal_to<>>;

}  // namespace weir::parser
