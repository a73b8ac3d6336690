#include "engine/plan/passes/split_alternatives.hpp"

namespace weir::engine {
namespace {

void addOperandsOf(Op op, const Expr& expr, std::vector<Expr>& out) {
  if (expr.op != op) return out.emplace_back(expr).outcomes.reset();
  for (const Expr& operand : expr.arguments) addOperandsOf(op, operand, out);
}

std::vector<Expr> alternativesOf(const Expr& filter) {
  std::vector<Expr> found;
  if (filter.op == Op::Or) addOperandsOf(Op::Or, filter, found);
  for (std::size_t i = 1; filter.op == Op::In && i < filter.arguments.size(); ++i)
    found.push_back(Expr::of(Op::Equal, filter.arguments[0], filter.arguments[i]));
  return found;
}

/// Whether one of its conjuncts is a comparison that an index can serve, between things that no pattern links.
bool joinsByIndex(const Expr& alternative, const Body& body) {
  std::vector<Expr> conjuncts;
  addOperandsOf(Op::And, alternative, conjuncts);
  return std::ranges::any_of(conjuncts, [&](const Expr& conjunct) {
    if (!ast::isComparison(conjunct.op) || conjunct.op == Op::NotEqual) return false;
    const std::optional<Expr> whole = writtenOut(conjunct, body);
    return whole && !VariableSet(*whole).isEmpty() && !areOfOneThing(VariableSet(*whole), body);
  });
}

/// Adds the branch's cases to `out`, or returns false if it has no filter that is worth splitting.
bool addCasesOf(const Branch& branch, Branches& out) {
  constexpr std::size_t kMostAlternatives = 8;
  for (const Expr& filter : branch.body.filters) {
    if (filter.arguments.size() > kMostAlternatives + 1) continue;
    const std::vector<Expr> alternatives = alternativesOf(filter);
    const auto joins = [&](const Expr& alternative) { return joinsByIndex(alternative, branch.body); };
    if (alternatives.empty() || alternatives.size() > kMostAlternatives || !std::ranges::all_of(alternatives, joins))
      continue;
    // The filter itself stays, and comes first, since the warning about a filter that never has a value hangs on it.
    Branch rest = branch;
    for (const Expr& alternative : alternatives) {
      addOperandsOf(Op::And, alternative, out.emplace_back(rest).body.filters);
      rest.body.filters.push_back(Expr::of(Op::Not, Expr::of(Op::Coalesce, alternative, Expr::constant(id::kFalse))));
    }
    return true;
  }
  return false;
}

}  // namespace

void splitAlternatives(Branches& branches, const PassContext& context) {
  const auto hasAlternatives = [](const Branch& branch) {
    return std::ranges::any_of(branch.body.filters,
                               [](const Expr& filter) { return filter.op == Op::Or || filter.op == Op::In; });
  };
  if (context.matchesEvents || std::ranges::none_of(branches, hasAlternatives)) return;
  Branches cases;
  for (Branch& branch : branches) {
    if (branch.body.atoms.size() > kMostAtomsToRelate || !addCasesOf(branch, cases)) cases.push_back(std::move(branch));
  }
  branches = std::move(cases);
}

}  // namespace weir::engine
