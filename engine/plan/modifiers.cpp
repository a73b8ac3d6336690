#include "engine/plan/translator.hpp"
#include "engine/rdf/triple_terms.hpp"

namespace weir::engine {
namespace {

void addAggregates(const ast::Expression& expression, std::vector<const ast::Expression*>& out) {
  if (ast::isAggregate(expression.op)) return out.push_back(&expression);
  for (const ast::Expression& argument : expression.arguments) addAggregates(argument, out);
}

std::vector<const ast::Expression*> aggregatesOf(const ast::Select& query) {
  std::vector<const ast::Expression*> found;
  for (const ast::Binding& binding : query.projection) {
    if (binding.expression) addAggregates(*binding.expression, found);
  }
  for (const ast::Expression& condition : query.having) addAggregates(condition, found);
  for (const ast::OrderCondition& condition : query.orderBy) addAggregates(condition.expression, found);
  return found;
}

void addMissing(Names& names, const Names& more) {
  std::copy_if(more.begin(), more.end(), std::back_inserter(names), [&](Name name) { return !contains(names, name); });
}

}  // namespace

std::size_t countEventPatterns(const ast::Select& query) {
  std::size_t count = 0;
  ast::forEachPattern(query, [&](const ast::Pattern& pattern) { count += pattern.events ? 1 : 0; });
  return count;
}

Relation Translator::argument(Relation relation, Name name, const ast::Expression& aggregate, const Context& context) {
  if (!aggregate.arguments.empty()) return extend(std::move(relation), name, aggregate.arguments[0], context);
  // COUNT(DISTINCT *) counts a text that spells out the whole solution. Ids would not do: the count of a pattern's
  // matches outlasts their terms.
  Names variables = aggregate.distinct ? Algebra::namesOf(relation) : Names{};
  std::erase_if(variables,
                [&](Name other) { return algebra_.isHidden(other) || algebra_.text(other).starts_with("_:"); });
  const auto spell = std::make_shared<const Function>([](std::span<const Value> row, Dictionary& terms,
                                                         Scratch& scratch) {
    std::string text;
    const auto add = [&](std::string_view part) { text.append(std::to_string(part.size())).append(" ").append(part); };
    for (const Value& value : row) {
      text += static_cast<char>('a' + static_cast<int>(value.type));
      add(spellingOf(value, terms));
      if (value.isLiteral()) add(terms[value.tag].text());
    }
    return Value::string(scratch.keep(text));
  });
  for (Block& block : relation) {
    Expr row{Op::Call, 0, {Expr::constant(terms_.iri("urn:weir:row"))}, spell};
    for (const Name variable : variables) row.arguments.push_back(block[variable].operand.expr());
    block.assign(name, aggregate.distinct ? row : Expr::constant(id::kTrue));
  }
  return relation;
}

Relation Translator::grouping(Relation relation, const ast::Select& query, const Context& context,
                              bool ignoresRemovals) {
  relation = inGraph(std::move(relation), context);
  Names columns = withGraph({}, context);
  for (const ast::Binding& key : query.groupBy) {
    const Name name =
        key.variable.isNone() ? algebra_.hidden("key", &key - query.groupBy.data()) : end(key.variable).name;
    if (key.expression) {
      const Name value = algebra_.hidden();
      relation = extend(std::move(relation), value, *key.expression, context);
      Algebra::forget(relation, name);
      relation = algebra_.rename(std::move(relation), value, name);
    }
    addMissing(columns, {name});
  }
  operation::Group operation{columns.size(), {}};
  Relation empty = query.groupBy.empty() ? inGraph(unitRelation(), context) : Relation{};
  const std::vector<const ast::Expression*> aggregates = aggregatesOf(query);
  for (const ast::Expression* aggregate : aggregates) {
    const Name name = columns.emplace_back(algebra_.hidden("aggregate", operation.aggregates.size()));
    relation = argument(std::move(relation), name, *aggregate, context);
    operation.aggregates.push_back({aggregate->op, aggregate->distinct, aggregate->term.text});
    for (Block& block : empty) block.assign(name, Expr::constant(operation::Group::kNothing));
    prepared_[aggregate] = name;
  }
  const std::size_t keys = operation.keys;
  relation = Algebra::unite(std::move(relation), std::move(empty));
  const PlanPtr plan = algebra_.memory(std::move(operation), relation, columns, ignoresRemovals);
  Block block = Algebra::read(keyed(plan, "group", query.where.span.offset, columns), columns, relation);
  for (const Name result : std::span(columns).subspan(keys)) block.scope[result].isLoose = true;
  return {std::move(block)};
}

Relation Translator::slice(const Relation& relation, const ast::Select& query, Names partition,
                           const std::vector<Ordering>& order, std::uint64_t offset, std::uint64_t limit,
                           bool ignoresRemovals) {
  operation::Slice operation{partition.size(), {}, offset, limit};
  Names columns = std::move(partition);
  addMissing(columns, Algebra::namesOf(relation));
  for (const Ordering& key : order) {
    addMissing(columns, {key.name});
    const auto column = std::find(columns.begin(), columns.end(), key.name) - columns.begin();
    operation.order.push_back({static_cast<std::uint32_t>(column), key.descending});
  }
  const PlanPtr plan = algebra_.memory(std::move(operation), relation, columns, ignoresRemovals);
  return {Algebra::read(keyed(plan, "slice", query.where.span.offset, columns), columns, relation)};
}

void Translator::orderBy(Selection& selection, const ast::Select& query, const Context& context) {
  for (const ast::OrderCondition& condition : query.orderBy) {
    const bool isVariable = condition.expression.op == Op::Variable;
    const Name name =
        isVariable ? end(condition.expression.term).name : algebra_.hidden("order", selection.order.size());
    if (!isVariable) selection.relation = extend(std::move(selection.relation), name, condition.expression, context);
    selection.order.push_back({name, condition.descending});
  }
}

/// ORDER BY comes before DISTINCT, so a row that is ordered by something it does not show takes its first place.
void Translator::distinct(Selection& selection, const ast::Select& query, const Context& context,
                          bool ignoresRemovals) {
  const Names shown = withGraph(selection.projected, context);
  const auto isShown = [&](const Ordering& key) { return contains(shown, key.name); };
  Relation relation = inGraph(std::move(selection.relation), context);
  if (query.orderBy.empty() || std::all_of(selection.order.begin(), selection.order.end(), isShown)) {
    const PlanPtr plan = algebra_.memory(operation::Set{}, relation, shown, ignoresRemovals);
    selection.relation = {Algebra::read(keyed(plan, "distinct", query.where.span.offset, shown), shown, relation)};
    return;
  }
  Names kept = shown;
  for (const Ordering& key : selection.order) kept.push_back(key.name);
  Algebra::keepOnly(relation, kept);
  selection.relation = slice(relation, query, shown, selection.order, 0, 1, ignoresRemovals);
}

Names Translator::usedByModifiers(const ast::Select& query) {
  ast::Variables used;
  for (const auto* bindings : {&query.projection, &query.groupBy}) {
    for (const ast::Binding& binding : *bindings)
      binding.expression ? ast::addMentioned(*binding.expression, used) : used.add(binding.variable);
  }
  for (const ast::Expression& condition : query.having) ast::addMentioned(condition, used);
  for (const ast::OrderCondition& condition : query.orderBy) ast::addMentioned(condition.expression, used);
  return namesOf(used);
}

Translator::Selection Translator::select(const ast::Select& query, const Context& context, bool isOutermost) {
  const bool isSliced = (query.limit || query.offset > 0) && !(isOutermost && query.orderBy.empty());
  const bool ignoresRemovals = (query.grouped || query.distinct || isSliced) && countEventPatterns(query) > 0;
  Selection selection{group(query.where, context), {}, {}};
  Relation& relation = selection.relation;
  if (context.graphVariable != Algebra::kNoName)
    relation = bindGraphVariables(std::move(relation), usedByModifiers(query), context);
  if (query.grouped) relation = grouping(std::move(relation), query, context, ignoresRemovals);
  addPreBoundConstants(relation);
  Conditions having;
  for (const ast::Expression& condition : query.having) addConjuncts(condition, having);
  relation = filter(std::move(relation), having, context);
  if (query.values) relation = algebra_.join(std::move(relation), values(*query.values));
  for (const ast::Binding& binding : query.projection) {
    if (binding.expression)
      relation = extend(std::move(relation), end(binding.variable).name, *binding.expression, context);
  }
  ast::Variables projected;
  ast::addProjected(query, projected);
  selection.projected = namesOf(projected);
  if (isOutermost || isSliced) orderBy(selection, query, context);

  const bool removedByGroup = ignoresRemovals && query.grouped;
  if (query.distinct) distinct(selection, query, context, ignoresRemovals && !removedByGroup);
  if (!isOutermost || query.grouped || query.distinct) {
    Names kept = withGraph(selection.projected, context);
    for (const Ordering& key : selection.order) kept.push_back(key.name);
    Algebra::keepOnly(relation, kept);
  }
  if (isSliced) {
    relation =
        slice(inGraph(std::move(relation), context), query, withPreBound(withGraph({}, context)), selection.order,
              query.offset, query.limit.value_or(UINT64_MAX), ignoresRemovals && !query.grouped && !query.distinct);
  }
  if (!isOutermost) Algebra::keepOnly(relation, withGraph(selection.projected, context));
  return selection;
}

}  // namespace weir::engine
