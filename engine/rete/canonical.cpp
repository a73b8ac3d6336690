#include "engine/rete/canonical.hpp"

#include <numeric>
#include <tuple>

namespace weir::engine {

Canonical::Canonical(Branch written, std::vector<std::shared_ptr<Node>> atomNodes, const Store& store)
    : branch(std::move(written)), nodes(std::move(atomNodes)), store_(store) {
  for (Atom& atom : branch.body.atoms) atom.plan.reset();
  sortAtoms();
  renumber();
  describe();
}

void Canonical::sortAtoms() {
  std::vector<Atom>& atoms = branch.body.atoms;
  const auto keyOf = [&](std::size_t index) {
    const Atom& atom = atoms[index];
    if (nodes[index]) return std::tuple(atom.kind, nodes[index]->serial, Mask{0});
    Mask variables = 0;
    for (unsigned i = 0; i < atom.terms.size(); ++i) variables |= atom.terms[i].isVariable() ? bitOf(i) : 0;
    const Operand predicate = atom.terms[kPredicate];
    const bool hasOpenClass = predicate == Operand::constant(id::kType) && atom.terms[kObject].isVariable();
    const std::uint64_t place = hasOpenClass ? UINT64_MAX - 1 : predicate.term();
    return std::tuple(Atom::Kind::Stored, predicate.isVariable() ? UINT64_MAX : place, variables);
  };
  Columns order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(keyOf(index), index); });
  if (std::ranges::is_sorted(order)) return;
  std::vector<Atom> sortedAtoms;
  std::vector<std::shared_ptr<Node>> sortedNodes;
  sortedAtoms.reserve(order.size());
  sortedNodes.reserve(order.size());
  for (const std::size_t index : order) {
    sortedAtoms.push_back(std::move(atoms[index]));
    sortedNodes.push_back(std::move(nodes[index]));
  }
  atoms = std::move(sortedAtoms);
  nodes = std::move(sortedNodes);
}

void Canonical::renumber() {
  Body& body = branch.body;
  Operands renumbered(body.variables);
  std::vector<std::string> names;
  names.reserve(body.variables);
  const auto replacement = [&](std::uint32_t number) {
    if (!renumbered[number].isVariable()) {
      renumbered[number] = Operand::variable(static_cast<std::uint32_t>(names.size()));
      names.push_back(std::move(branch.names[number]));
    }
    return renumbered[number];
  };
  branch.substitute(replacement);
  body.variables = static_cast<std::uint32_t>(names.size());
  branch.names = std::move(names);
}

bool Canonical::isFixed(const Atom& atom, std::size_t position) const {
  if (atom.kind == Atom::Kind::Memory || atom.kind == Atom::Kind::Absent) return false;
  return position == kPredicate || (position == kGraph && store_.spaceOf(atom.terms[kGraph].term()) != Space::Named);
}

void Canonical::describe(const Expr& expr) {
  appendNumber(shape, static_cast<std::uint64_t>(expr.op));
  if (expr.isConstant()) return constants.push_back(expr.value);
  appendNumber(shape, expr.value);
  appendNumber(shape, reinterpret_cast<std::uintptr_t>(expr.function.get()));
  appendNumber(shape, expr.arguments.size());
  for (const Expr& argument : expr.arguments) describe(argument);
}

void Canonical::describe() {
  constexpr std::size_t kUsualLength = 96;
  const Body& body = branch.body;
  shape.reserve(kUsualLength);
  appendNumber(shape, body.atoms.size());
  for (std::size_t index = 0; index < body.atoms.size(); ++index) {
    const Atom& atom = body.atoms[index];
    appendNumber(shape, static_cast<std::uint64_t>(atom.kind));
    appendNumber(shape, nodes[index] ? nodes[index]->serial : 0);
    for (std::size_t i = 0; i < atom.terms.size(); ++i) {
      const bool isInShape = atom.terms[i].isVariable() || isFixed(atom, i);
      appendNumber(shape, isInShape ? std::uint64_t{atom.terms[i].bits()} + 1 : 0);
      if (!isInShape) constants.push_back(atom.terms[i].term());
    }
  }
  appendNumber(shape, body.filters.size());
  for (const Expr& filter : body.filters) describe(filter);
  appendNumber(shape, body.bounds.size());
  for (const Expr& bound : body.bounds) describe(bound);
  for (const Assignment& assignment : body.assignments) {
    appendNumber(shape, assignment.variable);
    describe(assignment.expr);
  }
}

void Canonical::lift(const std::vector<bool>& isLifted, std::shared_ptr<Node> family) {
  Body& body = branch.body;
  Atom members{Atom::Kind::Memory};
  std::size_t next = 0;
  const auto lifted = [&](Operand constant) {
    return isLifted[next++] ? members.terms.emplace_back(Operand::variable(body.variables++)) : constant;
  };
  const auto inExpr = [&](Expr& leaf) {
    if (leaf.isConstant()) leaf = lifted(Operand::constant(leaf.value)).expr();
  };
  for (Atom& atom : body.atoms) {
    for (std::size_t i = 0; i < atom.terms.size(); ++i) {
      if (!atom.terms[i].isVariable() && !isFixed(atom, i)) atom.terms[i] = lifted(atom.terms[i]);
    }
  }
  for (Expr& filter : body.filters) filter.forEachLeaf(inExpr);
  for (Expr& bound : body.bounds) bound.forEachLeaf(inExpr);
  for (Assignment& assignment : body.assignments) assignment.expr.forEachLeaf(inExpr);
  branch.names.resize(body.variables);
  body.atoms.insert(body.atoms.begin(), std::move(members));
  nodes.insert(nodes.begin(), std::move(family));
}

}  // namespace weir::engine
