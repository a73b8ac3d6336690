#include <fmt/core.h>

#include <array>

#include "parser/sparql/grammar.hpp"

// The parts of RSP-QL, C-SPARQL and BDPL that rules may use.
namespace weir::parser {
namespace {

using ast::EventExpression;
using EventKind = EventExpression::Kind;

/// From the loosest to the tightest.
constexpr std::array<std::pair<std::string_view, EventKind>, 3> kEventOperators{
    {{"OR", EventKind::Or}, {"AND", EventKind::And}, {"SEQ", EventKind::Sequence}}};

void checkNegations(const EventExpression& events, bool isFirstOrAlone, const Lexer& in) {
  if (events.kind == EventKind::NotEvent && isFirstOrAlone) {
    in.fail(events.span, "NOT EVENT must follow SEQ", "write: EVENT ?a {...} SEQ NOT EVENT ?b {...}");
  }
  for (const EventExpression& operand : events.operands) {
    checkNegations(operand, events.kind != EventKind::Sequence || &operand == events.operands.data(), in);
  }
}

}  // namespace

void Grammar::needRules(Span span, std::string_view what) const {
  if (language_ != Language::Rules) {
    in_.fail(span, fmt::format("{} is not standard SPARQL, and works only in a standing rule", what),
             "load the file with -r");
  }
}

void Grammar::registerClause(ast::Rule& rule) {
  if (!in_.is("REGISTER")) return;
  needRules(in_.token().span, "REGISTER");
  in_.next();
  if (in_.accept("ISTREAM")) {
    rule.stream = ast::Rule::Stream::Inserted;
  } else if (in_.accept("DSTREAM")) {
    rule.stream = ast::Rule::Stream::Deleted;
  } else if (!in_.accept("RSTREAM") && !in_.accept("QUERY") && !in_.accept("STREAM")) {
    in_.expected("RSTREAM, ISTREAM or DSTREAM");
  }
  std::string name(in_.written());
  if (at(Token::Kind::Word)) {
    in_.next();
  } else {
    name = iri().text;
    name.erase(0, name.find_last_of("/#:") + 1);
  }
  if (rule.annotations.name.empty()) rule.annotations.name = name;
  in_.expect("AS");
  in_.prologue();
}

void Grammar::datasetClauses(std::string_view keyword, ast::Dataset& dataset) {
  while (in_.accept(keyword)) {
    const bool isNamed = in_.accept("NAMED");
    if (isNamed && in_.is("WINDOW")) {
      needRules(in_.token().span, "a window");
      in_.next();
      ast::Term name = iri();
      in_.expect("ON");
      in_.accept("STREAM");
      dataset.windows.push_back(windowClause(std::move(name)));
    } else if (!isNamed && in_.is("STREAM")) {
      needRules(in_.token().span, "a window");
      in_.next();
      dataset.windows.push_back(windowClause({}));
    } else {
      (isNamed ? dataset.named : dataset.defaults).push_back(iri());
    }
  }
}

ast::Window Grammar::windowClause(ast::Term name) {
  const auto size = [&] {
    const Span span = in_.bareWord();
    return ast::Term{ast::Term::Kind::String, std::string(in_.slice(span)), {}, span};
  };
  ast::Window window{std::move(name), iri(), false, {}, {}};
  in_.expect("[");
  window.countsEvents = in_.is("ELEMENTS");
  if (!window.countsEvents && !in_.is("RANGE")) in_.expected("RANGE or ELEMENTS");
  window.range = size();
  window.step = in_.is("STEP") ? size() : window.range;
  in_.accept("TUMBLING");
  in_.expect("]");
  return window;
}

void Grammar::window(ast::Pattern& element) {
  needRules(element.span, "WINDOW");
  if (!in_.accept("{")) {
    element.kind = ast::Pattern::Kind::Window;
    element.term = varOrIri();
    element.parts.push_back(groupGraphPattern());
    return;
  }
  auto events = std::make_shared<ast::EventPattern>();
  events->expression = eventOperands(0);
  checkNegations(events->expression, true, in_);
  if (!in_.accept("}")) in_.expected("SEQ, AND, OR, REPEAT or \"}\"");
  if (!in_.accept("(")) in_.expected("the window's size", "as in: (\"PT3M\"^^xsd:duration, sliding)");
  events->size = literal();
  in_.expect(",");
  if (in_.accept("TUMBLING")) {
    events->scope = ast::EventPattern::Scope::Tumbling;
  } else if (in_.accept("COUNT")) {
    events->scope = ast::EventPattern::Scope::Count;
  } else if (!in_.accept("SLIDING")) {
    in_.expected("sliding, tumbling or count");
  }
  in_.expect(")");
  element.kind = ast::Pattern::Kind::Events;
  element.events = std::move(events);
}

EventExpression Grammar::eventOperands(std::size_t level) {
  if (level == kEventOperators.size()) return eventPrimary();
  const auto [keyword, kind] = kEventOperators[level];
  EventExpression first = eventOperands(level + 1);
  if (!in_.is(keyword)) return first;
  EventExpression result;
  result.kind = kind;
  result.span = in_.token().span;
  result.operands.push_back(std::move(first));
  for (Nesting nesting(*this, 0); in_.accept(keyword); nesting.deepen()) {
    result.operands.push_back(eventOperands(level + 1));
  }
  return result;
}

EventExpression Grammar::eventPrimary() {
  Nesting nesting(*this);
  EventExpression result;
  result.span = in_.token().span;
  if (in_.is("(") || in_.is("{")) {
    const std::string_view close = in_.take() == "(" ? ")" : "}";
    result = eventOperands(0);
    in_.expect(close);
  } else {
    if (in_.accept("NOT")) result.kind = EventKind::NotEvent;
    in_.expect("EVENT");
    if (!in_.is("{")) result.graph = varOrIri();
    result.body = std::make_shared<const ast::Pattern>(groupGraphPattern());
  }
  for (; in_.accept("REPEAT"); nesting.deepen()) {
    EventExpression repeat;
    repeat.kind = EventKind::Repeat;
    repeat.span = in_.token().span;
    repeat.times = integer();
    if (repeat.times == 0) in_.fail(repeat.span, "REPEAT needs a count of at least 1");
    if (in_.accept("SAME")) {
      in_.expect("(");
      while (!in_.accept(")")) repeat.same.push_back(variable());
    }
    repeat.operands.push_back(std::move(result));
    result = std::move(repeat);
  }
  return result;
}

}  // namespace weir::parser
