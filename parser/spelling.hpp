#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

#include "parser/unicode.hpp"

namespace weir::parser {

/// Whether `written` is within two slips of `meant`, whatever the case; one slip if `meant` is very short.
inline bool isCloseTo(std::string_view written, std::string_view meant) {
  if (written.size() > meant.size() + 2) return false;
  std::vector<std::size_t> distance(meant.size() + 1);
  std::iota(distance.begin(), distance.end(), 0);
  for (const char c : written) {
    std::size_t diagonal = distance[0]++;
    for (std::size_t i = 1; i <= meant.size(); ++i) {
      const std::size_t replaced = diagonal + (toLower(c) == toLower(meant[i - 1]) ? 0 : 1);
      diagonal = distance[i];
      distance[i] = std::min({replaced, distance[i] + 1, distance[i - 1] + 1});
    }
  }
  return distance.back() <= (meant.size() < 4 ? 1U : 2U);
}

}  // namespace weir::parser
