#pragma once

#include <mutex>
#include <utility>

#include "python/native/packed_rows.hpp"

namespace weir::python {

/// The results of one file of rules that wait to be taken. One thread may take them while another drives the engine.
class Inbox {
 public:
  void add(const Result& result) {
    const std::lock_guard lock(mutex_);
    rows_.add(result);
  }
  PackedRows take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(rows_, {});
  }

 private:
  std::mutex mutex_;
  PackedRows rows_;
};

}  // namespace weir::python
