#include "engine/expr/casts.hpp"

#include <cmath>

#include "engine/rdf/literal.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

Value checked(std::string_view text, Id datatype) {
  const Value value = decodeLiteral(text, datatype);
  return value.type == Type::Invalid ? Value{} : value;
}

/// https://www.w3.org/TR/xpath-functions/#casting-to-string
std::string_view numberText(const Value& number, Scratch& scratch) {
  const double size = std::abs(toDouble(number));
  const bool isPlain = number.isExact() || size == 0 || (size >= 1e-6 && size < 1e6);
  if (!isPlain) return canonicalNumber(number, scratch);
  if (size == 0 && !number.isExact()) return std::signbit(number.real) ? "-0" : "0";
  std::string_view text = canonicalNumber(convertNumber(number, Type::Decimal, scratch), scratch);
  if (text.ends_with(".0")) text.remove_suffix(2);
  return text;
}

Value toString(const Value& value, Scratch& scratch) {
  if (value.type == Type::Blank || value.isTriple()) return {};
  if (value.type == Type::Boolean) return Value::string(Value::boolean(value.whole != 0).text());
  return Value::string(value.isNumeric() ? numberText(value, scratch) : value.text());
}

Value fromNumber(const Value& number, Id datatype, Scratch& scratch) {
  switch (datatype) {
    case id::kBoolean: return Value::boolean(!isZeroOrNan(number));
    case id::kDecimal: return convertNumber(number, Type::Decimal, scratch);
    case id::kFloat: return convertNumber(number, Type::Float, scratch);
    case id::kDouble: return convertNumber(number, Type::Double, scratch);
    default: break;
  }
  const Value integer = isIntegerType(datatype) ? convertNumber(number, Type::Integer, scratch) : Value{};
  return integer.isNone() ? integer : checked(canonicalNumber(integer, scratch), datatype);
}

Value fromInstant(const Value& instant, Id datatype, Scratch& scratch) {
  const auto as = [&](Type type) { return makeInstant(type, localTimeOf(instant), instant.zone, scratch); };
  if (datatype == id::kTime) return instant.type == Type::Date ? Value{} : as(Type::Time);
  if (instant.type == Type::Time) return {};
  if (datatype == id::kDate) return as(Type::Date);
  const bool isDateTime = datatype == id::kDateTime || datatype == id::kDateTimeStamp;
  return isDateTime ? checked(as(Type::DateTime).text(), datatype) : Value{};
}

/// A cast may drop fields of a date, and never makes one up.
Value toGregorian(const Value& value, Id datatype, Scratch& scratch) {
  if (value.type == Type::Invalid || !dateFieldsOf(value.tag).covers(dateFieldsOf(datatype))) return {};
  return makeGregorian(datatype, localTimeOf(value), value.zone, scratch);
}

Value fromDuration(Duration duration, Id datatype, Scratch& scratch) {
  if (datatype < id::kDuration || datatype > id::kYearMonthDuration) return {};
  if (datatype == id::kDayTimeDuration) duration.months = 0;
  if (datatype == id::kYearMonthDuration) duration.time = 0;
  return makeDuration(duration, datatype, scratch);
}

}  // namespace

Value cast(const Value& value, Id datatype, Scratch& scratch) {
  if (value.isNone()) return {};
  if (datatype == id::kString) return toString(value, scratch);
  if (value.type == Type::String) {
    const Value read = checked(parser::trimmed(value.text()), datatype);
    return read.isNumeric() || read.type == Type::Boolean ? cast(read, datatype, scratch) : read;
  }
  if (isGregorianType(datatype)) return toGregorian(value, datatype, scratch);
  if (value.type == Type::Boolean) return fromNumber(Value::integer(value.whole), datatype, scratch);
  if (value.isNumeric()) return fromNumber(value, datatype, scratch);
  if (value.isInstant()) return fromInstant(value, datatype, scratch);
  return value.type == Type::Duration ? fromDuration(durationOf(value), datatype, scratch) : Value{};
}

}  // namespace weir::engine
