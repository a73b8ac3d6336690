#include "engine/store/table.hpp"
#include "engine/base/checked.hpp"

namespace weir::engine {

RowId Table::obtain(const Id* cells) {
  const Hash hash = hashRow(cells, width_);
  NumberSlot& slot = primary_.locate(hash, [&](RowId row) { return equals(row, cells); });
  if (slot.value != 0) return slot.value;
  auto row = static_cast<RowId>(counts_.size());
  if (free_.empty()) {
    cells_.cover((std::size_t{row} + 1) * width_);
    counts_.emplace_back();
  } else {
    row = free_[free_.size() - 1];
    free_.truncate(free_.size() - 1);
  }
  copyCells(cells, width_, &cells_[row * width_]);
  counts_[row].isUsed = true;
  primary_.fill(slot, {hash, row});
  for (auto& [columns, index] : hashed_) index.insert(hashOf(cells, columns), row);
  for (Sorted& sorted : sorted_) enter(sorted, row);
  return row;
}

void Table::erase(RowId row) {
  const Id* cells = (*this)[row];
  primary_.erase(hashRow(cells, width_), row);
  for (auto& [columns, index] : hashed_) index.erase(hashOf(cells, columns), row);
  for (Sorted& sorted : sorted_) leave(sorted, row);
  counts_[row] = {};
  free_.push_back(row);
}

/// Many changes at once come with a window's report, and so to a table that has left the cache since the last one. All
/// of a small table is then fetched sooner than the lines that are needed, one after the other.
[[gnu::noinline]] void Table::warm() const {
  constexpr std::size_t kFewestRows = 64;
  constexpr std::size_t kMostRows = 2048;
  if (extent() < kFewestRows || extent() > kMostRows) return;
  primary_.prefetchAll();
  prefetchItems(counts_);
  prefetchBytes(&cells_[0], extent() * width_ * sizeof(Id));
}

void Table::enter(Sorted& sorted, RowId row) const {
  auto& [columns, column, end, index] = sorted;
  const Id* cells = (*this)[row];
  index.kind() == SortedIndex::Kind::Spans
      ? index.insertSpan(hashOf(cells, columns), terms_[cells[column]], terms_[cells[end]], row)
      : index.insert(hashOf(cells, columns), terms_[cells[column]], row);
}

void Table::leave(Sorted& sorted, RowId row) const {
  auto& [columns, column, end, index] = sorted;
  const Id* cells = (*this)[row];
  index.kind() == SortedIndex::Kind::Spans
      ? index.eraseSpan(hashOf(cells, columns), terms_[cells[column]], terms_[cells[end]], row)
      : index.erase(hashOf(cells, columns), terms_[cells[column]], row);
}

void Table::commit() {
  for (const RowId row : changed_) {
    Counts& counts = counts_[row];
    counts.before = counts.after;
    counts.isListed = false;
    if (counts.after == 0 && counts.holds == 0) erase(row);
  }
  changed_.clear();
  if (size() == 0) {
    counts_.resize(1);
    free_.clear();
  }
}

const ChainIndex& Table::index(const Columns& columns) {
  for (const Hashed& hashed : hashed_) {
    if (hashed.columns == columns) return hashed.index;
  }
  hashed_.push_back({columns, {}});
  ChainIndex& index = hashed_.back().index;
  forEachRow([&](RowId row) { index.insert(hashOf((*this)[row], columns), row); });
  return index;
}

const SortedIndex& Table::sorted(const Columns& columns, std::uint32_t column, SortedIndex::Kind kind,
                                 std::uint32_t end) {
  for (const Sorted& sorted : sorted_) {
    if (sorted.columns == columns && sorted.column == column && sorted.end == end && sorted.index.kind() == kind)
      return sorted.index;
  }
  sorted_.push_back({columns, column, end, SortedIndex(kind)});
  forEachRow([&](RowId row) { enter(sorted_.back(), row); });
  return sorted_.back().index;
}

void Table::verify() const {
  [[maybe_unused]] std::size_t rows = 0;
  [[maybe_unused]] std::size_t listed = 0;
  forEachRow([&](RowId row) {
    assert(find((*this)[row]) == row);
    assert(counts_[row].isListed || counts_[row].before == counts_[row].after);
    ++rows;
    listed += counts_[row].isListed ? 1 : 0;
  });
  assert(rows == size());
  assert(listed == changed_.size());
}

void Table::mark(Marks& marks) const {
  if (kIsChecked) verify();
  forEachRow([&](RowId row) { marks.addAll(span(row)); });
}

std::size_t Table::bytes() const {
  return cells_.size() * sizeof(Id) + counts_.capacity() * sizeof(Counts) + primary_.bytes();
}

}  // namespace weir::engine
