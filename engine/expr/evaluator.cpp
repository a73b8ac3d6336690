#include "engine/expr/evaluator.hpp"

#include <fmt/core.h>

#include <boost/container/small_vector.hpp>
#include <random>

#include "engine/expr/arithmetic.hpp"
#include "engine/expr/casts.hpp"
#include "engine/expr/strings.hpp"
#include "engine/rdf/literal.hpp"
#include "engine/rdf/temporal.hpp"
#include "engine/rdf/term_writer.hpp"
#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

Value valueOf(Truth truth) { return truth == Truth::Error ? Value{} : Value::boolean(truth == Truth::True); }

Truth isOfKind(Op test, const Value& term) {
  if (term.isNone()) return Truth::Error;
  if (test == Op::IsLiteral) return truthOf(term.isLiteral());
  return truthOf(term.type == (test == Op::IsIri ? Type::Iri : Type::Blank));
}

}  // namespace

Evaluator::Evaluator(Dictionary& terms) : terms_(terms), regexes_(options_.regexSteps) {
  std::random_device device;
  secret_ = fmt::format("{} {} {} {}", device(), device(), device(), device());
}

bool Evaluator::fits(std::size_t size) {
  if (size <= options_.termSize) return true;
  failure = fmt::format("a computed term is longer than {} bytes (--max-term-size)", options_.termSize);
  return false;
}

Truth Evaluator::truth(const Expr& expr) {
  const std::vector<Expr>& arguments = expr.arguments;
  switch (expr.op) {
    case Op::Or: return connective(expr, Truth::True);
    case Op::And: return connective(expr, Truth::False);
    case Op::Not: return negated(truth(arguments[0]));
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::Greater:
    case Op::LessOrEqual:
    case Op::GreaterOrEqual: return comparison(expr);
    case Op::In: return membership(expr);
    case Op::IsIri:
    case Op::IsBlank:
    case Op::IsLiteral: {
      const Expr& tested = arguments[0];
      return tested.isLeaf() ? isOfKind(expr.op, terms_[idOf(tested)]) : isOfKind(expr.op, value(tested));
    }
    case Op::Bound: return truthOf(!value(arguments[0]).isNone());
    case Op::SameTerm: {
      if (!arguments[0].isLeaf() || !arguments[1].isLeaf()) return sameTerm(value(arguments[0]), value(arguments[1]));
      const Id a = idOf(arguments[0]);
      const Id b = idOf(arguments[1]);
      return a == id::kUnbound || b == id::kUnbound ? Truth::Error : truthOf(a == b);
    }
    case Op::StrStarts:
    case Op::StrEnds:
    case Op::Contains:
    case Op::LangMatches: return textTest(expr);
    case Op::Regex: return matches(expr);
    default: return effectiveBoolean(value(expr));
  }
}

Truth Evaluator::connective(const Expr& expr, Truth decisive) {
  Truth result = negated(decisive);
  for (const Expr& argument : expr.arguments) {
    const Truth next = truth(argument);
    if (next == decisive) return decisive;
    if (next == Truth::Error) result = next;
  }
  return result;
}

Truth Evaluator::comparison(const Expr& expr) {
  const Expr& left = expr.arguments[0];
  const Expr& right = expr.arguments[1];
  if (left.isLeaf() && right.isLeaf()) {
    const Value& a = terms_[idOf(left)];
    const Value& b = terms_[idOf(right)];
    const bool isOfIdentity = (expr.op == Op::Equal || expr.op == Op::NotEqual) && a.isResource() && b.isResource();
    return isOfIdentity ? truthOf((&a == &b) == (expr.op == Op::Equal)) : comparison(expr.op, a, b);
  }
  const Value a = value(left);
  return comparison(expr.op, a, value(right));
}

Truth Evaluator::comparison(Op op, const Value& a, const Value& b) const {
  if (op == Op::Equal) return equalValues(a, b, terms_);
  if (op == Op::NotEqual) return negated(equalValues(a, b, terms_));
  switch (compareValues(a, b)) {
    case Order::Less: return truthOf(op == Op::Less || op == Op::LessOrEqual);
    case Order::Equal: return truthOf(op == Op::LessOrEqual || op == Op::GreaterOrEqual);
    case Order::Greater: return truthOf(op == Op::Greater || op == Op::GreaterOrEqual);
    case Order::Unordered: return Truth::False;
    default: return Truth::Error;
  }
}

Truth Evaluator::membership(const Expr& expr) {
  const Value sought = value(expr.arguments[0]);
  Truth result = Truth::False;
  for (const Expr& member : std::span(expr.arguments).subspan(1)) {
    const Truth equal = equalValues(sought, value(member), terms_);
    if (equal == Truth::True) return equal;
    if (equal == Truth::Error) result = equal;
  }
  return result;
}

Truth Evaluator::sameTerm(const Value& a, const Value& b) {
  if (a.isNone() || b.isNone()) return Truth::Error;
  if (a.id != id::kUnbound && b.id != id::kUnbound) return truthOf(a.id == b.id);
  return truthOf(a.tag == b.tag && lexicalForm(a, scratch_) == lexicalForm(b, scratch_));
}

Truth Evaluator::textTest(const Expr& expr) {
  // The test for a channel, STRSTARTS(STR(?g), "…").
  if (const Expr& whole = expr.arguments[0];
      expr.op == Op::StrStarts && whole.op == Op::Str && whole.arguments[0].isLeaf() && expr.arguments[1].isLeaf()) {
    const Value& name = terms_[idOf(whole.arguments[0])];
    const Value& start = terms_[idOf(expr.arguments[1])];
    if (name.type == Type::Iri && start.type == Type::String) return truthOf(name.text().starts_with(start.text()));
  }
  const Value a = value(expr.arguments[0]);
  const Value b = value(expr.arguments[1]);
  if (!areCompatible(a, b)) return Truth::Error;
  switch (expr.op) {
    case Op::StrStarts: return truthOf(a.text().starts_with(b.text()));
    case Op::StrEnds: return truthOf(a.text().ends_with(b.text()));
    case Op::Contains: return truthOf(findText(a.text(), b.text()) != std::string_view::npos);
    default: return a.type == Type::String ? truthOf(languageMatches(a.text(), b.text())) : Truth::Error;
  }
}

const Regex* Evaluator::regexOf(const Value& pattern, const Expr& call, std::size_t flagsAt) {
  const Value flags = call.arguments.size() > flagsAt ? value(call.arguments[flagsAt]) : Value::string("");
  if (pattern.type != Type::String || flags.type != Type::String) return nullptr;
  return regexes_.get(pattern.text(), flags.text());
}

Truth Evaluator::matches(const Expr& expr) {
  const Value text = value(expr.arguments[0]);
  const Regex* regex = regexOf(value(expr.arguments[1]), expr, 2);
  if (!text.isText() || regex == nullptr) return Truth::Error;
  const Regex::Outcome outcome = regex->search(text.text());
  if (outcome != Regex::Outcome::OverLimit) return truthOf(outcome == Regex::Outcome::Match);
  failure = regex->limit();
  return Truth::Error;
}

Value Evaluator::replace(const Expr& expr) {
  const Value text = value(expr.arguments[0]);
  const Value replacement = value(expr.arguments[2]);
  const Regex* regex = regexOf(value(expr.arguments[1]), expr, 3);
  if (!text.isText() || replacement.type != Type::String || regex == nullptr) return {};
  std::string result;
  const Regex::Outcome outcome = regex->replace(text.text(), replacement.text(), options_.termSize, result);
  if (outcome == Regex::Outcome::OverLimit) failure = regex->limit();
  if (outcome != Regex::Outcome::Match || !fits(result.size())) return {};
  return withText(text, scratch_.keep(result));
}

Value Evaluator::concatenate(const Expr& expr) {
  boost::container::small_vector<std::string_view, 8> parts;
  Id tag = id::kString;
  std::size_t size = 0;
  for (const Expr& argument : expr.arguments) {
    const Value part = value(argument);
    if (!part.isText()) return {};
    tag = parts.empty() || part.tag == tag ? part.tag : id::kString;
    parts.push_back(part.text());
    size += part.size;
  }
  if (!fits(size)) return {};
  char* const start = scratch_.allocate(size);
  char* end = start;
  for (const std::string_view part : parts) end += part.copy(end, part.size());
  return Value::of(tag == id::kString ? Type::String : Type::LangString, {start, size}, tag);
}

Value Evaluator::substring(const Expr& expr) {
  const Value text = value(expr.arguments[0]);
  const Value start = value(expr.arguments[1]);
  if (!text.isText() || !start.isNumeric()) return {};
  if (expr.arguments.size() == 2) return withText(text, characters(text.text(), toDouble(start), {}));
  const Value length = value(expr.arguments[2]);
  return length.isNumeric() ? withText(text, characters(text.text(), toDouble(start), toDouble(length))) : Value{};
}

Value Evaluator::constructTerm(const Expr& expr) {
  const Value text = value(expr.arguments[0]);
  const Value other = value(expr.arguments[1]);
  if (expr.op == Op::Iri && text.type == Type::Iri) return text;
  if (text.type != Type::String) return {};
  if (expr.op == Op::StrDt) {
    const Id datatype = other.type == Type::Iri ? terms_.intern(other) : id::kLangString;
    return datatype == id::kLangString || datatype == id::kDirLangString ? Value{}
                                                                         : decodeLiteral(text.text(), datatype);
  }
  if (expr.op == Op::StrLang) {
    if (other.type != Type::String || !isLanguageTag(other.text())) return {};
    return Value::of(Type::LangString, text.text(), terms_.language(other.text()));
  }
  if (!canBeIri(text.text())) return {};
  if (other.size == 0 || parser::hasScheme(text.text())) return Value::iri(text.text());
  return Value::iri(scratch_.keep(parser::BaseIri(std::string(other.text())).resolve(text.text())));
}

Id Evaluator::triple(const Triple& parts) {
  const Value& object = terms_[parts[kObject]];
  if (!object.isTriple() || static_cast<std::uint64_t>(object.fraction) < options_.nesting) return terms_.triple(parts);
  failure = fmt::format("a computed triple term nests deeper than {} (--max-nesting)", options_.nesting);
  return id::kUnbound;
}

Value Evaluator::triple(const Expr& expr) {
  Triple parts;
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = terms_.intern(value(expr.arguments[i]));
  const Id made = triple(parts);
  return terms_[made];
}

Value Evaluator::withDirection(const Expr& expr) {
  const Value text = value(expr.arguments[0]);
  const Value language = value(expr.arguments[1]);
  const Value direction = value(expr.arguments[2]);
  if (text.type != Type::String || language.type != Type::String || direction.type != Type::String ||
      !isLanguageTag(language.text()) || (direction.text() != "ltr" && direction.text() != "rtl"))
    return {};
  return Value::of(Type::LangString, text.text(),
                   terms_.language(fmt::format("{}--{}", language.text(), direction.text())));
}

Value Evaluator::aboutLanguage(Op op, const Value& literal) const {
  const bool hasLanguage = literal.type == Type::LangString;
  const auto [language, direction] = languageAndDirection(hasLanguage ? terms_[literal.tag].text() : "");
  if (op == Op::HasLang || op == Op::HasLangDir)
    return Value::boolean(!(op == Op::HasLang ? language : direction).empty());
  if (!literal.isLiteral()) return {};
  if (op != Op::Datatype) return Value::string(op == Op::Lang ? language : direction);
  if (!hasLanguage) return terms_[literal.tag];
  return terms_[direction.empty() ? id::kLangString : id::kDirLangString];
}

/// A function of the solution's own term, so that the value is the same when the solution goes as when it came.
Value Evaluator::unique(const Expr& expr) {
  const std::string_view solution = value(expr.arguments[0]).text();
  if (expr.op == Op::BNode) {
    if (expr.arguments.size() == 1) return Value::blank(scratch_.keep(fmt::format("{}n{}", solution, expr.value)));
    const Value label = value(expr.arguments[1]);
    if (label.type != Type::String) return {};
    return Value::blank(scratch_.keep(fmt::format("{}s{}", solution, digest(Op::Sha1, label.text()))));
  }
  const std::string random = digest(Op::Sha1, fmt::format("{} {} {}", secret_, solution, expr.value));
  const auto part = [&](std::size_t from, std::size_t length) { return random.substr(from, length); };
  if (expr.op == Op::Rand) return Value::floating(static_cast<double>(std::stoull(part(0, 13), nullptr, 16)) * 0x1p-52);
  const std::string uuid = fmt::format("{}-{}-4{}-{:x}{}-{}", part(0, 8), part(8, 4), part(12, 3),
                                       8 + parser::hexValue(random[15]) % 4, part(16, 3), part(19, 12));
  return expr.op == Op::Uuid ? Value::iri(scratch_.keep("urn:uuid:" + uuid)) : Value::string(scratch_.keep(uuid));
}

Value Evaluator::call(const Expr& expr) {
  boost::container::small_vector<Value, 4> arguments;
  for (const Expr& argument : std::span(expr.arguments).subspan(1)) arguments.push_back(value(argument));
  if (!expr.function) {
    const Id datatype = value(expr.arguments[0]).id;
    return arguments.size() == 1 && isCastTarget(datatype) ? cast(arguments[0], datatype, scratch_) : Value{};
  }
  try {
    const Value result = (*expr.function)({arguments.data(), arguments.size()}, terms_, scratch_);
    return fits(result.size) ? result : Value{};
  } catch (const Error& error) {
    failure = error.what();
    return {};
  }
}

Value Evaluator::unary(Op op, const Value& argument) {
  if (argument.isNone()) return {};
  switch (op) {
    case Op::Str:
      return argument.type == Type::Blank || argument.isTriple() ? Value{}
                                                                 : Value::string(lexicalForm(argument, scratch_));
    case Op::IsNumeric: return Value::boolean(argument.isNumeric());
    case Op::Lang:
    case Op::LangDir:
    case Op::HasLang:
    case Op::HasLangDir:
    case Op::Datatype: return aboutLanguage(op, argument);
    case Op::IsTriple: return Value::boolean(argument.isTriple());
    case Op::Subject: return argument.isTriple() ? terms_[argument.parts()[kSubject]] : Value{};
    case Op::Predicate: return argument.isTriple() ? terms_[argument.parts()[kPredicate]] : Value{};
    case Op::Object: return argument.isTriple() ? terms_[argument.parts()[kObject]] : Value{};
    case Op::Ebv:
      return argument.type == Type::Invalid || argument.type == Type::LangString ? Value{}
                                                                                 : valueOf(effectiveBoolean(argument));
    case Op::Plus:
    case Op::Minus:
    case Op::Abs:
    case Op::Round:
    case Op::Ceil:
    case Op::Floor: return numericFunction(op, argument, scratch_);
    default: break;
  }
  if (op >= Op::Year && op <= Op::Tz) return timeFunction(op, argument, scratch_);
  const Value result = stringFunction(op, argument, scratch_);
  return fits(result.size) ? result : Value{};
}

Value Evaluator::compute(const Expr& expr) {
  const std::vector<Expr>& arguments = expr.arguments;
  switch (expr.op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide: {
      const Value a = value(arguments[0]);
      return arithmetic(expr.op, a, value(arguments[1]), scratch_);
    }
    case Op::If: {
      const Truth condition = truth(arguments[0]);
      return condition == Truth::Error ? Value{} : value(arguments[condition == Truth::True ? 1 : 2]);
    }
    case Op::Coalesce:
      for (const Expr& argument : arguments) {
        if (const Value result = value(argument); !result.isNone()) return result;
      }
      return {};
    case Op::StrBefore:
    case Op::StrAfter: {
      const Value text = value(arguments[0]);
      return textBeside(expr.op, text, value(arguments[1]));
    }
    case Op::Call: return call(expr);
    case Op::Triple: return triple(expr);
    case Op::StrLangDir: return withDirection(expr);
    case Op::Iri:
    case Op::StrDt:
    case Op::StrLang: return constructTerm(expr);
    case Op::Concat: return concatenate(expr);
    case Op::Substr: return substring(expr);
    case Op::Replace: return replace(expr);
    case Op::Rand:
    case Op::Uuid:
    case Op::StrUuid:
    case Op::BNode: return unique(expr);
    case Op::IsIri:
    case Op::IsBlank:
    case Op::IsLiteral:
    case Op::Bound:
    case Op::SameTerm:
    case Op::StrStarts:
    case Op::StrEnds:
    case Op::Contains:
    case Op::LangMatches:
    case Op::Regex: return valueOf(truth(expr));
    default: break;
  }
  return expr.op >= Op::Or && expr.op <= Op::In ? valueOf(truth(expr)) : unary(expr.op, value(arguments[0]));
}

}  // namespace weir::engine
