#pragma once

#include <pybind11/pybind11.h>

#include <functional>

namespace weir::python {

/// Releases the GIL for as long as it lasts, and lends it back to work on the same thread.
///
/// Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which the engine would
/// take for an exception. Such a thread sleeps here instead, until the process ends.
class ReleasedGil {
 public:
  ReleasedGil() : thread_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

  /// Runs `work` with the GIL.
  void lend(const std::function<void()>& work);

 private:
  PyThreadState* thread_;
};

}  // namespace weir::python
