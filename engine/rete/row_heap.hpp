#pragma once

#include <cassert>
#include <vector>

#include "engine/store/table.hpp"

namespace weir::engine {

/// A multiset of rows that knows its first. A row that is not near the front comes and goes in about two comparisons.
template <class Before>
class RowHeap {
 public:
  struct Place {
    std::uint32_t index = 0;
    Count count = 0;
  };
  /// By row. Heaps that have no row in common may share them.
  using Places = std::vector<Place>;

  RowHeap(Before before, Places& places) : before_(before), places_(&places) {}

  bool empty() const { return rows_.empty(); }
  RowId first() const { return rows_.front(); }
  bool has(RowId row) const { return row < places_->size() && (*places_)[row].count > 0; }

  void insert(RowId row) {
    if (row >= places_->size()) places_->resize(std::size_t{row} + 1);
    if ((*places_)[row].count++ > 0) return;
    rows_.push_back(row);
    put(row, raised(row, rows_.size() - 1));
  }

  void erase(RowId row) {
    assert(has(row));
    if (--(*places_)[row].count > 0) return;
    const std::size_t gap = (*places_)[row].index;
    const RowId last = rows_.back();
    rows_.pop_back();
    if (last == row) return;
    const std::size_t higher = raised(last, gap);
    put(last, higher != gap ? higher : lowered(last, gap));
  }

 private:
  void put(RowId row, std::size_t index) {
    rows_[index] = row;
    (*places_)[row].index = static_cast<std::uint32_t>(index);
  }
  /// These move a gap to where the row belongs, and return that.
  std::size_t raised(RowId row, std::size_t gap) {
    for (; gap > 0 && before_(row, rows_[(gap - 1) / 2]); gap = (gap - 1) / 2) put(rows_[(gap - 1) / 2], gap);
    return gap;
  }
  std::size_t lowered(RowId row, std::size_t gap) {
    for (std::size_t child = 2 * gap + 1; child < rows_.size(); child = 2 * gap + 1) {
      if (child + 1 < rows_.size() && before_(rows_[child + 1], rows_[child])) ++child;
      if (!before_(rows_[child], row)) break;
      put(rows_[child], std::exchange(gap, child));
    }
    return gap;
  }

  Before before_;
  Places* places_;
  std::vector<RowId> rows_;
};

}  // namespace weir::engine
