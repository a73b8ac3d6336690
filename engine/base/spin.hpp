#pragma once

#include <thread>

namespace weir::engine {

/// Waits a few microseconds at most for another thread, without sleeping. Returns whether `isOver` came true.
template <class IsOver>
bool spinBriefly(const IsOver& isOver) {
  constexpr unsigned kTurns = 512;
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    if (isOver()) return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();  // leaves the core to its other hardware thread
#endif
  }
  std::this_thread::yield();
  return false;
}

}  // namespace weir::engine
