#pragma once

#include <boost/container/flat_set.hpp>

#include "engine/plan/plan.hpp"
#include "engine/store/store.hpp"

namespace weir::engine {

/// The predicates that rules read in some graphs: a window, the event that patterns are shown, or those of the input.
/// An event's other triples need not be put there.
class ReadPredicates {
 public:
  static ReadPredicates all() {
    ReadPredicates every;
    every.isAll_ = true;
    return every;
  }

  /// Adds those that a plan could read in one of the engine's own graphs.
  void add(const Branches& plan, Id graph);
  /// Adds those that a plan could read in any graph but those.
  void addOfInput(const Branches& plan, const Store& store);
  /// A variable stands for all.
  void add(Operand predicate);
  bool has(Id predicate) const {
    return isAll_ || ((filter_ & filterOf(predicate)) != 0 &&
                      std::binary_search(predicates_.begin(), predicates_.end(), predicate));
  }
  void mark(Marks& marks) const { marks.addAll(predicates_); }
  bool operator==(const ReadPredicates&) const = default;

 private:
  void add(const Branches& plan, const std::function<bool(const Atom&)>& isInGraph);
  static std::uint64_t filterOf(Id predicate) { return std::uint64_t{1} << (predicate % 64); }

  bool isAll_ = false;
  std::uint64_t filter_ = 0;  ///< of all the predicates
  boost::container::flat_set<Id> predicates_;
};

}  // namespace weir::engine
