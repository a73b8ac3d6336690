#include "engine/plan/translator.hpp"

// https://www.w3.org/TR/sparql11-query/#PropertyPathPatterns
namespace weir::engine {
namespace {

using PathKind = ast::Path::Kind;
using End = Translator::End;

bool isBound(const Relation& relation, End end) { return end.isConstant() || Algebra::isStrict(relation, end.name); }

bool allowsNoStep(const ast::Path& path) {
  if (path.kind == PathKind::ZeroOrOne || path.kind == PathKind::ZeroOrMore) return true;
  if (path.kind == PathKind::Link || path.kind == PathKind::Negated || path.kind == PathKind::Sequence) return false;
  return std::any_of(path.parts.begin(), path.parts.end(), allowsNoStep);
}

/// Whether the block itself shows that `name` is a subject or an object in the active graph.
bool isNode(const Block& block, Name name, const Translator::Context& context) {
  const auto isActive = [&](Operand graph) {
    if (context.graph != Algebra::kNoName) return graph == block[context.graph].operand;
    return !graph.isVariable() && contains(context.graphs, graph.term());
  };
  return std::any_of(block.body.atoms.begin(), block.body.atoms.end(), [&](const Atom& atom) {
    return atom.readsStore() && isActive(atom.terms[kGraph]) &&
           (atom.terms[kSubject] == block[name].operand || atom.terms[kObject] == block[name].operand);
  });
}

void alias(Relation& relation, Name name, Name original) {
  for (Block& block : relation) {
    const Column column = block[original];
    block.scope[name] = column;
  }
}

}  // namespace

Relation Translator::path(Relation left, const ast::Path& steps, End from, End to, const Context& context) {
  switch (steps.kind) {
    case PathKind::Link:
      return algebra_.join(std::move(left), triple(from, {Algebra::kNoName, terms_.iri(steps.iri)}, to, context));
    case PathKind::Inverse: return path(std::move(left), steps.parts[0], to, from, context);
    case PathKind::Sequence: return sequence(std::move(left), steps, from, to, context);
    case PathKind::Negated: return algebra_.join(std::move(left), negatedSet(steps, from, to, context));
    case PathKind::Alternative: {
      if (left.size() > 1) left = {algebra_.single(std::move(left), {})};
      Relation all;
      for (const ast::Path& part : steps.parts)
        all = Algebra::unite(std::move(all), path(left, part, from, to, context));
      return all;
    }
    default: return repetition(std::move(left), steps, from, to, context);
  }
}

Relation Translator::sequence(Relation left, const ast::Path& steps, End from, End to, const Context& context) {
  const std::size_t count = steps.parts.size();
  std::vector<End> stops{from};
  for (std::size_t i = 1; i < count; ++i) stops.push_back({algebra_.hidden()});
  stops.push_back(to);
  const bool goesBack = !isBound(left, from) && isBound(left, to);
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t i = goesBack ? count - 1 - done : done;
    left = path(std::move(left), steps.parts[i], stops[i], stops[i + 1], context);
    if (done > 0) Algebra::forget(left, stops[goesBack ? i + 1 : i].name);
  }
  return left;
}

Relation Translator::negatedSet(const ast::Path& steps, End from, End to, const Context& context) {
  Relation all;
  for (const bool isInverse : {false, true}) {
    std::vector<Id> excluded;
    for (const ast::Path& part : steps.parts) {
      if ((part.kind == PathKind::Inverse) == isInverse)
        excluded.push_back(terms_.iri((isInverse ? part.parts[0] : part).iri));
    }
    if (excluded.empty() && (isInverse || !steps.parts.empty())) continue;
    const Name predicate = algebra_.hidden();
    Relation links = triple(isInverse ? to : from, {predicate}, isInverse ? from : to, context);
    for (Block& block : links) {
      Expr among = Expr::of(Op::In, block[predicate].operand.expr());
      for (const Id iri : excluded) among.arguments.push_back(Expr::constant(iri));
      block.body.filters.push_back(Expr::of(Op::Not, std::move(among)));
      block.scope.erase(predicate);
    }
    all = Algebra::unite(std::move(all), std::move(links));
  }
  return all;
}

Relation Translator::nodes(Name node, const Context& context) {
  const End other{algebra_.hidden()};
  const End predicate{algebra_.hidden()};
  const Relation ends = inGraph(
      Algebra::unite(triple({node}, predicate, other, context), triple(other, predicate, {node}, context)), context);
  const Names names = withGraph({node}, context);
  return {Algebra::read(algebra_.memory(operation::Set{}, ends, names), names, {})};
}

Relation Translator::settle(Relation relation, Name name, End at) {
  if (!at.isConstant()) return algebra_.rename(std::move(relation), name, at.name);
  std::erase_if(relation, [&](Block& block) { return !block.unify(block[name].operand, Operand::constant(at.term)); });
  Algebra::forget(relation, name);
  return relation;
}

Relation Translator::closure(Relation starts, Relation edges, Name start, Name reached, bool isReflexive,
                             const Context& context) {
  const Names columns{context.graph, start, reached};
  Plan plan{operation::Closure{isReflexive},
            columns.size(),
            {algebra_.project(inGraph(std::move(starts), context), {context.graph, start}),
             algebra_.project(inGraph(std::move(edges), context), columns)}};
  return {Algebra::read(std::make_shared<Plan>(std::move(plan)), columns, {})};
}

/// Only what the rest of the pattern can use is searched from: a constant end, or the values that `left` gives one.
Relation Translator::repetition(Relation left, const ast::Path& steps, End from, End to, const Context& context) {
  const bool goesBack = !from.isConstant() && (to.isConstant() || (!isBound(left, from) && isBound(left, to)));
  if (goesBack) std::swap(from, to);
  const Name start = algebra_.hidden();
  const Name reached = algebra_.hidden();
  const bool isReflexive = allowsNoStep(steps);
  const Relation edges =
      path(unitRelation(), steps.parts[0], {goesBack ? reached : start}, {goesBack ? start : reached}, context);

  Relation starts = unitRelation();
  if (from.isConstant()) {
    starts[0].assign(start, Expr::constant(from.term));
  } else if (isBound(left, from)) {
    starts = left;
    alias(starts, start, from.name);
    const auto showsNode = [&](const Block& block) { return isNode(block, start, context); };
    // A pre-bound variable stands for a term, which a path of no steps matches even if the graph lacks it.
    const bool needsCheck = isReflexive && !isPerGraph() && !std::all_of(starts.begin(), starts.end(), showsNode);
    Algebra::keepOnly(starts, withGraph({start}, context));
    if (needsCheck) starts = algebra_.join(std::move(starts), nodes(start, context));
  } else {
    starts = isReflexive ? nodes(start, context) : edges;
  }

  Relation pairs;
  if (steps.kind == PathKind::ZeroOrOne) {
    starts = inGraph(std::move(starts), context);
    pairs = algebra_.join(starts, edges);
    alias(starts, reached, start);
    const Names names = withGraph({start, reached}, context);
    pairs = {Algebra::read(algebra_.memory(operation::Set{}, Algebra::unite(pairs, starts), names), names, {})};
  } else {
    pairs = closure(std::move(starts), edges, start, reached, isReflexive, context);
  }
  return algebra_.join(std::move(left), settle(settle(std::move(pairs), start, from), reached, to));
}

}  // namespace weir::engine
