#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/expr/expression.hpp"
#include "engine/rdf/archive.hpp"

namespace weir::engine {

struct Aggregate {
  Op op = Op::Count;
  bool distinct = false;
  std::string parameter;  ///< the separator of GROUP_CONCAT, or the fraction of a percentile

  /// Whether its state has the values themselves, and not only their count and sum.
  bool keepsValues() const { return distinct || (op != Op::Count && op != Op::Sum && op != Op::Avg); }
};

/// The state of one aggregate in one group (https://www.w3.org/TR/sparql11-query/#aggregateAlgebra).
/// Invariant: the result depends on the values that are in it now, never on the order in which they came and went.
class Accumulator {
 public:
  static std::unique_ptr<Accumulator> make(const Aggregate& aggregate, const Dictionary& terms);
  virtual ~Accumulator() = default;

  /// A negative count takes back values that were added. An error is the unbound term.
  virtual void add(Id term, std::int64_t count) = 0;
  /// Takes all values out, or returns false if it is better replaced by a new one.
  virtual bool tryClear() { return false; }
  /// None if it would be longer than `longest`, which sets `isTooLong`.
  struct Room {
    Scratch& scratch;
    std::size_t longest;
    bool isTooLong = false;
  };
  virtual Value result(Room& room) const = 0;
  virtual void mark(Marks& /*marks*/) const {}
  virtual void transfer(Archive& archive) = 0;
};

}  // namespace weir::engine
