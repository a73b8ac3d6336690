#include "engine/plan/passes/fold_equalities.hpp"

#include <algorithm>
#include <optional>

namespace weir::engine {
namespace {

/// The two sides of a filter that holds exactly if they are the same term, unless one of them is computed.
std::optional<std::pair<Operand, Operand>> sidesOf(const Expr& filter, const Body& body, const Dictionary& terms) {
  if (filter.op != Op::Equal && filter.op != Op::SameTerm) return {};
  std::array<Operand, 2> sides;
  bool goesByTerm = filter.op == Op::SameTerm;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Expr& side = filter.arguments[i];
    if (side.isConstant() && side.value != id::kUnbound && side.value != id::kClock) {
      sides[i] = Operand::constant(side.value);
      goesByTerm = goesByTerm || terms[side.value].type == Type::Iri;
    } else if (side.isVariable() && body.assignmentOf(side.value) == nullptr) {
      sides[i] = Operand::variable(side.value);
    } else {
      return {};
    }
  }
  if (!goesByTerm) return {};
  return sides[1].isVariable() ? std::pair(sides[0], sides[1]) : std::pair(sides[1], sides[0]);
}

bool isBoundByStore(Operand variable, const Body& body) {
  return std::any_of(body.atoms.begin(), body.atoms.end(), [&](const Atom& atom) {
    return atom.readsStore() && std::count(atom.terms.begin(), atom.terms.end(), variable) > 0;
  });
}

/// Returns false if the branch can have no solution.
bool foldInto(Branch& branch, const Dictionary& terms) {
  std::vector<Expr>& filters = branch.body.filters;
  for (auto filter = filters.begin(); filter != filters.end();) {
    const auto sides = sidesOf(*filter, branch.body, terms);
    if (!sides) {
      ++filter;
      continue;
    }
    const Operand kept = sides->first;
    const Operand replaced = sides->second;
    if (!replaced.isVariable() && kept != replaced) return false;
    if (replaced.isVariable()) {
      branch.substitute(
          [&](std::uint32_t number) { return number == replaced.number() ? kept : Operand::variable(number); });
    }
    // A memory joins the unbound term like any other, and sameTerm does not.
    if (kept.isVariable() && !isBoundByStore(kept, branch.body)) {
      *filter++ = Expr::of(Op::Bound, kept.expr());
    } else {
      filter = filters.erase(filter);
    }
  }
  return true;
}

}  // namespace

void foldEqualities(Branches& branches, const PassContext& context) {
  std::erase_if(branches, [&](Branch& branch) { return !foldInto(branch, context.terms); });
}

}  // namespace weir::engine
