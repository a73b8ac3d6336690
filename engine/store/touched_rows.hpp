#pragma once

#include <vector>

#include "engine/store/store.hpp"

namespace weir::engine {

/// The rows that the step under way may have changed, each once.
class TouchedRows {
 public:
  explicit TouchedRows(Store& store) : store_(store) {}

  [[gnu::always_inline]] Row& touch(RowId row) {
    Row& touched = store_[row];
    if (!touched.has(flag::kTouched)) {
      touched.set(flag::kTouched, true);
      rows.push_back(row);
    }
    return touched;
  }

  FlatBuffer<RowId> rows;

 private:
  Store& store_;
};

}  // namespace weir::engine
