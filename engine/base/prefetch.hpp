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

}  // namespace weir::engine
