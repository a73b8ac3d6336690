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
    const Order found = sortOrder(terms[(descending ? b : a)[column]], terms[(descending ? a : b)[column]], terms);
    if (found != Order::Equal) return found;
  }
  return Order::Equal;
}

/// An order of rows that depends on their terms alone, and not on the ids that those happen to have.
inline bool precedesByTerms(const Id* a, const Id* b, std::size_t width, const Dictionary& terms) {
  const auto [left, right] = std::mismatch(a, a + width, b);
  return left != a + width && termOrder(terms[*left], terms[*right], terms) == Order::Less;
}

}  // namespace weir::engine
