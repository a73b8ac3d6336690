#include "engine/plan/passes/index_computed_keys.hpp"

#include "engine/plan/passes/imply_bounds.hpp"

namespace weir::engine {
namespace {

/// A range predicate can undo the addition of a constant by itself.
bool needsKey(const Expr& side) {
  if (side.isLeaf() || VariableSet(side).isEmpty()) return false;
  if (side.op != Op::Add && side.op != Op::Subtract) return true;
  const auto isShift = [&](std::size_t i) {
    return side.arguments[i].isVariable() && VariableSet(side.arguments[1 - i]).isEmpty();
  };
  return !isShift(0) && !isShift(1);
}

/// Moves the atoms that bind the side's variables into a memory, and puts the key that this has in the side's place.
bool keepKey(Branch& branch, Expr& side, const TimeTerms& time) {
  std::optional<Branch> source = takeAtomsOf(branch, VariableSet(side), time);
  if (!source) return false;
  const Operand key = addVariable(branch);
  addVariable(*source);
  source->body.assignments = {{key.number(), std::exchange(side, key.expr())}};
  source->body.assignments[0].expr.outcomes = nullptr;
  source->output.push_back(key);
  branch.body.atoms.push_back(atomOn(operation::Bag{}, std::move(*source)));
  return true;
}

/// The two expressions that a comparison relates: its sides, or the operands of a difference or sum that it compares
/// with a constant, perhaps through ABS.
std::vector<Expr>& relatedIn(Expr& comparison) {
  for (const std::size_t i : {0, 1}) {
    Expr& side = comparison.arguments[i].op == Op::Abs ? comparison.arguments[i].arguments[0] : comparison.arguments[i];
    if ((side.op == Op::Subtract || side.op == Op::Add) && VariableSet(comparison.arguments[1 - i]).isEmpty())
      return side.arguments;
  }
  return comparison.arguments;
}

void indexKeysOf(Branch& branch, const Expr& filter, const PassContext& context) {
  Body& body = branch.body;
  const bool isSearchable = filter.op == Op::SameTerm || (ast::isComparison(filter.op) && filter.op != Op::NotEqual);
  const bool mayCompute = !body.assignments.empty() || !std::ranges::all_of(filter.arguments, &Expr::isLeaf);
  std::optional<Expr> bound = isSearchable && mayCompute ? writtenOut(filter, body) : std::nullopt;
  if (!bound) return;
  std::vector<Expr>& sides = relatedIn(*bound);
  const bool areOperands = &sides != &bound->arguments;
  const auto isComputed = [&](const Expr& side) { return areOperands ? !side.isLeaf() : needsKey(side); };
  const VariableSet first(sides[0]);
  const VariableSet second(sides[1]);
  if (first.isEmpty() || second.isEmpty() || first.meets(second) || std::ranges::none_of(sides, isComputed) ||
      areOfOneThing(VariableSet(*bound), body))
    return;
  bool hasKey = false;
  for (const std::size_t i : {0, 1}) {
    if (isComputed(sides[i]) && areOfOneThing(VariableSet(sides[i]), body) &&
        areOfStream(VariableSet(sides[1 - i]), body, context.time))
      hasKey = keepKey(branch, sides[i], context.time) || hasKey;
  }
  if (!hasKey) return;
  if (bound->op == Op::SameTerm) bound->op = Op::Equal;
  addImpliedBounds(*bound, context.terms, body.bounds);
  body.bounds.push_back(std::move(*bound));
}

}  // namespace

void indexComputedKeys(Branches& branches, const PassContext& context) {
  if (context.matchesEvents) return;
  for (Branch& branch : branches) {
    if (branch.body.atoms.size() > kMostAtomsToRelate || !canSplit(branch.body, context)) continue;
    for (const Expr& filter : branch.body.filters) indexKeysOf(branch, filter, context);
  }
}

}  // namespace weir::engine
