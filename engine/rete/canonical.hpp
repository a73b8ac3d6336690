#pragma once

#include <string>
#include <vector>

#include "engine/rete/node.hpp"
#include "engine/store/store.hpp"

namespace weir::engine {

inline void appendNumber(std::string& key, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) key += static_cast<char>(number | 0x80U);
  key += static_cast<char>(number);
}

/// A branch with its atoms in a standard order and its variables numbered as they appear, so that joins which differ
/// only in how they were written come out the same. Patterns with a variable class or predicate come after the others.
class Canonical {
 public:
  /// `nodes` has an entry for each atom.
  Canonical(Branch branch, std::vector<std::shared_ptr<Node>> nodes, const Store& store);

  /// Turns the chosen constants into variables, which a new first atom binds from the table of `family`.
  void lift(const std::vector<bool>& isLifted, std::shared_ptr<Node> family);

  Branch branch;
  std::vector<std::shared_ptr<Node>> nodes;
  std::string shape;  ///< everything but `constants`
  Tuple constants;    ///< those that could be variables: all but predicates and the engine's own graphs

 private:
  void sortAtoms();
  void renumber();
  void describe();
  void describe(const Expr& expr);
  bool isFixed(const Atom& atom, std::size_t position) const;

  const Store& store_;
};

}  // namespace weir::engine
