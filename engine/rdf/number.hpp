#pragma once

#include <string_view>

#include "engine/base/hash.hpp"
#include "engine/base/scratch.hpp"
#include "engine/rdf/value.hpp"

/// Numbers as in https://www.w3.org/TR/xpath-functions/#numeric-functions. Integers and decimals are exact: up to 18
/// digits in a machine word, and beyond that as text.
namespace weir::engine {

/// An exact result with more digits than this is an overflow, which SPARQL treats as an error.
constexpr std::size_t kMostDigits = 10000;

/// These fill in `value` from its text, and return whether that is valid.
bool readExact(Value& value, Type type);
bool readFloating(Value& value, Type type);

std::string_view canonicalNumber(const Value& number, Scratch& scratch);
double toDouble(const Value& number);
/// The integer or decimal `digits` / 10^`places`.
Value exactNumber(Int128 digits, int places, Type type, Scratch& scratch);
/// The number as another numeric type, cut towards zero for an integer. None if it has no such value.
Value convertNumber(const Value& number, Type type, Scratch& scratch);

Order compareLargeOrMixed(const Value& a, const Value& b);
/// Whether both are exact numbers that compare as their `whole` does.
inline bool areAlikeInWords(const Value& a, const Value& b) {
  return a.isExact() && b.isExact() && a.fraction == b.fraction && !a.inText && !b.inText;
}
inline Order compareNumbers(const Value& a, const Value& b) {
  return areAlikeInWords(a, b) ? orderOf(a.whole, b.whole) : compareLargeOrMixed(a, b);
}
bool isZeroOrNan(const Value& number);

enum class Arithmetic { Add, Subtract, Multiply, Divide };
/// A quotient that does not end is rounded to 18 places, or to 18 digits if that is more.
Value calculate(Arithmetic operation, const Value& a, const Value& b, Scratch& scratch);

enum class Rounding { Down, Up, Nearest, TowardsZero };
Value rounded(const Value& number, Rounding rounding, Scratch& scratch);

}  // namespace weir::engine
