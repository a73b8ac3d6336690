#include "engine/expr/functions.hpp"

#include <cmath>

#include <functional>
#include <utility>
#include "engine/expr/calendar.hpp"
#include "engine/expr/datatypes.hpp"
#include "engine/expr/evidence.hpp"
#include "engine/expr/geosparql.hpp"
#include "engine/expr/math.hpp"
#include "engine/expr/shape_functions.hpp"
#include "engine/expr/strings.hpp"
#include "engine/rdf/comparison.hpp"
#include "engine/rdf/geometry.hpp"
#include "engine/rdf/literal.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"
#include "engine/rdf/triple_terms.hpp"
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

/// The same, and also for a time that is a number of `unit`s.
Value secondsOfAny(Nanoseconds unit, Arguments arguments, Dictionary& terms, Scratch& scratch) {
  if (!areNumbers(arguments, 1)) return seconds(arguments, terms, scratch);
  if (unit == kSecond) return arguments[0];
  return calculate(Arithmetic::Divide, arguments[0], Value::integer(static_cast<std::int64_t>(kSecond / unit)),
                   scratch);
}

/// A working property for each list of terms, so that rules can keep relations between three things.
Value workingProperty(Arguments arguments, Dictionary& terms, Scratch& scratch) {
  std::string iri = "urn:weir:work:for";
  for (const Value& argument : arguments) {
    if (argument.isNone()) return {};
    iri.append(argument.type == Type::Blank ? ":_" : ":")
        .append(parser::percentEncode(argument.isTriple() ? scratch.keep(spellingOf(argument, terms))
                                                          : lexicalForm(argument, scratch)));
  }
  return Value::iri(scratch.keep(iri));
}

/// Of the arguments that have a value, in the order of ORDER BY.
template <Order kWanted>
Value extreme(Arguments arguments, Dictionary& terms, Scratch& /*scratch*/) {
  Value found;
  for (const Value& argument : arguments) {
    if (!argument.isNone() && (found.isNone() || sortOrder(argument, found, terms) == kWanted)) found = argument;
  }
  return found;
}

/// Metres along the great circle between two places, each a latitude and a longitude in degrees.
Value distance(Arguments arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
  if (!areNumbers(arguments, 4) || std::abs(toDouble(arguments[0])) > 90 || std::abs(toDouble(arguments[2])) > 90)
    return {};
  const auto placeAt = [&](std::size_t i) { return Point2{toDouble(arguments[i + 1]), toDouble(arguments[i])}; };
  return Value::floating(kEarthRadius * centralAngle(placeAt(0), placeAt(2)));
}

/// The degree of x in a trapezoid that rises from a to b and falls from c to d. A side with no values is open.
Value membership(Arguments arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
  if (arguments.size() != 5 || !arguments[0].isNumeric()) return {};
  double degree = 1;
  for (const auto& [foot, top] : {std::pair(1, 2), std::pair(4, 3)}) {
    const Value& low = arguments[arguments[foot].isNone() ? top : foot];
    const Value& high = arguments[arguments[top].isNone() ? foot : top];
    if (low.isNone()) continue;
    const double sign = foot < top ? 1 : -1;
    if (!low.isNumeric() || !high.isNumeric() || sign * toDouble(low) > sign * toDouble(high)) return {};
    const double inside = sign * (toDouble(arguments[0]) - toDouble(low));
    const double width = sign * (toDouble(high) - toDouble(low));
    degree = std::min(degree, inside >= width ? 1 : (inside <= 0 ? 0 : inside / width));
  }
  return std::isnan(toDouble(arguments[0])) ? Value{} : Value::floating(degree);
}

}  // namespace

Value nodeOf(std::span<const Value> arguments, Dictionary& terms, Scratch& scratch) {
  std::string key;
  for (const Value& argument : arguments) {
    if (argument.isNone()) return {};
    key.append(argument.isLiteral() ? terms[argument.tag].text() : (argument.type == Type::Iri ? "<" : "_"))
        .append(" ");
    key.append(parser::percentEncode(spellingOf(argument, terms))).append(" ");
  }
  return Value::iri(scratch.keep("urn:weir:node:" + digest(Op::Sha1, key)));
}

Functions::Functions() {
  define("http://instans.org/extensions/math#sqrt", squareRoot);
  define("http://instans.org/extensions/math#expt", power);
  define("http://instans.org/extensions/datetime#datetime_in_seconds", seconds);
  setTimeUnit(kSecond);
  define("urn:weir:hasDatatype", hasDatatype);
  define("urn:weir:canonical", canonicalLiteral);
  define("urn:weir:workingProperty", workingProperty);
  define("urn:weir:node", nodeOf);
  define("urn:weir:least", extreme<Order::Less>);
  define("urn:weir:greatest", extreme<Order::Greater>);
  define("urn:weir:distance", distance);
  define("urn:weir:membership", membership);
  defineEvidenceFunctions(*this);
  defineMathFunctions(*this);
  defineGeoFunctions(*this);
  defineShapeFunctions(*this);
}

void Functions::setTimeUnit(Nanoseconds unit) {
  if (std::exchange(timeUnit_, unit) == unit) return;
  define("urn:weir:seconds", std::bind_front(secondsOfAny, unit));
  defineCalendarFunctions(*this, unit);
}

void Functions::define(std::string_view iri, Function function, Signature signature) {
  functions_[std::string(iri)] = {std::make_shared<const Function>(std::move(function)), std::move(signature)};
}

std::shared_ptr<const Function> Functions::find(std::string_view iri) const {
  const auto found = functions_.find(iri);
  return found == functions_.end() ? nullptr : found->second.function;
}

Signature Functions::signatureOf(std::string_view iri) const {
  const auto found = functions_.find(iri);
  return found == functions_.end() ? Signature{} : found->second.signature;
}

}  // namespace weir::engine
