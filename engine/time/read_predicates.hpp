#pragma once

#include <bitset>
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
  [[gnu::always_inline]] bool has(Id predicate) const {
    return isAll_ || (predicate < kEarly ? early_[predicate] : predicates_.contains(predicate));
  }
  void mark(Marks& marks) const { marks.addAll(predicates_); }
  bool operator==(const ReadPredicates&) const = default;

 private:
  void add(const Branches& plan, const std::function<bool(const Atom&)>& isInGraph);

  /// Rules are mostly loaded before the data, so their terms have low ids.
  static constexpr Id kEarly = 512;

  bool isAll_ = false;
  std::bitset<kEarly> early_;
  boost::container::flat_set<Id> predicates_;
};

}  // namespace weir::engine
