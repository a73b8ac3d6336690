#pragma once

#include <cstring>
#include <string_view>

namespace weir::engine {

/// As `a == b`, for the texts of terms in hot loops. Those are short, and names that differ mostly do so at their ends,
/// so this goes from there in pieces of a fixed size, which need no call.
[[gnu::always_inline]] inline bool isSameText(std::string_view a, std::string_view b) {
  constexpr std::size_t kPiece = 16;
  if (a.size() != b.size()) return false;
  if (a.size() < kPiece) return a == b;
  for (std::size_t end = a.size(); end > kPiece; end -= kPiece) {
    if (std::memcmp(a.data() + end - kPiece, b.data() + end - kPiece, kPiece) != 0) return false;
  }
  return std::memcmp(a.data(), b.data(), kPiece) == 0;
}

}  // namespace weir::engine
