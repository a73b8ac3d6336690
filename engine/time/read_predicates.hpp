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
  bool has(Id predicate) const {
    return isAll_ || ((filter_ & filterOf(predicate)) != 0 &&
                      std::binary_search(predicates_.begin(), predicates_.end(), predicate));
  }
  void mark(Marks& marks) const { marks.addAll(predicates_); }
  bool operator==(const ReadPredicates&) const = default;

 private:
  static std::uint64_t filterOf(Id predicate) { return std::uint64_t{1} << (predicate % 64); }

  bool isAll_ = false;
  std::uint64_t filter_ = 0;  ///< of all the predicates
  boost::container::flat_set<Id> predicates_;
};

}  // namespace weir::engine
