#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/base/hash.hpp"
#include "engine/base/scratch.hpp"
#include "engine/rdf/value.hpp"

/// Dates, times and durations, to the nanosecond. One without a zone is taken to be in UTC.
namespace weir::engine {

/// A length of time, or a time since 1970.
using Nanoseconds = Int128;
constexpr Nanoseconds kSecond = 1'000'000'000;
constexpr std::int64_t kSecondsInDay = 86400;

template <class T>
constexpr T floorDivide(T a, T b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

struct Duration {
  std::int64_t months = 0;
  Nanoseconds time = 0;
};

/// What a clock on the wall shows.
struct LocalTime {
  std::int64_t year = 1970;
  int month = 1, day = 1, hour = 0, minute = 0, second = 0, nanosecond = 0;
};

/// The fields of a date that a datatype has.
struct DateFields {
  bool year = false, month = false, day = false;

  bool covers(DateFields other) const {
    return (year || !other.year) && (month || !other.month) && (day || !other.day);
  }
};
DateFields dateFieldsOf(Id datatype);

/// These fill in `value` from its text and tag, and return whether the text is valid.
bool readInstant(Value& value, Type type);
bool readGregorian(Value& value);
bool readDuration(Value& value);

inline Nanoseconds timeOf(const Value& instant) { return instant.whole * kSecond + instant.fraction; }
LocalTime localTimeOf(const Value& instant);
/// In its own zone.
int secondOfDay(const Value& instant);
Duration durationOf(const Value& duration);
int daysInMonth(std::int64_t year, int month);

/// These give None for what is out of range. Fields that the type lacks are ignored.
Value makeInstant(Type type, const LocalTime& local, std::int16_t zone, Scratch& scratch);
Value makeInstant(Type type, Nanoseconds time, std::int16_t zone, Scratch& scratch);
Value makeGregorian(Id datatype, const LocalTime& local, std::int16_t zone, Scratch& scratch);
Value makeDuration(Duration duration, Id datatype, Scratch& scratch);
/// An integer, or a decimal if it must be.
Value secondsOf(Nanoseconds time, Scratch& scratch);
/// A number of seconds as a time, if it is in range.
std::optional<Nanoseconds> secondsToTime(const Value& number);
/// An xsd:dateTime, an xsd:date or a number of `unit`s since 1970, as a time.
std::optional<Nanoseconds> toTime(const Value& value, Nanoseconds unit);

/// "Z", "+02:00", or nothing.
std::string zoneText(std::int16_t zone);
Nanoseconds wallClock();

}  // namespace weir::engine
