#pragma once

#include <span>

#include "engine/plan/plan.hpp"
#include "engine/rdf/comparison.hpp"

namespace weir::engine {

/// The order of two rows under ORDER BY.
inline Order compareRows(const Id* a, const Id* b, std::span<const operation::Ordering> order,
                         const Dictionary& terms) {
  for (const auto [column, descending] : order) {
    if (a[column] == b[column]) continue;
    const Order found = sortOrder(terms[(descending ? b : a)[column]], terms[(descending ? a : b)[column]]);
    if (found != Order::Equal) return found;
  }
  return Order::Equal;
}

}  // namespace weir::engine
