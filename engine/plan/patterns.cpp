#include <fmt/core.h>

#include "engine/plan/translator.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

using Kind = ast::Pattern::Kind;

/// Whether every solution matches a triple of the active graph, which then exists.
bool needsTriple(const ast::Pattern& pattern) {
  const auto isPlain = [](const ast::Triple& triple) { return !triple.path; };
  switch (pattern.kind) {
    case Kind::Triples: return std::any_of(pattern.triples.begin(), pattern.triples.end(), isPlain);
    case Kind::Group: return std::any_of(pattern.parts.begin(), pattern.parts.end(), needsTriple);
    case Kind::Union: return std::all_of(pattern.parts.begin(), pattern.parts.end(), needsTriple);
    default: return false;
  }
}

std::vector<Id> internAll(const std::vector<ast::Term>& written, Dictionary& terms) {
  std::vector<Id> ids;
  for (const ast::Term& term : written) {
    const Id id = internTerm(term, terms);
    if (!contains(ids, id)) ids.push_back(id);
  }
  return ids;
}

}  // namespace

Translator::Translator(const ast::Rule& rule, const Surroundings& surroundings)
    : rule_(rule), surroundings_(surroundings), terms_(surroundings.terms) {
  if (rule.dataset.isRestricted()) namedGraphs_ = internAll(rule.dataset.named, terms_);
  for (const ast::Window& window : rule.dataset.windows) {
    if (window.key.isNone() || window.isSession()) continue;
    windowByKey_ = &window;
    partName = algebra_.hidden("part", 0);
  }
}

Translator::Context Translator::outermost() const {
  Context context{internAll(rule_.dataset.defaults, terms_)};
  if (!rule_.dataset.isRestricted()) {
    context.graphs.push_back(rule_.with.isNone() ? id::kDefaultGraph : internTerm(rule_.with, terms_));
  }
  for (std::size_t i = 0; i < rule_.dataset.windows.size(); ++i) {
    if (rule_.dataset.windows[i].access == ast::Window::Access::Merged)
      context.graphs.push_back(surroundings_.windows[i]);
  }
  context.graph = partName;
  context.onlyParts = partName != Algebra::kNoName;
  return context;
}

Translator::End Translator::end(const ast::Term& term) {
  if (term.isVariable()) return {algebra_.name(term.text)};
  return term.isBlank() ? End{algebra_.name("_:" + term.text)} : End{Algebra::kNoName, internTerm(term, terms_)};
}

PlanPtr Translator::keyed(PlanPtr plan, std::string_view kind, std::uint64_t offset, const Names& columns) {
  const std::string construct = fmt::format("{}@{}", kind, offset);
  plan->key = {construct + std::string(constructs_[construct]++, '\''), algebra_.storedNames(columns)};
  stateKeys.push_back(plan->key);
  return plan;
}

Relation Translator::start(const Context& context) {
  return context.seed == nullptr ? unitRelation() : Relation{context.seed->block};
}

Relation Translator::group(const ast::Pattern& pattern, const Context& context) {
  Conditions conditions;
  Relation relation = elements(start(context), pattern, context, conditions);
  return filter(std::move(relation), conditions, context);
}

Relation Translator::elements(Relation left, const ast::Pattern& pattern, const Context& context,
                              Conditions& conditions) {
  const bool bindsGraphs = context.graphVariable != Algebra::kNoName || !context.outerGraphVariables.empty();
  for (const ast::Pattern& part : pattern.parts) {
    surroundings_.poll();
    if (part.kind == Kind::Filter) {
      addConjuncts(*part.expression, conditions);
      continue;
    }
    if (bindsGraphs && (part.kind == Kind::Bind || part.kind == Kind::Optional))
      left = bindGraphVariables(std::move(left), mentioned(part), context);
    left = element(std::move(left), part, narrowed(context, part));
  }
  if (!bindsGraphs) return left;
  for (const ast::Expression* condition : conditions)
    left = bindGraphVariables(std::move(left), mentioned(*condition), context);
  return left;
}

Relation Translator::bindGraphVariables(Relation relation, const Names& used, const Context& context) {
  if (context.graphVariable != Algebra::kNoName && contains(used, context.graphVariable)) {
    relation = inGraph(std::move(relation), context);
    const Name copy = algebra_.hidden();
    for (Block& block : relation) block.assign(copy, block[context.graph].operand.expr());
    relation = algebra_.rename(std::move(relation), copy, context.graphVariable);
  }
  // The variable of an outer GRAPH takes every graph here, and the join with that GRAPH keeps the right one.
  for (const Name outer : context.outerGraphVariables) {
    if (contains(used, outer) && !Algebra::isStrict(relation, outer))
      relation = algebra_.join(std::move(relation), existingGraphs({outer}));
  }
  return relation;
}

Translator::Context Translator::within(const Context& outer, std::vector<Id> graphs, Name graph) {
  Context inner{std::move(graphs), graph, false, outer.seed, Algebra::kNoName, outer.outerGraphVariables};
  if (outer.graphVariable != Algebra::kNoName) inner.outerGraphVariables.push_back(outer.graphVariable);
  return inner;
}

Relation Translator::element(Relation left, const ast::Pattern& pattern, const Context& context) {
  Relation right;
  // A subquery is the one element of its braces.
  const bool isBraced = pattern.kind == Kind::Group && pattern.parts.size() == 1;
  if (const ast::Pattern& inner = isBraced ? pattern.parts[0] : pattern; isPerGraph() && inner.query) {
    right = preBoundSubquery(left, *inner.query, context);
    return algebra_.join(std::move(left), std::move(right));
  }
  switch (pattern.kind) {
    case Kind::Triples: return triples(std::move(left), pattern.triples, context);
    case Kind::Optional: return optional(std::move(left), pattern.parts[0], context);
    case Kind::Minus: return minus(std::move(left), pattern.parts[0], context);
    case Kind::Service: return service(std::move(left), pattern);
    case Kind::Bind: return bind(std::move(left), pattern, context);
    case Kind::Union:
      for (const ast::Pattern& part : pattern.parts) right = Algebra::unite(std::move(right), group(part, context));
      break;
    case Kind::Subquery: {
      Context inside = context;
      inside.seed = nullptr;
      right = select(*pattern.query, inside, false).relation;
      break;
    }
    case Kind::Graph: right = graph(pattern, context); break;
    case Kind::Window: right = window(pattern, context); break;
    case Kind::Values: right = values(*pattern.table); break;
    case Kind::Events: right = events(pattern); break;
    default: right = group(pattern, context);
  }
  return algebra_.join(std::move(left), std::move(right));
}

void Translator::addQuad(Block& block, const std::array<End, 4>& ends, Atom::Kind kind) {
  Atom atom{kind};
  for (const End& at : ends)
    atom.terms.push_back(at.isConstant() ? Operand::constant(at.term) : block.declare(at.name));
  block.body.atoms.push_back(std::move(atom));
}

Relation Translator::triple(End subject, End predicate, End object, const Context& context) {
  Relation relation;
  const auto add = [&](End graph, Atom::Kind kind) {
    addQuad(relation.emplace_back(), {subject, predicate, object, graph}, kind);
  };
  if (context.graph != Algebra::kNoName) {
    assert(!context.onlyParts);
    add({context.graph}, context.overlays ? Atom::Kind::Own : kindIn(context));
    if (context.overlays) add({Algebra::kNoName, id::kDefaultGraph}, Atom::Kind::Stored);
    return relation;
  }
  for (const Id graph : context.graphs) add({Algebra::kNoName, graph}, Atom::Kind::Stored);
  if (relation.size() <= 1) return relation;
  const Names names = Algebra::namesOf(relation);
  return {Algebra::read(algebra_.memory(operation::Set{}, relation, names), names, relation)};
}

Relation Translator::triples(Relation left, const std::vector<ast::Triple>& patterns, const Context& context) {
  const bool isOneGraph = context.graph != Algebra::kNoName ? !context.overlays : context.graphs.size() == 1;
  Relation plain = isInOverlay(context) ? std::exchange(left, unitRelation()) : unitRelation();
  if (isOneGraph) plain[0].body.atoms.reserve(patterns.size());
  for (const ast::Triple& pattern : patterns) {
    if (pattern.path || hasOpenTripleTerm(pattern)) continue;
    const End subject = end(pattern.subject);
    const End predicate = end(pattern.predicate);
    const End object = end(pattern.object);
    if (isOneGraph) {
      const End graph{context.graph, context.graph == Algebra::kNoName ? context.graphs[0] : id::kUnbound};
      addQuad(plain[0], {subject, predicate, object, graph}, kindIn(context));
    } else {
      plain = algebra_.join(std::move(plain), triple(subject, predicate, object, context));
    }
  }
  left = algebra_.join(std::move(left), std::move(plain));
  for (const ast::Triple& pattern : patterns) {
    if (hasOpenTripleTerm(pattern)) {
      left = withTripleTerms(std::move(left), pattern, context);
      continue;
    }
    if (!pattern.path) continue;
    const End subject = end(pattern.subject);
    left = path(std::move(left), *pattern.path, subject, end(pattern.object), context);
  }
  return left;
}

Relation Translator::existingGraphs(End graph) {
  if (!graph.isConstant() && graph.name == partName) return parts();
  if (!graph.isConstant() && graph.name == world_ && preBound_ != nullptr && preBound_->block.scope.contains(world_)) {
    Relation graphs{preBoundOnly([](Name /*name*/) { return false; })};
    Algebra::keepOnly(graphs, {world_});
    return graphs;
  }
  Relation quads = unitRelation();
  addQuad(quads[0], {End{algebra_.hidden()}, End{algebra_.hidden()}, End{algebra_.hidden()}, graph});
  const Names names = graph.isConstant() ? Names{} : Names{graph.name};
  return {Algebra::read(algebra_.memory(operation::Set{}, quads, names), names, quads)};
}

Relation Translator::inGraph(Relation relation, const Context& context) {
  if (context.graph == Algebra::kNoName) return relation;
  Relation placed;
  Relation anywhere;
  for (Block& block : relation) (block[context.graph].isStrict() ? placed : anywhere).push_back(std::move(block));
  if (anywhere.empty()) return placed;
  return Algebra::unite(std::move(placed), algebra_.join(std::move(anywhere), existingGraphs({context.graph})));
}

Relation Translator::graph(const ast::Pattern& pattern, const Context& context) {
  if (isPerGraph() && pattern.term.text == parser::iri::kOwnGraph) {
    Context own = context;
    own.overlays = false;
    return group(pattern.parts[0], own);
  }
  if (!rule_.dataset.has(ast::Window::Access::Graph)) return storedGraph(pattern, context);
  Relation streams = windowsBy(ast::Window::Access::Graph, pattern, context);
  if (!pattern.term.isVariable() && !streams.empty()) return streams;
  return Algebra::unite(std::move(streams), storedGraph(pattern, context));
}

Relation Translator::storedGraph(const ast::Pattern& pattern, const Context& context) {
  End name = end(pattern.term);
  if (const Operand given = preBound_ != nullptr ? preBound_->block[name.name].operand : Operand();
      !given.isVariable() && !given.isUnbound())
    name = {Algebra::kNoName, given.term()};
  if (name.isConstant()) {
    if (namedGraphs_ && name.term != id::kClock && name.term != id::kViolations && !contains(*namedGraphs_, name.term))
      return {};
    Relation inside = group(pattern.parts[0], within(context, {name.term}));
    // INSTANS keeps no list of graphs, so there a graph without quads is there too.
    return needsTriple(pattern.parts[0]) || surroundings_.instans
               ? inside
               : algebra_.join(std::move(inside), existingGraphs(name));
  }
  Context inner = within(context, {}, algebra_.hidden("graph", pattern.span.offset));
  if (surroundings_.instans) inner.graphVariable = name.name;
  Relation inside = inGraph(group(pattern.parts[0], inner), inner);
  if (namedGraphs_) {
    operation::Values allowed;
    for (const Id graph : *namedGraphs_) allowed.rows.push_back({graph});
    const auto plan = std::make_shared<Plan>(Plan{std::move(allowed), 1});
    inside = algebra_.join(std::move(inside), {Algebra::read(plan, {inner.graph}, {})});
  }
  return algebra_.rename(std::move(inside), inner.graph, name.name);
}

Relation Translator::values(const ast::Table& table) {
  operation::Values data;
  for (const std::vector<ast::Term>& row : table.rows) {
    Tuple& ids = data.rows.emplace_back();
    for (const ast::Term& term : row) ids.push_back(internTerm(term, terms_));
  }
  Names names;
  Relation like = unitRelation();
  for (const ast::Term& variable : table.variables) {
    const std::size_t column = names.size();
    names.push_back(end(variable).name);
    const auto isBound = [&](const Tuple& row) { return row[column] != id::kUnbound; };
    if (!data.rows.empty() && std::all_of(data.rows.begin(), data.rows.end(), isBound)) {
      like[0].assign(names.back(), Expr::constant(data.rows[0][column]));
    }
  }
  if (data.rows.size() <= 1) return data.rows.empty() ? Relation{} : like;
  return {Algebra::read(std::make_shared<Plan>(Plan{std::move(data), names.size()}), names, like)};
}

Relation Translator::service(Relation left, const ast::Pattern& pattern) {
  const parser::Span span = pattern.parts[0].span;
  operation::Service call{pattern.prologue,
                          surroundings_.source.text.substr(span.offset, span.length),
                          {},
                          {},
                          pattern.silent,
                          surroundings_.source.where(pattern.span.offset)};
  ast::Variables inScope;
  ast::addInScope(pattern.parts[0], inScope);
  const End endpoint = end(pattern.term);
  Names keys{algebra_.hidden("endpoint", pattern.span.offset)};
  Names received;
  for (const Name name : namesOf(inScope)) {
    const bool isSent = !left.empty() && Algebra::isStrict(left, name);
    (isSent ? keys : received).push_back(name);
    (isSent ? call.sent : call.received).push_back(algebra_.text(name));
  }
  for (Block& block : left) {
    block.assign(keys[0], endpoint.isConstant() ? Expr::constant(endpoint.term) : block[endpoint.name].operand.expr());
  }
  Block caller = algebra_.single(std::move(left), keys);
  Names columns = tagAll(caller, keys);
  const Names tags = columns;
  const Branches requests = algebra_.project({caller}, tags);
  columns.insert(columns.end(), received.begin(), received.end());
  const auto plan = std::make_shared<Plan>(Plan{std::move(call), columns.size(), {requests}});
  Relation joined =
      algebra_.join({std::move(caller)},
                    {Algebra::read(keyed(plan, "service", pattern.span.offset, columns), columns, unitRelation())});
  for (const Name name : tags) Algebra::forget(joined, name);
  Algebra::forget(joined, keys[0]);
  return joined;
}

}  // namespace weir::engine
