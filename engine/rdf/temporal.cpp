#include "engine/rdf/temporal.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>

#include "parser/unicode.hpp"

#include "engine/rdf/number.hpp"

namespace weir::engine {
namespace {

constexpr std::int64_t kLastYear = 999'999'999;
constexpr std::int64_t kDaysInEra = 146097;   // 400 years
constexpr std::int64_t kDaysTo1970 = 719468;  // from 1 March of the year 0
constexpr std::int64_t kLongestSpan = 1e17;   // in seconds or months

/// Years start in March here, which puts the leap day last.
std::int64_t daysSince1970(const LocalTime& local) {
  const std::int64_t year = local.year - (local.month <= 2 ? 1 : 0);
  const auto era = floorDivide<std::int64_t>(year, 400);
  const std::int64_t yearOfEra = year - era * 400;
  const int dayOfYear = (153 * ((local.month + 9) % 12) + 2) / 5 + local.day - 1;
  return era * kDaysInEra + yearOfEra * 365 + yearOfEra / 4 - yearOfEra / 100 + dayOfYear - kDaysTo1970;
}

/// The local day, counted from 1970, and the second of that day.
std::pair<std::int64_t, int> dayAndSecond(std::int64_t seconds, std::int16_t zone) {
  if (zone != Value::kNoZone) seconds += std::int64_t{zone} * 60;
  const std::int64_t days = floorDivide(seconds, kSecondsInDay);
  return {days, static_cast<int>(seconds - days * kSecondsInDay)};
}

LocalTime localAt(std::int64_t seconds, int nanosecond, std::int16_t zone) {
  const auto [days, ofDay] = dayAndSecond(seconds, zone);
  const std::int64_t era = floorDivide(days + kDaysTo1970, kDaysInEra);
  const auto dayOfEra = static_cast<int>(days + kDaysTo1970 - era * kDaysInEra);
  const int yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
  const int dayOfYear = dayOfEra - (yearOfEra * 365 + yearOfEra / 4 - yearOfEra / 100);
  const int fromMarch = (5 * dayOfYear + 2) / 153;
  const int month = (fromMarch + 2) % 12 + 1;
  const int day = dayOfYear - (153 * fromMarch + 2) / 5 + 1;
  return {
      era * 400 + yearOfEra + (month <= 2 ? 1 : 0), month, day, ofDay / 3600, ofDay / 60 % 60, ofDay % 60, nanosecond};
}

class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  bool atEnd() const { return rest_.empty(); }
  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  /// Reads up to `most` digits, and returns how many there were.
  std::size_t digits(std::int64_t& number, std::size_t most) {
    std::size_t count = 0;
    for (number = 0; count < most && count < rest_.size() && parser::isDigit(rest_[count]); ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return count;
  }
  bool pair(int& field, int least, int most) {
    std::int64_t number = 0;
    const bool isPair = digits(number, 2) == 2;
    field = static_cast<int>(number);
    return isPair && field >= least && field <= most;
  }
  bool fraction(int& nanosecond) {
    if (!accept('.')) return true;
    std::int64_t number = 0;
    const std::size_t count = digits(number, 9);
    for (std::size_t i = count; i < 9; ++i) number *= 10;
    nanosecond = static_cast<int>(number);
    while (digits(number, 9) > 0) continue;
    return count > 0;
  }
  bool year(LocalTime& local) {
    const bool negative = accept('-');
    const bool padded = rest_.starts_with('0');
    const std::size_t count = digits(local.year, 9);
    if (negative) local.year = -local.year;
    return count == 4 || (count > 4 && !padded);
  }
  bool month(LocalTime& local) { return accept('-') && pair(local.month, 1, 12); }
  bool day(LocalTime& local) { return accept('-') && pair(local.day, 1, daysInMonth(local.year, local.month)); }
  bool date(LocalTime& local) { return year(local) && month(local) && day(local); }
  bool time(LocalTime& local) {
    return pair(local.hour, 0, 24) && accept(':') && pair(local.minute, 0, 59) && accept(':') &&
           pair(local.second, 0, 59) && fraction(local.nanosecond) &&
           (local.hour < 24 || local.minute + local.second + local.nanosecond == 0);
  }
  bool zone(std::int16_t& zone) {
    zone = atEnd() ? Value::kNoZone : std::int16_t{0};
    if (atEnd() || accept('Z')) return true;
    const bool negative = accept('-');
    int hours = 0;
    int minutes = 0;
    if (!negative && !accept('+')) return false;
    if (!pair(hours, 0, 14) || !accept(':') || !pair(minutes, 0, hours == 14 ? 0 : 59)) return false;
    zone = static_cast<std::int16_t>((negative ? -1 : 1) * (hours * 60 + minutes));
    return true;
  }
  /// Reads a number and `unit` into `amount`, if that is what comes next. Returns whether it was.
  bool component(char unit, Nanoseconds& amount) {
    const std::string_view before = rest_;
    std::int64_t number = 0;
    int nanosecond = 0;
    if (digits(number, 17) > 0 && (unit != 'S' || fraction(nanosecond)) && accept(unit)) {
      amount = number * kSecond + nanosecond;
      return true;
    }
    rest_ = before;
    return false;
  }

 private:
  std::string_view rest_;
};

std::optional<Duration> parseDuration(std::string_view text, Id datatype) {
  Fields in(text);
  const int sign = in.accept('-') ? -1 : 1;
  if (!in.accept('P') || in.atEnd()) return {};
  std::array<Nanoseconds, 6> amounts{};
  if (datatype != id::kDayTimeDuration) {
    in.component('Y', amounts[0]);
    in.component('M', amounts[1]);
  }
  if (datatype != id::kYearMonthDuration) {
    in.component('D', amounts[2]);
    if (in.accept('T')) {
      if (in.atEnd()) return {};
      in.component('H', amounts[3]);
      in.component('M', amounts[4]);
      in.component('S', amounts[5]);
    }
  }
  const Nanoseconds months = (amounts[0] * 12 + amounts[1]) / kSecond;
  const Nanoseconds time = ((amounts[2] * 24 + amounts[3]) * 60 + amounts[4]) * 60 + amounts[5];
  if (!in.atEnd() || months > kLongestSpan || time / kSecond > kLongestSpan) return {};
  return Duration{sign * static_cast<std::int64_t>(months), sign * time};
}

std::string fractionText(int nanosecond) {
  if (nanosecond == 0) return {};
  const std::string text = fmt::format(".{:09}", nanosecond);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

}  // namespace

int daysInMonth(std::int64_t year, int month) {
  constexpr std::array<int, 12> kDays{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : kDays[month - 1];
}

bool readInstant(Value& value, Type type) {
  Fields in(value.text());
  LocalTime local;
  if (type != Type::Time && !in.date(local)) return false;
  if (type == Type::DateTime && !in.accept('T')) return false;
  if (type != Type::Date && !in.time(local)) return false;
  if (!in.zone(value.zone) || !in.atEnd()) return false;
  if (type == Type::Time) local.hour %= 24;
  const int minutes = local.hour * 60 + local.minute - (value.zone == Value::kNoZone ? 0 : value.zone);
  value.whole = daysSince1970(local) * kSecondsInDay + std::int64_t{minutes} * 60 + local.second;
  value.fraction = local.nanosecond;
  value.type = type;
  return true;
}

DateFields dateFieldsOf(Id datatype) {
  switch (datatype) {
    case id::kDateTime:
    case id::kDateTimeStamp:
    case id::kDate: return {true, true, true};
    case id::kGYear: return {true, false, false};
    case id::kGYearMonth: return {true, true, false};
    case id::kGMonth: return {false, true, false};
    case id::kGMonthDay: return {false, true, true};
    case id::kGDay: return {false, false, true};
    default: return {};
  }
}

/// A hyphen stands for each leading field that the datatype lacks: 2024-02, --02-29, ---29.
bool readGregorian(Value& value) {
  constexpr std::int64_t kLeapYear = 1972;
  const DateFields has = dateFieldsOf(value.tag);
  Fields in(value.text());
  LocalTime local{kLeapYear};
  if (!(has.year ? in.year(local) : in.accept('-'))) return false;
  if (has.month && !in.month(local)) return false;
  if (has.day && !((has.month || in.accept('-')) && in.day(local))) return false;
  if (!in.zone(value.zone) || !in.atEnd()) return false;
  value.whole = daysSince1970(local) * kSecondsInDay - (value.zone == Value::kNoZone ? 0 : value.zone * 60);
  value.type = Type::Gregorian;
  return true;
}

bool readDuration(Value& value) {
  const std::optional<Duration> duration = parseDuration(value.text(), value.tag);
  if (!duration) return false;
  value.type = Type::Duration;
  value.inText = duration->months != 0;
  value.whole = static_cast<std::int64_t>(duration->time / kSecond);
  value.fraction = static_cast<std::int32_t>(duration->time % kSecond);
  return true;
}

int secondOfDay(const Value& instant) { return dayAndSecond(instant.whole, instant.zone).second; }

LocalTime localTimeOf(const Value& instant) { return localAt(instant.whole, instant.fraction, instant.zone); }

Duration durationOf(const Value& duration) {
  return duration.inText ? parseDuration(duration.text(), duration.tag).value_or(Duration{})
                         : Duration{0, timeOf(duration)};
}

std::optional<Nanoseconds> secondsToTime(const Value& number) {
  constexpr double kMostSeconds = 1e15;
  constexpr auto kPerDigit = std::to_array<std::int64_t>(
      {1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1'000, 100, 10, 1});
  if (number.isExact() && !number.inText && number.fraction < std::ssize(kPerDigit)) {
    const Nanoseconds time = Nanoseconds{number.whole} * kPerDigit[number.fraction];
    constexpr Nanoseconds kMost = static_cast<Nanoseconds>(kMostSeconds) * kSecond;
    return -kMost < time && time < kMost ? std::optional(time) : std::nullopt;
  }
  if (!number.isNumeric() || !(std::abs(toDouble(number)) < kMostSeconds)) return {};
  Scratch scratch;
  const Value exact = convertNumber(number, Type::Decimal, scratch);
  const Value whole = rounded(exact, Rounding::Down, scratch);
  const Value fraction = calculate(Arithmetic::Subtract, exact, whole, scratch);
  const Value nanoseconds = calculate(Arithmetic::Multiply, fraction, Value::integer(1'000'000'000), scratch);
  const auto toInteger = [&](const Value& value) { return convertNumber(value, Type::Integer, scratch).whole; };
  return toInteger(whole) * kSecond + toInteger(nanoseconds);
}

std::optional<Nanoseconds> toTime(const Value& value, Nanoseconds unit) {
  if (value.type == Type::DateTime || value.type == Type::Date) return timeOf(value);
  if (unit == kSecond || !value.isNumeric()) return secondsToTime(value);
  constexpr double kMostNanoseconds = 1e24;
  if (!(std::abs(toDouble(value)) * static_cast<double>(unit) < kMostNanoseconds)) return {};
  if (value.type == Type::Integer && !value.inText) return value.whole * unit;
  Scratch scratch;
  const Value perSecond = Value::integer(static_cast<std::int64_t>(kSecond / unit));
  return secondsToTime(calculate(Arithmetic::Divide, convertNumber(value, Type::Decimal, scratch), perSecond, scratch));
}

std::string zoneText(std::int16_t zone) {
  if (zone == Value::kNoZone) return {};
  return zone == 0 ? "Z" : fmt::format("{}{:02}:{:02}", zone < 0 ? '-' : '+', std::abs(zone) / 60, std::abs(zone) % 60);
}

Value makeInstant(Type type, const LocalTime& local, std::int16_t zone, Scratch& scratch) {
  std::string text;
  if (type != Type::Time) {
    if (std::abs(local.year) > kLastYear) return {};
    text = fmt::format("{}{:04}-{:02}-{:02}", local.year < 0 ? "-" : "", std::abs(local.year), local.month, local.day);
  }
  if (type == Type::DateTime) text += 'T';
  if (type != Type::Date) {
    text += fmt::format("{:02}:{:02}:{:02}{}", local.hour, local.minute, local.second, fractionText(local.nanosecond));
  }
  const Id dateOrTime = type == Type::Date ? id::kDate : id::kTime;
  Value value =
      Value::of(type, scratch.keep(text + zoneText(zone)), type == Type::DateTime ? id::kDateTime : dateOrTime);
  return readInstant(value, type) ? value : Value{};
}

Value makeInstant(Type type, Nanoseconds time, std::int16_t zone, Scratch& scratch) {
  const Nanoseconds seconds = floorDivide(time, kSecond);
  if (seconds > kLongestSpan || seconds < -kLongestSpan) return {};
  const auto nanosecond = static_cast<int>(time - seconds * kSecond);
  return makeInstant(type, localAt(static_cast<std::int64_t>(seconds), nanosecond, zone), zone, scratch);
}

Value makeGregorian(Id datatype, const LocalTime& local, std::int16_t zone, Scratch& scratch) {
  const DateFields has = dateFieldsOf(datatype);
  std::string text = has.year ? fmt::format("{}{:04}", local.year < 0 ? "-" : "", std::abs(local.year)) : "-";
  if (has.month) text += fmt::format("-{:02}", local.month);
  if (has.day) text += fmt::format("{}-{:02}", has.month ? "" : "-", local.day);
  Value value = Value::of(Type::Gregorian, scratch.keep(text + zoneText(zone)), datatype);
  return readGregorian(value) ? value : Value{};
}

Value makeDuration(Duration duration, Id datatype, Scratch& scratch) {
  if ((duration.months < 0 && duration.time > 0) || (duration.months > 0 && duration.time < 0)) return {};
  std::string text = duration.months < 0 || duration.time < 0 ? "-P" : "P";
  const Nanoseconds time = duration.time < 0 ? -duration.time : duration.time;
  if (time / kSecond > kLongestSpan) return {};
  const auto seconds = static_cast<std::int64_t>(time / kSecond);
  const auto nanosecond = static_cast<int>(time % kSecond);
  const auto add = [&](std::int64_t amount, char unit) {
    if (amount != 0) text += fmt::format("{}{}", amount, unit);
  };
  add(std::abs(duration.months) / 12, 'Y');
  add(std::abs(duration.months) % 12, 'M');
  add(seconds / kSecondsInDay, 'D');
  if (seconds % kSecondsInDay != 0 || nanosecond != 0) text += 'T';
  add(seconds / 3600 % 24, 'H');
  add(seconds / 60 % 60, 'M');
  if (seconds % 60 != 0 || nanosecond != 0) text += fmt::format("{}{}S", seconds % 60, fractionText(nanosecond));
  if (text == "P") text = datatype == id::kYearMonthDuration ? "P0M" : "PT0S";
  Value value = Value::of(Type::Duration, scratch.keep(text), datatype);
  return readDuration(value) ? value : Value{};
}

Nanoseconds wallClock() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return Nanoseconds{std::chrono::duration_cast<std::chrono::milliseconds>(now).count()} * (kSecond / 1000);
}

Value secondsOf(Nanoseconds time, Scratch& scratch) {
  if (time % kSecond == 0) return exactNumber(time / kSecond, 0, Type::Integer, scratch);
  return exactNumber(time, 9, Type::Decimal, scratch);
}

}  // namespace weir::engine
