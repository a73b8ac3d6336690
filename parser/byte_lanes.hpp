#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace weir::parser {

/// Sixteen bytes that are compared at once, on any processor. A comparison gives -1 in the lanes where it holds.
using ByteLanes = signed char __attribute__((vector_size(16)));

/// Whether `test` holds for some byte. It takes one signed char as well as ByteLanes, so it joins its parts with "|".
template <class Test>
[[gnu::always_inline]] inline bool hasByte(std::string_view text, const Test& test) {
  if (text.size() < sizeof(ByteLanes)) {
    for (const char c : text) {
      if (test(static_cast<signed char>(c))) return true;
    }
    return false;
  }
  const auto testAt = [&](std::size_t offset) {
    ByteLanes bytes;
    std::memcpy(&bytes, text.data() + offset, sizeof bytes);
    return test(bytes);
  };
  const std::size_t last = text.size() - sizeof(ByteLanes);
  auto found = testAt(last);
  for (std::size_t offset = 0; offset < last; offset += sizeof(ByteLanes)) found |= testAt(offset);
  std::array<std::uint64_t, 2> halves{};
  std::memcpy(halves.data(), &found, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

template <char... kWanted>
bool hasAnyOf(std::string_view text) {
  return hasByte(text, [](auto bytes) { return ((bytes == kWanted) | ...); });
}

}  // namespace weir::parser
