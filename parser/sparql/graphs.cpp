#include <fmt/core.h>

#include "parser/sparql/grammar.hpp"

// What GRAPH has beyond SPARQL: a channel in a pattern, and an expression in a template. Both stand for plain SPARQL.
namespace weir::parser {

void Grammar::graphGraphPattern(ast::Pattern& element) {
  element.kind = ast::Pattern::Kind::Graph;
  if (in_.is("(")) in_.expected("a variable or an IRI", "only a template computes its graph; here, BIND a variable");
  element.term = varOrIri();
  std::optional<ast::Pattern> test = channelTest(element.term);
  element.parts.push_back(groupGraphPattern());
  if (!test) return;
  element.span = in_.since(element.span.offset);
  ast::Pattern group;
  group.span = element.span;
  group.parts.push_back(std::move(element));
  group.parts.push_back(std::move(*test));
  element = std::move(group);
}

/// `ON :channel`, as FILTER STRSTARTS(STR(?graph), "channel").
std::optional<ast::Pattern> Grammar::channelTest(const ast::Term& graph) {
  using ast::Expression;
  if (!in_.is("ON")) return {};
  const Span on = in_.token().span;
  if (!graph.isVariable()) in_.fail(on, "ON must follow a variable", "as in: GRAPH ?g ON :in- { ... }");
  if (isInService_) in_.fail(on, "another endpoint does not know ON", "write FILTER STRSTARTS(STR(?g), \"...\")");
  in_.next();
  if (!at(Token::Kind::Iri)) in_.expected("the IRI that the names of the channel's graphs start with");
  ast::Term channel = iri();
  channel.kind = ast::Term::Kind::String;
  ast::Pattern test;
  test.kind = ast::Pattern::Kind::Filter;
  test.span = in_.since(on.offset);
  const ast::Term place{ast::Term::Kind::None, {}, on};
  const Expression name{ast::Op::Str, place, {{ast::Op::Variable, graph}}};
  test.expression = std::make_shared<const Expression>(
      Expression{ast::Op::StrStarts, place, {name, {ast::Op::Constant, std::move(channel)}}});
  return test;
}

ast::Term Grammar::templateGraph() {
  if (!in_.is("(") || place_ == Place::InsertData || place_ == Place::DeleteData) {
    ast::Term graph = varOrIri();
    if (std::optional<ast::Pattern> test = channelTest(graph)) channelTests_.push_back(std::move(*test));
    return graph;
  }
  const Place place = std::exchange(place_, Place::Where);
  const std::uint64_t start = offset();
  ast::Pattern binding;
  binding.kind = ast::Pattern::Kind::Bind;
  binding.expression = std::make_shared<const ast::Expression>(bracketted());
  binding.span = in_.since(start);
  // No variable of the rule's text can have a space in its name.
  binding.term = {ast::Term::Kind::Variable, fmt::format("graph {}", computedGraphs_.size() + 1), binding.span};
  place_ = place;
  return computedGraphs_.emplace_back(std::move(binding)).term;
}

/// The WHERE clause of the short forms, in which the template is the pattern.
ast::Pattern Grammar::patternOf(const ast::Template& graphs) {
  if (!computedGraphs_.empty())
    in_.fail(computedGraphs_[0].span, "a pattern cannot compute its graph", "write the template and WHERE apart");
  ast::Pattern group;
  for (const ast::GraphTemplate& graph : graphs) {
    ast::Pattern* element = &group.parts.emplace_back();
    if (!graph.graph.isNone()) {
      element->kind = ast::Pattern::Kind::Graph;
      element->term = graph.graph;
      element = &element->parts.emplace_back().parts.emplace_back();
    }
    element->kind = ast::Pattern::Kind::Triples;
    element->triples = graph.triples;
  }
  for (ast::Pattern& test : std::exchange(channelTests_, {})) group.parts.push_back(std::move(test));
  return group;
}

void Grammar::bindComputedGraphs(ast::Rule& rule) {
  if (!channelTests_.empty()) {
    in_.fail(channelTests_[0].span, "ON belongs in the WHERE clause",
             "a template computes a name so: GRAPH (IRI(CONCAT(STR(:out-), STRUUID()))) { ... }");
  }
  ast::Select& query = rule.query;
  for (ast::Pattern& binding : std::exchange(computedGraphs_, {})) {
    if (query.grouped || query.values) {
      query.projection.push_back({binding.term, *binding.expression});
    } else {
      query.where.parts.push_back(std::move(binding));
    }
  }
}

}  // namespace weir::parser
