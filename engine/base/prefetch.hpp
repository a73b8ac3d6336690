#pragma once

#include <cstddef>

namespace weir::engine {

constexpr std::size_t kCacheLine = 64;

/// Starts loading a cache line. Use this and not the builtin: GCC takes a function that only prefetches for one without
/// effect, and drops the calls to it.
inline void prefetchLine(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

/// The same for a line that is about to be written, and that another core may have.
inline void prefetchForWriting(const void* address) {
#ifdef __x86_64__
  // Without -mprfchw, the builtin asks only for reading.
  asm volatile("prefetchw %a0" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

/// prefetchLine() for all lines of some bytes.
inline void prefetchBytes(const void* start, std::size_t size) {
  const auto* bytes = static_cast<const char*>(start);
  for (std::size_t offset = 0; offset < size; offset += kCacheLine) prefetchLine(bytes + offset);
  if (size > 0) prefetchLine(bytes + size - 1);
}

/// The same for the elements of a vector.
template <class Items>
void prefetchItems(const Items& items) {
  prefetchBytes(items.data(), items.size() * sizeof *items.data());
}

}  // namespace weir::engine
