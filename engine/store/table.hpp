#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <list>
#include <span>
#include <vector>

#include "engine/base/flat_buffer.hpp"
#include "engine/rdf/dictionary.hpp"
#include "engine/store/sorted_index.hpp"

namespace weir::engine {

/// How often a row occurs, or by how much that changes.
using Count = std::int64_t;
/// A token: a flat row of terms.
using Tuple = boost::container::small_vector<Id, 8>;
using Columns = boost::container::small_vector<std::uint32_t, 4>;

/// For rows that are too short to pay for a call of memcpy, which a plain loop would be turned into.
inline void copyCells(const Id* from, std::size_t width, Id* to) {
  for (std::size_t i = 0; i < width; ++i) {
    to[i] = from[i];
    asm volatile("");
  }
}

inline bool isAmong(const Columns& columns, std::uint32_t column) {
  return std::find(columns.begin(), columns.end(), column) != columns.end();
}

/// A multiset of rows of one width, with the counts before and after the change that is being propagated. This is the
/// beta memory.
class Table {
 public:
  struct Counts {
    Count before = 0;
    Count after = 0;
    Count holds = 0;  ///< the owner's own count; the row is kept while this or `after` is not 0
    bool isListed = false;
    bool isUsed = false;
  };

  Table(const Dictionary& terms, std::size_t width) : terms_(terms), width_(width), cells_(width + 1) {}

  std::size_t width() const { return width_; }
  std::size_t size() const { return primary_.size(); }
  /// Lasts until the next row is made.
  const Id* operator[](RowId row) const { return &cells_[row * width_]; }
  std::span<const Id> span(RowId row) const { return {(*this)[row], width_}; }
  const Counts& counts(RowId row) const { return counts_[row]; }
  bool has(RowId row) const { return row < counts_.size() && counts_[row].isUsed; }
  /// No row has a higher number.
  std::size_t extent() const { return counts_.size(); }

  /// 0 if there is none.
  RowId find(const Id* cells) const {
    return primary_.locate(hashRow(cells, width_), [&](RowId row) { return equals(row, cells); }).value;
  }
  RowId obtain(const Id* cells);
  /// The counts of a row, which is listed among the changes.
  [[gnu::always_inline]] Counts& change(RowId row) {
    if (!std::exchange(counts_[row].isListed, true)) {
      changed_.push_back(row);
      if (changed_.size() == kChangesToWarm) [[unlikely]]
        warm();
    }
    return counts_[row];
  }
  void add(const Id* cells, Count count) { change(obtain(cells)).after += count; }
  std::span<const RowId> changed() const { return changed_; }
  /// Makes the state after the change the state before the next.
  void commit();

  /// Made at the first call, and kept up from then on. Rows are hashed with hashOf().
  const ChainIndex& index(const Columns& columns);
  /// `end` is the second column of spans.
  const SortedIndex& sorted(const Columns& columns, std::uint32_t column, SortedIndex::Kind kind,
                            std::uint32_t end = 0);
  static Hash hashOf(const Id* cells, const Columns& columns) {
    Hasher hasher;
    for (const std::uint32_t column : columns) hasher.add(cells[column]);
    return hasher.value();
  }

  template <class Visit>
  void forEachRow(const Visit& visit) const {
    for (RowId row = 1, end = static_cast<RowId>(counts_.size()); row < end; ++row) {
      if (counts_[row].isUsed) visit(row);
    }
  }
  /// Visits the rows that agree with `cells` in `columns`, whatever their counts. `cells` is not a row of this table.
  template <class Visit>
  void match(const Columns& columns, const Id* cells, const Visit& visit) {
    const ChainIndex& chains = index(columns);
    for (RowId row = chains.find(hashOf(cells, columns)).value; row != 0; row = chains.next(row)) {
      const auto agrees = [&](std::uint32_t column) { return (*this)[row][column] == cells[column]; };
      if (std::all_of(columns.begin(), columns.end(), agrees)) visit(row);
    }
  }
  void mark(Marks& marks) const;
  std::size_t bytes() const;

 private:
  struct Hashed {
    Columns columns;
    ChainIndex index;
  };
  struct Sorted {
    Columns columns;
    std::uint32_t column;
    std::uint32_t end;
    SortedIndex index;
  };

  static constexpr std::size_t kChangesToWarm = 16;

  void warm() const;
  bool equals(RowId row, const Id* cells) const {
    const Id* held = (*this)[row];
    for (std::size_t i = 0; i < width_; ++i) {
      if (held[i] != cells[i]) return false;
    }
    return true;
  }
  void erase(RowId row);
  void enter(Sorted& sorted, RowId row) const;
  void leave(Sorted& sorted, RowId row) const;
  /// Asserts that the primary index has exactly the rows, and that every changed count is listed.
  void verify() const;

  const Dictionary& terms_;
  std::size_t width_;
  PagedArray<Id, Density::Sparse> cells_;
  std::vector<Counts> counts_{1};
  NumberSet primary_;
  FlatBuffer<RowId> free_;
  FlatBuffer<RowId> changed_;
  std::list<Hashed> hashed_;
  std::list<Sorted> sorted_;
};

}  // namespace weir::engine
