#include "engine/expr/arithmetic.hpp"

#include <cmath>

#include "engine/rdf/comparison.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {
namespace {

constexpr int kNanosecondPlaces = 9;

Value shifted(const Value& instant, Duration by, Scratch& scratch) {
  constexpr std::int64_t kMonthsInYear = 12;
  if (by.months == 0) return makeInstant(instant.type, timeOf(instant) + by.time, instant.zone, scratch);
  if (instant.type == Type::Time) return {};
  LocalTime local = localTimeOf(instant);
  const std::int64_t months = local.year * kMonthsInYear + local.month - 1 + by.months;
  local.year = floorDivide(months, kMonthsInYear);
  local.month = static_cast<int>(months - local.year * kMonthsInYear) + 1;
  local.day = std::min(local.day, daysInMonth(local.year, local.month));
  const Value moved = makeInstant(instant.type, local, instant.zone, scratch);
  return moved.isNone() || by.time == 0 ? moved : shifted(moved, {0, by.time}, scratch);
}

Value scaled(Op op, const Value& duration, const Value& number, Scratch& scratch) {
  constexpr long double kLargest = 1e27L;
  constexpr long double kMostMonths = 1e15L;
  const Duration parts = durationOf(duration);
  const long double factor = toDouble(number);
  const auto apply = [&](long double amount) {
    return std::floor((op == Op::Multiply ? amount * factor : amount / factor) + 0.5L);
  };
  const long double months = apply(static_cast<long double>(parts.months));
  const long double time = apply(static_cast<long double>(parts.time));
  if (!(std::abs(months) < kMostMonths) || !(std::abs(time) < kLargest)) return {};
  return makeDuration({static_cast<std::int64_t>(months), static_cast<Nanoseconds>(time)}, duration.tag, scratch);
}

Value ratio(Duration a, Duration b, Scratch& scratch) {
  const bool inMonths = a.months != 0 || b.months != 0;
  if (inMonths && (a.time != 0 || b.time != 0)) return {};
  const auto amount = [&](Duration of) {
    return exactNumber(inMonths ? of.months : of.time, 0, Type::Integer, scratch);
  };
  return calculate(Arithmetic::Divide, amount(a), amount(b), scratch);
}

Value timeArithmetic(Op op, const Value& a, const Value& b, Scratch& scratch) {
  const bool isSum = op == Op::Add || op == Op::Subtract;
  if (a.isInstant() && a.type == b.type && op == Op::Subtract) {
    return makeDuration({0, timeOf(a) - timeOf(b)}, id::kDayTimeDuration, scratch);
  }
  if (a.type == Type::Duration && b.isNumeric() && !isSum) return scaled(op, a, b, scratch);
  if (a.type == Type::Duration && b.isInstant() && op == Op::Add) return shifted(b, durationOf(a), scratch);
  if (b.type != Type::Duration) return {};
  if (a.isNumeric() && op == Op::Multiply) return scaled(op, b, a, scratch);
  Duration right = durationOf(b);
  if (op == Op::Subtract) right = {-right.months, -right.time};
  if (a.isInstant() && isSum) return shifted(a, right, scratch);
  if (a.type != Type::Duration || op == Op::Multiply) return {};
  const Duration left = durationOf(a);
  if (op == Op::Divide) return ratio(left, right, scratch);
  const Id datatype = a.tag == b.tag ? a.tag : id::kDuration;
  return makeDuration({left.months + right.months, left.time + right.time}, datatype, scratch);
}

}  // namespace

Value arithmetic(Op op, const Value& a, const Value& b, Scratch& scratch) {
  if (!a.isNumeric() || !b.isNumeric()) return timeArithmetic(op, a, b, scratch);
  return calculate(static_cast<Arithmetic>(static_cast<int>(op) - static_cast<int>(Op::Add)), a, b, scratch);
}

Value numericFunction(Op op, const Value& number, Scratch& scratch) {
  const auto times = [&](int sign) { return arithmetic(Op::Multiply, number, Value::integer(sign), scratch); };
  if (op == Op::Plus || op == Op::Minus) return times(op == Op::Plus ? 1 : -1);
  if (!number.isNumeric()) return {};
  switch (op) {
    case Op::Abs:
      if (!number.isExact()) return Value::floating(std::abs(number.real), number.type);
      return times(compareNumbers(number, Value::integer(0)) == Order::Less ? -1 : 1);
    case Op::Round: return rounded(number, Rounding::Nearest, scratch);
    default: return rounded(number, op == Op::Ceil ? Rounding::Up : Rounding::Down, scratch);
  }
}

Value timeFunction(Op op, const Value& instant, Scratch& scratch) {
  if (!instant.isInstant() && instant.type != Type::Gregorian) return {};
  if (op == Op::Tz) return Value::string(scratch.keep(zoneText(instant.zone)));
  if (op == Op::Timezone) {
    if (instant.zone == Value::kNoZone) return {};
    return makeDuration({0, kSecond * 60 * instant.zone}, id::kDayTimeDuration, scratch);
  }
  if (!dateFieldsOf(instant.tag).covers({op == Op::Year, op == Op::Month, op == Op::Day})) return {};
  if (op > Op::Day && instant.type != Type::DateTime && instant.type != Type::Time) return {};
  if (op == Op::Hours) return Value::integer(secondOfDay(instant) / 3600);
  if (op == Op::Minutes) return Value::integer(secondOfDay(instant) / 60 % 60);
  const LocalTime local = localTimeOf(instant);
  switch (op) {
    case Op::Year: return Value::integer(local.year);
    case Op::Month: return Value::integer(local.month);
    case Op::Day: return Value::integer(local.day);
    default: return exactNumber(local.second * kSecond + local.nanosecond, kNanosecondPlaces, Type::Decimal, scratch);
  }
}

}  // namespace weir::engine
