#include "engine/plan/passes/keep_extremes.hpp"

#include <cmath>

namespace weir::engine {
namespace {

Value orderClassOf(std::span<const Value> arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
  const Value& value = arguments[0];
  const auto number = [](Type type) { return Value::integer(static_cast<std::int64_t>(type)); };
  if (value.isExact()) return number(Type::Decimal);
  const bool isOrdered =
      value.isNumeric() ? !std::isnan(value.real) : value.type == Type::DateTime || value.type == Type::String;
  return isOrdered ? number(value.type) : value;
}

/// The side of an order comparison that has only `inner` variables, while the other has only `outer` ones.
std::optional<std::size_t> innerSideOf(const Expr& filter, const VariableSet& inner, const VariableSet& outer) {
  if (filter.op < Op::Less || filter.op > Op::GreaterOrEqual) return {};
  for (const std::size_t side : {0, 1}) {
    if (inner.covers(VariableSet(filter.arguments[side])) && outer.covers(VariableSet(filter.arguments[1 - side])))
      return side;
  }
  return {};
}

/// OPTIONAL repeats its outer patterns among those of its witnesses. If the branch has one comparison of a given value
/// with another, this puts the patterns that are linked to the other only through what is given into a set, which comes
/// first.
void gatherOuterAtoms(Branch& branch) {
  Body& body = branch.body;
  if (body.filters.size() != 1 || !body.assignments.empty() || body.atoms.size() > kMostAtomsToRelate ||
      !std::ranges::all_of(body.atoms, &Atom::readsStore))
    return;
  const VariableSet given(branch.output);
  VariableSet inner = VariableSet(body.filters[0]).without(given);
  for (std::size_t before = 0; std::exchange(before, inner.numbers().size()) != inner.numbers().size();) {
    for (const Atom& atom : body.atoms) {
      if (inner.meets(VariableSet(atom.terms))) inner.add(VariableSet(atom.terms).without(given).operands());
    }
  }
  Branch outer = emptyLike(branch);
  std::vector<Atom> rest;
  for (const Atom& atom : body.atoms) (inner.meets(VariableSet(atom.terms)) ? rest : outer.body.atoms).push_back(atom);
  if (rest.empty() || outer.body.atoms.empty() || !innerSideOf(body.filters[0], inner, given) ||
      !variablesBeside(outer.body, outer.body.atoms.size(), true).covers(given))
    return;
  outer.output = given.operands();
  rest.insert(rest.begin(), atomOn(operation::Set{}, std::move(outer)));
  body.atoms = std::move(rest);
}

/// The first atom of such a branch has the outer rows.
void keepExtremesIn(Branch& branch, Dictionary& terms) {
  const Body& body = branch.body;
  if (body.atoms.size() < 2 || body.atoms[0].kind != Atom::Kind::Memory || !body.assignments.empty()) return;
  if (body.atoms.size() == 2 && body.atoms[1].plan) return;
  const VariableSet outer(body.atoms[0].terms);
  const VariableSet inner = variablesBeside(body, 0, true);
  if (!outer.covers(VariableSet(branch.output)) || !inner.covers(variablesBeside(body, 0, false))) return;

  Branch source = emptyLike(branch);
  std::vector<Expr> outside;
  std::vector<Expr> between;
  for (const Expr& filter : body.filters) {
    const VariableSet used(filter);
    (inner.covers(used) ? source.body.filters : outer.covers(used) ? outside : between).push_back(filter);
  }
  const std::optional<std::size_t> side = between.size() == 1 ? innerSideOf(between[0], inner, outer) : std::nullopt;
  if (!side) return;

  Expr& comparison = outside.emplace_back(std::move(between[0]));
  Expr& compared = comparison.arguments[*side];
  const bool isOwnVariable = compared.isVariable() && !outer.has(compared.value);
  const Operand extreme = isOwnVariable ? Operand::variable(compared.value) : addVariable(source);
  if (!isOwnVariable) source.body.assignments.push_back({extreme.number(), std::exchange(compared, extreme.expr())});
  const Operand orderClass = addVariable(source);
  static const auto kOrderClassOf = std::make_shared<const Function>(orderClassOf);
  source.body.assignments.push_back(
      {orderClass.number(),
       {Op::Call, 0, {Expr::constant(terms.iri("urn:weir:orderClass")), extreme.expr()}, kOrderClassOf}});
  source.body.atoms.assign(body.atoms.begin() + 1, body.atoms.end());
  source.output = outer.common(inner).operands();
  source.output.insert(source.output.end(), {orderClass, extreme});

  const std::size_t keys = source.output.size() - 1;
  const bool wantsHighest = (comparison.op == Op::Greater || comparison.op == Op::GreaterOrEqual) == (*side == 0);
  branch.names = source.names;
  branch.body = {source.body.variables, {body.atoms[0]}, std::move(outside)};
  branch.body.atoms.push_back(atomOn(operation::Group{keys, {{wantsHighest ? Op::Max : Op::Min}}}, std::move(source)));
}

}  // namespace

void keepExtremes(Branches& branches, const PassContext& context) {
  // A maintained rule may read a set recursively, which a group cannot take part in.
  if (context.matchesEvents || context.isMaintained) return;
  for (const Branch& branch : branches) {
    for (const Atom& atom : branch.body.atoms) {
      if (!atom.plan || atom.plan->as<operation::Set>() == nullptr) continue;
      for (Branch& witnesses : atom.plan->sources[0]) {
        gatherOuterAtoms(witnesses);
        keepExtremesIn(witnesses, context.terms);
      }
    }
  }
}

}  // namespace weir::engine
