#pragma once

#include <vector>

#include "engine/expr/evaluator.hpp"
#include "engine/store/store.hpp"
#include "engine/store/table.hpp"

namespace weir::engine {

struct Outlet;
struct Trigger;

struct Activation {
  Activation(Trigger* by, RowId changed, Count change) : trigger(by), row(changed), count(change) {}

  Trigger* trigger;
  RowId row;
  Count count;
};

/// One join's share of a large round. It is worked out without changing anything outside the join, so that joins can
/// work side by side, and is then handed on in a fixed order. One thread does just the same, so the number of threads
/// never shows in the results.
struct Draft {
  struct Solution {
    Solution(const Outlet* to, Count change, Rank highest) : outlet(to), count(change), rank(highest) {}

    const Outlet* outlet;
    Count count;
    Rank rank;
  };
  struct Charge {
    Partition* partition;
    Mask mask;
    std::uint32_t rows;
  };

  Evaluator* evaluator = nullptr;
  std::vector<Activation> activations;
  std::vector<Solution> solutions;
  std::vector<Id> cells;
  std::vector<Charge> charges;
  /// The activations that needed to make a term or an index, or had too many solutions to keep.
  std::vector<Activation> postponed;
};

}  // namespace weir::engine
