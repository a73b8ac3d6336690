#include "parser/sparql/holds.hpp"

#include "parser/sparql/scope.hpp"

namespace weir::parser {
namespace {

ast::Variables templateVariablesOf(const ast::Rule& rule) {
  ast::Variables used;
  for (const auto* graphs : {&rule.deletes, &rule.inserts, &rule.constructs}) {
    if (!*graphs) continue;
    for (const ast::GraphTemplate& graph : **graphs) {
      used.add(graph.graph);
      for (const ast::Triple& triple : graph.triples) {
        for (const ast::Term* term : {&triple.subject, &triple.predicate, &triple.object}) used.add(*term);
      }
    }
  }
  return used;
}

/// Those of them that the query has.
void project(ast::Select& query, const ast::Variables& variables, Span span) {
  ast::Variables available;
  ast::addProjected(query, available);
  std::vector<ast::Binding> projection;
  for (const std::string_view name : variables.names()) {
    if (available.contains(name)) projection.push_back({{ast::Term::Kind::Variable, std::string(name), span}, {}});
  }
  query.projection = std::move(projection);
  query.all = false;
}

/// Puts the query inside another, which has each of its rows once.
void nestDistinct(ast::Select& query) {
  ast::Select outer;
  if (query.orderBy.empty()) {
    outer.limit = std::exchange(query.limit, {});
    outer.offset = std::exchange(query.offset, 0);
  }
  query.distinct = true;
  outer.where.span = query.where.span;
  ast::Pattern& inner = outer.where.parts.emplace_back();
  inner.kind = ast::Pattern::Kind::Subquery;
  inner.span = query.where.span;
  inner.query = std::make_shared<const ast::Select>(std::move(query));
  query = std::move(outer);
}

void warnOfFreshValues(const ast::Select& query, const ast::Variables& row, const SourceText& source,
                       std::vector<std::string>& warnings) {
  const std::vector<ast::Pattern>& parts = query.where.parts;
  if (query.grouped || (!parts.empty() && parts[0].kind == ast::Pattern::Kind::Subquery)) return;
  const auto check = [&](const ast::Term& variable, const ast::Expression& value) {
    if (!row.contains(variable.text) || !ast::containsOp(value, ast::isRandom)) return;
    warnings.push_back(source.warning(variable.span.offset,
                                      "this is new for each solution, so under @for each new solution starts its row "
                                      "anew; compute it outside a { SELECT DISTINCT ... } of what is to hold"));
  };
  for (const ast::Binding& binding : query.projection) {
    if (binding.expression) check(binding.variable, *binding.expression);
  }
  for (const ast::Pattern& part : parts) {
    if (part.kind == ast::Pattern::Kind::Bind) check(part.term, *part.expression);
  }
}

}  // namespace

void chooseHeldRows(ast::Rule& rule, const std::vector<ast::Pattern>& computedGraphs, const SourceText& source,
                    std::vector<std::string>& warnings) {
  ast::Select& query = rule.query;
  if (rule.form != ast::Rule::Form::Modify) {
    ast::Variables projected;
    if (rule.form == ast::Rule::Form::Select) ast::addProjected(query, projected);
    return warnOfFreshValues(query, projected, source, warnings);
  }
  ast::Variables used = templateVariablesOf(rule);
  warnOfFreshValues(query, used, source, warnings);
  // A graph's name is computed once for a row, so that a fresh one does not make each solution a row of its own.
  for (const ast::Pattern& binding : computedGraphs) ast::addMentioned(*binding.expression, used);
  project(query, used, rule.annotations.hold.span);
  if (!computedGraphs.empty()) nestDistinct(query);
}

}  // namespace weir::parser
