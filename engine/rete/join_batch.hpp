#pragma once

#include <vector>

#include "engine/base/flat_buffer.hpp"
#include "engine/expr/evaluator.hpp"
#include "engine/rete/route.hpp"
#include "engine/store/store.hpp"
#include "engine/store/table.hpp"

namespace weir::engine {

class RowConsumer;
struct BatchWorker;
struct JoinState;
struct Outlet;
struct Probe;

struct Activation {
  Trigger* trigger;
  RowId row;
  Count count;
};

/// Partial solutions that have been set aside before a probe, each with all that its join needs to go on from there.
struct Suspensions {
  struct Entry {
    JoinState* state;
    Probe* probe;
    Count count;
    Store::Lookup lookup;
    std::uint32_t pivot;
    RowId member;
    Rank rank;
    bool mayMatch;
  };

  /// Returns its copy of the variables.
  Id* add(const Entry& entry, const Id* variables, std::size_t width) {
    entries.push_back(entry);
    Id* copy = slots.extend(width);
    copyCells(variables, width, copy);
    return copy;
  }
  const Id* slotsOf(std::size_t number, std::size_t width) const { return slots.begin() + number * width; }
  void truncate(std::size_t size, std::size_t width) {
    entries.truncate(size);
    slots.truncate(size * width);
  }

  FlatBuffer<Entry> entries;
  FlatBuffer<Id> slots;  ///< the variables of each entry in turn
};

/// Some derivations of one quad that come or go.
struct Conclusion {
  Quad quad;
  Hash hash;  ///< of the whole quad, and later as Store::prefetch() gives it
  RowId row;  ///< 0 if the store has none, or has not been asked
  std::int32_t count;
  Rank rank;
  bool isShortcut;
  RowConsumer* by;
};

/// One join's share of a large round. It is worked out without changing anything outside the join, so that joins can
/// work side by side, and is then handed on in a fixed order. One thread does just the same, so the number of threads
/// never shows in the results.
struct JoinBatch {
  struct Solution {
    const Outlet* outlet;
    Count count;
    Rank rank;
  };
  struct Charge {
    PredicateTable* predicateTable;
    Mask mask;
    std::uint32_t rows;
  };

  /// Then it leaves the rest of its work for later.
  bool isFull() const {
    constexpr std::size_t kMostKept = std::size_t{1} << 18U;
    return solutions.size() + postponedParts.entries.size() > kMostKept;
  }

  BatchWorker* worker = nullptr;
  std::vector<Bundle> bundles;
  std::size_t size = 0;  ///< the rows in them
  FlatBuffer<Solution> solutions;
  FlatBuffer<Id> cells;
  std::vector<Charge> charges;
  std::uint64_t scanned = 0;  ///< the rows that it has read for want of an index
  FlatBuffer<Conclusion> conclusions;
  /// The activations that needed to make a term or an index, or had too many solutions to keep.
  std::vector<Activation> postponed;
  Suspensions postponedParts;  ///< the same, of those that had been suspended
};

/// Takes over the solutions of a batch that only conclude quads, so that most of their cost is shared among threads
/// too.
class BatchConsumer {
 public:
  virtual ~BatchConsumer() = default;
  /// Turns them into conclusions. It is called on any thread, and changes nothing that a join reads.
  virtual void conclude(JoinBatch& batch) = 0;
  /// Takes the conclusions, while the store is staging.
  virtual void absorb(JoinBatch& batch) = 0;
};

}  // namespace weir::engine
