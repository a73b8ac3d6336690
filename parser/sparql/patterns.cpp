#include <fmt/core.h>

#include "parser/sparql/grammar.hpp"
#include "parser/sparql/scope.hpp"

namespace weir::parser {
namespace {

using ast::Pattern;
using Kind = Pattern::Kind;

void checkBinds(const Pattern& group, const Lexer& in) {
  const auto isBind = [](const Pattern& element) { return element.kind == Kind::Bind; };
  if (std::none_of(group.parts.begin(), group.parts.end(), isBind)) return;
  ast::Variables bound;
  for (const Pattern& element : group.parts) {
    if (isBind(element) && bound.contains(element.term.text)) {
      in.fail(element.term.span, fmt::format("?{} is already bound here", element.term.text),
              "give the result a new name, or compare with FILTER");
    }
    addInScope(element, bound);
  }
}

}  // namespace

Pattern Grammar::groupGraphPattern() {
  Nesting nesting(*this);
  const bool allowedAggregates = std::exchange(allowsAggregates_, false);
  const bool wasInMeasures = std::exchange(isInMeasures_, false);
  const bool hadAggregate = sawAggregate_;
  const std::uint64_t start = offset();
  Pattern group;
  in_.expect("{");
  basicPattern_ = ++basicPatterns_;
  if (in_.is("SELECT")) {
    auto query = std::make_shared<ast::Select>();
    Pattern& element = group.parts.emplace_back();
    element.kind = Kind::Subquery;
    element.span = in_.token().span;
    in_.next();
    selectClause(*query);
    subqueryWindows();
    whereAndModifiers(*query);
    element.query = std::move(query);
  } else {
    for (;;) {
      if (atTriples()) {
        Pattern& element = group.parts.emplace_back();
        element.kind = Kind::Triples;
        element.span = in_.token().span;
        triplesTemplate(element.triples);
      }
      Pattern element;
      if (!graphPatternNotTriples(element)) break;
      if (element.kind != Kind::Filter) basicPattern_ = ++basicPatterns_;
      nesting.deepen();
      group.parts.push_back(std::move(element));
      in_.accept(".");
    }
  }
  if (!in_.accept("}")) in_.expected(atTriples() ? "\".\", \";\" or \"}\"" : "a pattern or \"}\"");
  group.span = in_.since(start);
  checkBinds(group, in_);
  allowsAggregates_ = allowedAggregates;
  isInMeasures_ = wasInMeasures;
  sawAggregate_ = hadAggregate;
  return group;
}

bool Grammar::graphPatternNotTriples(Pattern& element) {
  element.span = in_.token().span;
  if (in_.is("{")) {
    groupOrUnion(element);
  } else if (in_.is("OPTIONAL") || in_.is("MINUS")) {
    element.kind = in_.take() == "MINUS" ? Kind::Minus : Kind::Optional;
    element.parts.push_back(groupGraphPattern());
  } else if (in_.accept("GRAPH")) {
    graphGraphPattern(element);
  } else if (in_.accept("FILTER")) {
    element.kind = Kind::Filter;
    element.expression = std::make_shared<const ast::Expression>(condition(constraint()));
  } else if (in_.accept("BIND")) {
    bind(element);
  } else if (in_.accept("VALUES")) {
    element.kind = Kind::Values;
    element.table = std::make_shared<const ast::Table>(dataBlock());
  } else if (in_.accept("SERVICE")) {
    service(element);
  } else if (in_.is("WINDOW")) {
    window(element);
  } else if (in_.is("STREAM")) {
    stream(element);
  } else if (in_.is("EVENT")) {
    eventsWithoutWindow(element);
  } else {
    return false;
  }
  element.span = in_.since(element.span.offset);
  return true;
}

void Grammar::groupOrUnion(Pattern& element) {
  Pattern first = groupGraphPattern();
  if (!in_.is("UNION")) {
    element = std::move(first);
    return;
  }
  element.kind = Kind::Union;
  element.parts.push_back(std::move(first));
  while (in_.accept("UNION")) element.parts.push_back(groupGraphPattern());
}

void Grammar::service(Pattern& element) {
  element.kind = Kind::Service;
  element.silent = in_.accept("SILENT");
  element.term = varOrIri();
  element.prologue = in_.declarations();
  const bool wasInService = std::exchange(isInService_, true);
  element.parts.push_back(groupGraphPattern());
  isInService_ = wasInService;
}

void Grammar::bind(Pattern& element) {
  element.kind = Kind::Bind;
  in_.expect("(");
  element.expression = std::make_shared<const ast::Expression>(expression());
  in_.expect("AS");
  element.term = variable();
  in_.expect(")");
}

ast::Table Grammar::dataBlock() {
  ast::Table table;
  const bool isFull = in_.accept("(");
  while (isFull ? !in_.accept(")") : table.variables.empty()) {
    ast::Term next = variable();
    for (const ast::Term& earlier : table.variables) {
      if (earlier.text == next.text) in_.fail(next.span, "this variable is listed twice");
    }
    table.variables.push_back(std::move(next));
  }
  const auto value = [&]() -> ast::Term {
    if (in_.accept("UNDEF")) return {};
    if (in_.is("<<(")) return groundTripleTerm(false);
    if (!atLiteral() && !at(Token::Kind::Iri)) in_.expected("an IRI, a literal or UNDEF");
    return atLiteral() ? literal() : iri();
  };
  in_.expect("{");
  while (!in_.accept("}")) {
    const std::uint64_t start = offset();
    std::vector<ast::Term>& row = table.rows.emplace_back();
    if (isFull) in_.expect("(");
    while (isFull ? !in_.accept(")") : row.empty()) row.push_back(value());
    if (row.size() != table.variables.size()) {
      in_.fail(in_.since(start),
               fmt::format("this row has {} values for {} variables", row.size(), table.variables.size()));
    }
  }
  return table;
}

/// RSP-QL's sample queries also write `COUNT(?x) AS ?n` and `(?a - ?b) AS ?d`.
ast::Binding Grammar::selectExpression() {
  const Span start = in_.token().span;
  bool isBracketed = in_.accept("(");
  ast::Expression value = expression();
  if (isBracketed && language_ == Language::Rules && in_.accept(")")) isBracketed = false;
  if (!isBracketed && !streamClauses_.bareExpression) streamClauses_.bareExpression = start;
  in_.expect("AS");
  ast::Binding binding{variable(), std::move(value)};
  if (isBracketed) in_.expect(")");
  return binding;
}

void Grammar::selectClause(ast::Select& query) {
  query.distinct = in_.accept("DISTINCT");
  if (!query.distinct) in_.accept("REDUCED");
  if (in_.accept("*")) return;
  query.all = false;
  allowsAggregates_ = true;
  sawAggregate_ = false;
  for (;;) {
    if (at(Token::Kind::Variable)) {
      query.projection.push_back({variable(), {}});
    } else if (in_.is("(") || (language_ == Language::Rules && at(Token::Kind::Word) && atConstraint())) {
      query.projection.push_back(selectExpression());
    } else {
      break;
    }
  }
  if (query.projection.empty()) in_.expected("a variable, \"(\" or \"*\"");
  allowsAggregates_ = false;
  query.grouped = sawAggregate_;
}

void Grammar::whereAndModifiers(ast::Select& query) {
  if (!in_.accept("WHERE") && !in_.is("{")) in_.expected("WHERE");
  query.where = groupGraphPattern();
  const Span modifiers = in_.token().span;
  solutionModifiers(query);
  if (query.all && query.grouped) in_.fail(modifiers, "SELECT * cannot be grouped", "list the variables");
  checkProjection(query, source_);
}

ast::Binding Grammar::groupCondition() {
  if (at(Token::Kind::Variable)) return {variable(), {}};
  if (!in_.accept("(")) return {{}, constraint()};
  ast::Binding key{{}, expression()};
  if (in_.accept("AS")) {
    key.variable = variable();
  } else if (key.expression->op == ast::Op::Variable) {
    key = {key.expression->term, {}};
  }
  in_.expect(")");
  return key;
}

bool Grammar::orderCondition(ast::Select& query) {
  if (in_.is("ASC") || in_.is("DESC")) {
    const bool descending = in_.take() == "DESC";
    query.orderBy.push_back({bracketted(), descending});
  } else if (at(Token::Kind::Variable)) {
    query.orderBy.push_back({primary(), false});
  } else if (atConstraint()) {
    query.orderBy.push_back({constraint(), false});
  } else {
    return false;
  }
  return true;
}

void Grammar::solutionModifiers(ast::Select& query) {
  if (in_.accept("GROUP")) {
    in_.expect("BY");
    do {
      query.groupBy.push_back(groupCondition());
    } while (at(Token::Kind::Variable) || atConstraint());
  }
  allowsAggregates_ = true;
  sawAggregate_ = false;
  if (in_.accept("HAVING")) {
    do {
      query.having.push_back(condition(constraint()));
    } while (atConstraint());
  }
  if (in_.accept("ORDER")) {
    in_.expect("BY");
    if (!orderCondition(query)) in_.expected("a variable or an expression");
    while (orderCondition(query)) continue;
  }
  allowsAggregates_ = false;
  query.grouped = query.grouped || sawAggregate_ || !query.groupBy.empty();
  if (in_.accept("LIMIT")) query.limit = integer();
  if (in_.accept("OFFSET")) query.offset = integer();
  if (!query.limit && in_.accept("LIMIT")) query.limit = integer();
  if (in_.accept("VALUES")) query.values = dataBlock();
}

}  // namespace weir::parser
