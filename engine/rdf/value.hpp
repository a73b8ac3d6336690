#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "parser/error.hpp"

namespace weir::engine {

using parser::Error;

/// A term of the dictionary. Ids stay below 2^31.
using Id = std::uint32_t;

/// The ids that every dictionary starts with.
namespace id {
// clang-format off
enum : Id {
  kUnbound, kDefaultGraph,
  kString, kBoolean, kDecimal, kFloat, kDouble, kDateTime, kDateTimeStamp, kDate, kTime,
  kDuration, kDayTimeDuration, kYearMonthDuration,
  kInteger, kLong, kInt, kShort, kByte, kNonNegativeInteger, kPositiveInteger, kNonPositiveInteger, kNegativeInteger,
  kUnsignedLong, kUnsignedInt, kUnsignedShort, kUnsignedByte,
  kLangString, kType, kClock, kNow, kFalse, kTrue,
  kGYear, kGYearMonth, kGMonth, kGMonthDay, kGDay,
  kDirLangString, kViolations, kEvent, kFacts, kTripleTag,
  kFirstFree,
};
// clang-format on
}  // namespace id

/// In the order of ORDER BY, as far as SPARQL gives one.
enum class Type : std::uint8_t {
  None,  ///< unbound, or an error
  Blank,
  Iri,
  Integer,
  Decimal,
  Float,
  Double,
  Boolean,
  DateTime,
  Date,
  Time,
  Duration,
  Gregorian,  ///< xsd:gYear and its kin, which the tag tells apart; the value is the first instant
  String,
  LangString,
  Opaque,   ///< of a datatype that the engine does not know
  Invalid,  ///< of a known datatype, but not in its lexical space
  Triple,
};

using Triple = std::array<Id, 3>;

/// A term with its value decoded, or the result of an expression. It does not own its text.
struct Value {
  static constexpr std::int16_t kNoZone = INT16_MIN;
  /// The tags of terms that have neither a datatype nor a language.
  static constexpr Id kIriTag = 0;
  static constexpr Id kBlankTag = 1;

  const char* data = nullptr;  ///< null for a computed number, whose text is made on demand
  std::uint32_t size = 0;
  Id tag = kIriTag;  ///< the datatype, or the language with any base direction as a string, or id::kTripleTag
  union {
    std::int64_t whole = 0;  ///< a boolean, the digits of an exact number, or seconds
    double real;
  };
  std::int32_t fraction = 0;  ///< the decimal places in `whole`, or nanoseconds, or how deeply triple terms nest
  std::int16_t zone = 0;      ///< minutes east of UTC
  Type type = Type::None;
  bool inText = false;     ///< the value does not fit the fields above, and is read from the text when needed
  Id id = id::kUnbound;    ///< unbound if it has not been interned
  bool isWorking = false;  ///< a predicate that only maintained rules see

  std::string_view text() const { return {data, size}; }
  bool isNone() const { return type == Type::None; }
  bool isLiteral() const { return type > Type::Iri && type != Type::Triple; }
  bool isTriple() const { return type == Type::Triple; }
  /// A triple term is always interned. Its text is the bytes of these ids, and means nothing outside its dictionary.
  Triple parts() const {
    Triple ids;
    std::memcpy(ids.data(), data, sizeof ids);
    return ids;
  }
  bool isResource() const { return type == Type::Iri || type == Type::Blank; }
  bool isNumeric() const { return type >= Type::Integer && type <= Type::Double; }
  bool isExact() const { return type == Type::Integer || type == Type::Decimal; }
  bool isText() const { return type == Type::String || type == Type::LangString; }
  bool isInstant() const { return type >= Type::DateTime && type <= Type::Time; }

  static Value of(Type type, std::string_view text, Id tag) {
    Value value;
    value.data = text.empty() ? "" : text.data();
    value.size = static_cast<std::uint32_t>(text.size());
    value.tag = tag;
    value.type = type;
    return value;
  }
  static Value iri(std::string_view text) { return of(Type::Iri, text, kIriTag); }
  static Value blank(std::string_view label) { return of(Type::Blank, label, kBlankTag); }
  static Value string(std::string_view text) { return of(Type::String, text, id::kString); }
  static Value boolean(bool truth) {
    Value value = of(Type::Boolean, truth ? "true" : "false", id::kBoolean);
    value.whole = truth ? 1 : 0;
    value.id = truth ? id::kTrue : id::kFalse;
    return value;
  }
  static Value integer(std::int64_t number) {
    Value value;
    value.whole = number;
    value.tag = id::kInteger;
    value.type = Type::Integer;
    return value;
  }
  static Value floating(double number, Type type = Type::Double) {
    Value value;
    value.real = type == Type::Float ? static_cast<float>(number) : number;
    value.tag = type == Type::Float ? id::kFloat : id::kDouble;
    value.type = type;
    return value;
  }
};

/// A statement without its subject.
struct PropertyValue {
  Id property;
  Value value;
};

enum class Order : std::int8_t { Less = -1, Equal, Greater, Unordered, Incomparable };

template <class T>
Order orderOf(const T& a, const T& b) {
  if (a == b) return Order::Equal;
  return a < b ? Order::Less : Order::Greater;
}

using Quad = std::array<Id, 4>;
enum Position : unsigned { kSubject, kPredicate, kObject, kGraph };

}  // namespace weir::engine
