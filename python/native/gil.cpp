#include "python/native/gil.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <cassert>

namespace weir::python {
namespace {

[[noreturn]] void sleepForever() {
  while (true) pause();
}

}  // namespace

ReleasedGil::~ReleasedGil() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (const abi::__forced_unwind&) {
    sleepForever();
  }
}

void ReleasedGil::lend(const std::function<void()>& work) {
  assert(PyGILState_Check() == 0);
  try {
    PyEval_RestoreThread(thread_);
    work();
  } catch (const abi::__forced_unwind&) {
    sleepForever();
  } catch (...) {
    PyEval_SaveThread();
    throw;
  }
  PyEval_SaveThread();
}

}  // namespace weir::python
