#include <fmt/core.h>

#include <charconv>

#include "parser/sparql/grammar.hpp"

namespace weir::parser {
namespace {

using ast::Expression;
using ast::Op;

Expression leaf(Op op, ast::Term term) { return {op, std::move(term), {}, {}, false}; }

Expression apply(Op op, Expression operand) {
  Expression result = leaf(op, {ast::Term::Kind::None, {}, operand.term.span});
  result.arguments.reserve(2);
  result.arguments.push_back(std::move(operand));
  return result;
}

Expression apply(Op op, Expression left, Expression right) {
  Expression result = apply(op, std::move(left));
  result.arguments.push_back(std::move(right));
  return result;
}

}  // namespace

Expression Grammar::condition(Expression operand) const {
  const Op op = operand.op;
  // The planner looks into tests and calls, whose values mean the same in both versions.
  const bool isTest = (op >= Op::Call && op <= Op::In) || op == Op::Exists || op == Op::Bound ||
                      (op >= Op::SameTerm && op <= Op::IsNumeric) || (op >= Op::StrStarts && op <= Op::Contains);
  return in_.declaresVersion12() && !isTest ? apply(Op::Ebv, std::move(operand)) : operand;
}

Expression Grammar::expression() {
  Expression first = conjunction();
  if (!in_.is("||")) return first;
  Expression result = apply(Op::Or, condition(std::move(first)));
  while (in_.accept("||")) result.arguments.push_back(condition(conjunction()));
  return result;
}

Expression Grammar::conjunction() {
  Expression first = relational();
  if (!in_.is("&&")) return first;
  Expression result = apply(Op::And, condition(std::move(first)));
  while (in_.accept("&&")) result.arguments.push_back(condition(relational()));
  return result;
}

Expression Grammar::relational() {
  Expression left = additive();
  in_.keepFirstBracket();
  for (const Op op : {Op::Equal, Op::NotEqual, Op::Less, Op::Greater, Op::LessOrEqual, Op::GreaterOrEqual}) {
    if (in_.accept(spelling(op))) return apply(op, std::move(left), additive());
  }
  const bool negated = in_.accept("NOT");
  if (!negated && !in_.is("IN")) return left;
  in_.expect("IN");
  Expression test = apply(Op::In, std::move(left));
  expressionList(test);
  return negated ? apply(Op::Not, std::move(test)) : test;
}

Expression Grammar::additive() {
  Expression left = multiplicative();
  for (Nesting nesting(*this, 0);; nesting.deepen()) {
    const bool atSignedNumber = at(Token::Kind::Number) && (in_.written()[0] == '+' || in_.written()[0] == '-');
    const bool subtracts = in_.is("-");
    if (!atSignedNumber && !in_.accept("+") && !in_.accept("-")) return left;
    left = apply(subtracts ? Op::Subtract : Op::Add, std::move(left), multiplicative());
  }
}

Expression Grammar::multiplicative() {
  Expression left = unary();
  for (Nesting nesting(*this, 0); in_.is("*") || in_.is("/"); nesting.deepen()) {
    const Op op = in_.take() == "*" ? Op::Multiply : Op::Divide;
    left = apply(op, std::move(left), unary());
  }
  return left;
}

Expression Grammar::unary() {
  if (in_.accept("!")) {
    const Nesting nesting(*this, 1);
    return apply(Op::Not, condition(unary()));
  }
  if (in_.accept("+")) return apply(Op::Plus, primary());
  if (in_.accept("-")) return apply(Op::Minus, primary());
  return primary();
}

Expression Grammar::primary() {
  if (at(Token::Kind::Variable)) return leaf(Op::Variable, variable());
  if (atLiteral()) return leaf(Op::Constant, literal());
  if (at(Token::Kind::Iri)) return iriOrFunction();
  if (in_.is("(")) return bracketted();
  if (in_.is("<<(")) return expressionOf(groundTripleTerm(true));
  if (in_.is("<<")) in_.expected("an expression", "a triple term is written <<( ... )>>");
  if (!at(Token::Kind::Word)) in_.expected("an expression");
  return builtInCall();
}

Expression Grammar::bracketted() {
  const Nesting nesting(*this);
  in_.expect("(");
  Expression inner = expression();
  in_.expect(")");
  return inner;
}

bool Grammar::atConstraint() const {
  return in_.is("(") || at(Token::Kind::Iri) || in_.is("EXISTS") || in_.is("NOT") ||
         (at(Token::Kind::Word) && ast::findBuiltIn(in_.token().text) != nullptr);
}

Expression Grammar::constraint() {
  if (!atConstraint() && (!at(Token::Kind::Word) || atLiteral())) in_.expected("\"(\" or a function");
  const bool isIri = at(Token::Kind::Iri);
  const auto [start, length] = in_.token().span;
  Expression result = primary();
  if (isIri && in_.since(start).length == length) in_.expected("\"(\"");
  return result;
}

void Grammar::expressionList(Expression& call) {
  const Nesting nesting(*this);
  in_.expect("(");
  if (in_.accept(")")) return;
  call.distinct = call.op == Op::Call && in_.accept("DISTINCT");
  do {
    call.arguments.push_back(expression());
  } while (in_.accept(","));
  if (!in_.accept(")")) in_.expected("\",\" or \")\"");
}

Expression Grammar::iriOrFunction() {
  Expression result = leaf(Op::Constant, iri());
  if (!in_.is("(")) return result;
  if (const ast::BuiltIn* aggregate = ast::findAggregate(result.term.text)) {
    result = leaf(aggregate->op, {ast::Term::Kind::None, {}, result.term.span});
    aggregateArguments(result);
    return result;
  }
  result.op = Op::Call;
  expressionList(result);
  if (const Macro* macro = macros_.noteCall(result.term)) return expandCall(*macro, result);
  return result;
}

Expression Grammar::exists() {
  Expression test = leaf(Op::Exists, {ast::Term::Kind::None, {}, in_.token().span});
  const bool negated = in_.accept("NOT");
  in_.expect("EXISTS");
  const std::uint64_t outerPattern = basicPattern_;
  test.pattern = std::make_shared<const ast::Pattern>(groupGraphPattern());
  basicPattern_ = outerPattern;
  return negated ? apply(Op::Not, std::move(test)) : test;
}

void Grammar::needAggregates(Span span) const {
  if (!allowsAggregates_) {
    in_.fail(span, "an aggregate is not allowed here",
             "aggregates go in SELECT, HAVING and ORDER BY, and not inside each other");
  }
}

std::string Grammar::fraction() {
  constexpr std::string_view kHint = "as in: weir:percentile(?value, 0.95)";
  if (!in_.accept(",")) in_.expected("\",\" and a fraction", kHint);
  std::string_view text = in_.token().text;
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = -1;
  if (at(Token::Kind::Number)) std::from_chars(text.data(), text.data() + text.size(), value);
  if (value < 0 || value > 1) in_.expected("a number from 0 to 1", kHint);
  return in_.take();
}

void Grammar::aggregateArguments(Expression& call) {
  needAggregates(call.term.span);
  const Nesting nesting(*this);
  allowsAggregates_ = false;
  in_.expect("(");
  call.distinct = in_.accept("DISTINCT");
  if (call.op != Op::Count || !in_.accept("*")) call.arguments.push_back(expression());
  if (call.op == Op::Percentile) call.term.text = fraction();
  if (call.op == Op::GroupConcat) {
    call.term.text = " ";
    if (in_.accept(";")) {
      in_.expect("SEPARATOR");
      in_.expect("=");
      if (!at(Token::Kind::String)) in_.expected("a string");
      call.term.text = in_.take();
    }
  }
  in_.expect(")");
  allowsAggregates_ = sawAggregate_ = true;
}

Expression Grammar::builtInCall() {
  if (in_.is("EXISTS") || in_.is("NOT")) return exists();
  const ast::BuiltIn* builtIn = ast::findBuiltIn(in_.token().text);
  if (builtIn == nullptr) in_.expected("an expression", "SPARQL has no function of this name");
  Expression call = leaf(builtIn->op, {ast::Term::Kind::None, {}, in_.token().span});
  in_.next();
  if ((call.op == Op::First || call.op == Op::Last) && !isInMeasures_)
    in_.fail(call.term.span, fmt::format("{} belongs in the MEASURES of a run", builtIn->name), "a group has no order");
  if (isAggregate(call.op)) {
    aggregateArguments(call);
    return call;
  }
  if (call.op == Op::Iri) call.term.text = in_.base();
  expressionList(call);
  const std::size_t count = call.arguments.size();
  if (count < builtIn->fewest || count > builtIn->most) {
    const std::string wanted = builtIn->fewest == builtIn->most
                                   ? std::to_string(builtIn->most)
                                   : fmt::format("{} or {}", builtIn->fewest, builtIn->most);
    in_.fail(call.term.span,
             fmt::format("{} takes {} argument{}, not {}", builtIn->name, wanted, wanted == "1" ? "" : "s", count));
  }
  if (call.op == Op::If) call.arguments[0] = condition(std::move(call.arguments[0]));
  if (call.op == Op::Bound && call.arguments[0].op != Op::Variable) in_.fail(call.term.span, "BOUND takes a variable");
  return call;
}

}  // namespace weir::parser
