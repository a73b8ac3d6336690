#include "engine/expr/functions.hpp"

#include <cmath>

#include "engine/expr/datatypes.hpp"
#include "engine/rdf/literal.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"
#include "parser/iri.hpp"

namespace weir::engine {
namespace {

using Arguments = std::span<const Value>;

bool areNumbers(Arguments arguments, std::size_t count) {
  return arguments.size() == count && std::all_of(arguments.begin(), arguments.end(), std::mem_fn(&Value::isNumeric));
}

Value squareRoot(Arguments arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
  if (!areNumbers(arguments, 1) || toDouble(arguments[0]) < 0) return {};
  return Value::floating(std::sqrt(toDouble(arguments[0])));
}

/// Exact for an exact base and a whole exponent.
Value power(Arguments arguments, Dictionary& /*terms*/, Scratch& scratch) {
  if (!areNumbers(arguments, 2)) return {};
  const Value& exponent = arguments[1];
  if (!arguments[0].isExact() || exponent.type != Type::Integer || exponent.inText) {
    return Value::floating(std::pow(toDouble(arguments[0]), toDouble(exponent)));
  }
  Value result = Value::integer(1);
  Value square = arguments[0];
  for (std::int64_t left = std::abs(exponent.whole); left > 0; left /= 2) {
    if (left % 2 == 1) result = calculate(Arithmetic::Multiply, result, square, scratch);
    if (left > 1) square = calculate(Arithmetic::Multiply, square, square, scratch);
    if (result.isNone() || square.isNone()) return {};
  }
  return exponent.whole < 0 ? calculate(Arithmetic::Divide, Value::integer(1), result, scratch) : result;
}

/// Since 1970 for a date or a dateTime; the length of a duration that has no months.
Value seconds(Arguments arguments, Dictionary& /*terms*/, Scratch& scratch) {
  if (arguments.size() != 1) return {};
  const Value& value = arguments[0];
  if (value.type == Type::DateTime || value.type == Type::Date) return secondsOf(timeOf(value), scratch);
  if (value.type != Type::Duration || durationOf(value).months != 0) return {};
  return secondsOf(durationOf(value).time, scratch);
}

/// A working property for each list of terms, so that rules can keep relations between three things.
Value workingProperty(Arguments arguments, Dictionary& /*terms*/, Scratch& scratch) {
  std::string iri = "urn:weir:work:for";
  for (const Value& argument : arguments) {
    if (argument.isNone()) return {};
    iri.append(argument.type == Type::Blank ? ":_" : ":").append(parser::percentEncode(lexicalForm(argument, scratch)));
  }
  return Value::iri(scratch.keep(iri));
}

}  // namespace

Functions::Functions() {
  define("http://instans.org/extensions/math#sqrt", squareRoot);
  define("http://instans.org/extensions/math#expt", power);
  define("http://instans.org/extensions/datetime#datetime_in_seconds", seconds);
  define("urn:weir:seconds", seconds);
  define("urn:weir:hasDatatype", hasDatatype);
  define("urn:weir:canonical", canonicalLiteral);
  define("urn:weir:workingProperty", workingProperty);
}

void Functions::define(std::string_view iri, Function function) {
  functions_[std::string(iri)] = std::make_shared<const Function>(std::move(function));
}

std::shared_ptr<const Function> Functions::find(std::string_view iri) const {
  const auto found = functions_.find(iri);
  return found == functions_.end() ? nullptr : found->second;
}

}  // namespace weir::engine
