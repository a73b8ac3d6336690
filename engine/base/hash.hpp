#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::engine {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;
using Hash = std::uint32_t;

/// Mixes two words by folding their product.
inline Hash hashWords(std::uint64_t a, std::uint64_t b) {
  const Uint128 product = Uint128{a ^ 0x9e3779b97f4a7c15U} * (b ^ 0xd6e8feb86659fd93U);
  const std::uint64_t folded = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  return static_cast<Hash>((folded * 0xbf58476d1ce4e5b9U) >> 32U);
}

/// A hash of numbers that come one at a time.
class Hasher {
 public:
  void add(std::uint32_t value) {
    state_ = (state_ + value) * 0x9e3779b97f4a7c15U;
    state_ ^= state_ >> 29U;
  }
  Hash value() const { return static_cast<Hash>((state_ * 0xbf58476d1ce4e5b9U) >> 32U); }

 private:
  std::uint64_t state_ = 1;
};

inline Hash hashRow(const std::uint32_t* row, std::size_t width) {
  Hasher hasher;
  for (std::size_t i = 0; i < width; ++i) hasher.add(row[i]);
  return hasher.value();
}

}  // namespace weir::engine
