#pragma once

#include <boost/container/flat_set.hpp>

#include "engine/plan/plan.hpp"

namespace weir::engine {

/// The predicates that rules read in a window, or in the event that patterns are shown. An event's other triples need
/// not be copied there.
class ReadPredicates {
 public:
  static ReadPredicates all() {
    ReadPredicates every;
    every.isAll_ = true;
    return every;
  }

  /// Adds those that a plan could read in one of the engine's own graphs.
  void add(const Branches& plan, Id graph);
  bool has(Id predicate) const { return isAll_ || predicates_.contains(predicate); }
  void mark(Marks& marks) const { marks.addAll(predicates_); }
  bool operator==(const ReadPredicates&) const = default;

 private:
  bool isAll_ = false;
  boost::container::flat_set<Id> predicates_;
};

}  // namespace weir::engine
