// The rules that shapes compile to are "per graph". Such a rule is evaluated on the default graph by itself, and on
// each named graph together with the default graph. It concludes in the named graph, if that has given it a premise.
//
// - `GRAPH <urn:weir:work:own> {...}` matches only the graph that is being evaluated, without the default graph.
// - `<urn:weir:work:own>()` is that graph's name, and is unbound for the default graph.
// - A subquery that follows other patterns is evaluated with their variables pre-bound
//   (https://www.w3.org/TR/shacl/#pre-binding).
//
// No memory may pair each named graph with what the default graph has by itself, or an event would cost as much as the
// background. So joins start from the patterns before them, and EXISTS keeps the default graph's witnesses once.
#include <boost/scope_exit.hpp>

#include "engine/plan/translator.hpp"

namespace weir::engine {
namespace {

/// The solutions in which a name is bound, or those in which it is not.
Relation whereBound(Relation relation, Name name, bool isBound) {
  std::erase_if(relation, [&](Block& block) {
    const Column column = block[name];
    if (!column.isLoose) return column.isStrict() != isBound;
    const Expr test = Expr::of(Op::Bound, column.operand.expr());
    block.body.filters.push_back(isBound ? test : Expr::of(Op::Not, test));
    block.scope[name].isLoose = !isBound;
    return false;
  });
  return relation;
}

}  // namespace

Relation Translator::inNamedGraphs(Name graph) {
  world_ = graph;
  return whereBound(select(rule_.query, {{}, graph, true}, true).relation, graph, true);
}

Block Translator::existingInOverlay(Block left, const Names& keys, const Relation& found, bool isPresent) {
  const PlanPtr shared = algebra_.memory(operation::Set{}, whereBound(found, world_, false), keys);
  Names ownKeys = keys;
  ownKeys.insert(ownKeys.begin(), world_);
  const PlanPtr own = algebra_.memory(operation::Set{}, whereBound(found, world_, true), ownKeys);
  if (shared->sources[0].empty()) return semiJoin(std::move(left), ownKeys, own, isPresent);
  Block decidedByOwn = semiJoin(semiJoin(left, keys, shared, false), ownKeys, own, isPresent);
  if (!isPresent) return decidedByOwn;
  return algebra_.single({semiJoin(std::move(left), keys, shared, true), std::move(decidedByOwn)}, {});
}

Block Translator::preBoundOnly(const std::function<bool(Name)>& isKept) const {
  const Block& all = preBound_->block;
  Names variables;
  bool keepsAll = true;
  for (const auto& [name, column] : all.scope) {
    if (!column.operand.isVariable()) continue;
    if (name == world_ || isKept(name)) {
      variables.push_back(name);
    } else {
      keepsAll = false;
    }
  }
  if (keepsAll) return all;
  Relation kept{Algebra::read(algebra_.memory(operation::Set{}, {all}, variables), variables, {all})};
  addPreBoundConstants(kept);
  return kept[0];
}

void Translator::addPreBoundConstants(Relation& relation) const {
  if (preBound_ == nullptr) return;
  for (const auto& [name, column] : preBound_->block.scope) {
    if (column.operand.isVariable()) continue;
    for (Block& block : relation) block.scope[name] = column;
  }
}

Names Translator::withPreBound(Names names) const {
  if (preBound_ == nullptr) return names;
  for (const auto& [name, column] : preBound_->block.scope) {
    if (column.operand.isVariable() && !contains(names, name)) names.push_back(name);
  }
  return names;
}

Relation Translator::preBoundSubquery(const Relation& left, const ast::Select& query, Context context) {
  Seed seed;
  if (preBound_ != nullptr) {
    ast::Variables projected;
    ast::addProjected(query, projected);
    seed.block = preBoundOnly([&](Name name) { return projected.contains(algebra_.text(name)); });
  } else {
    Names names = Algebra::namesOf(left);
    std::erase_if(names, [&](Name name) { return algebra_.isHidden(name) && name != world_; });
    Relation visible = left;
    Algebra::keepOnly(visible, names);
    seed.block = algebra_.single(std::move(visible), names);
  }
  const Seed* outer = std::exchange(preBound_, &seed);
  BOOST_SCOPE_EXIT_ALL(&) { preBound_ = outer; };
  context.seed = &seed;
  return select(query, context, false).relation;
}

}  // namespace weir::engine
