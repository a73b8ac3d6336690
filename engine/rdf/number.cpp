#include "engine/rdf/number.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>
#include <utility>

#include "engine/rdf/big_decimal.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using parser::isDigit;

constexpr int kWordDigits = 18;
constexpr std::array<std::int64_t, kWordDigits + 1> kPowers = [] {
  std::array<std::int64_t, kWordDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

Id datatypeOf(Type exactType) { return exactType == Type::Integer ? id::kInteger : id::kDecimal; }

Int128 scaled(const Value& number, int places) { return Int128{number.whole} * kPowers[places - number.fraction]; }

std::string digitsOf(Int128 number) {
  if (number == static_cast<std::int64_t>(number)) return std::to_string(static_cast<std::int64_t>(number));
  const std::string low = std::to_string(std::abs(static_cast<std::int64_t>(number % kPowers[kWordDigits])));
  return digitsOf(number / kPowers[kWordDigits]) + std::string(kWordDigits - low.size(), '0') + low;
}

std::string exactText(const Value& number) {
  return number.inText ? big::canonical(number.text()) : big::withPoint(digitsOf(number.whole), number.fraction);
}

/// The canonical text of `digits` / 10^`places`, which fits a word.
std::string_view withPoint(std::int64_t digits, int places, Scratch& scratch) {
  constexpr std::size_t kLongest = kWordDigits + 4;
  char* const end = scratch.allocate(kLongest) + kLongest;
  char* start = end;
  auto left = static_cast<std::uint64_t>(std::abs(digits));
  for (; places > 0; --places, left /= 10) {
    if (start != end || left % 10 != 0) *--start = static_cast<char>('0' + left % 10);
  }
  if (start != end) *--start = '.';
  do {
    *--start = static_cast<char>('0' + left % 10);
  } while ((left /= 10) != 0);
  if (digits < 0) *--start = '-';
  return {start, end};
}

Value exactFromText(std::string_view canonical, Type type, Scratch& scratch) {
  Value value = Value::of(type, scratch.keep(canonical), datatypeOf(type));
  readExact(value, type);
  return value;
}

/// Reads a number without a sign that is sure to fit a word, or else returns false and changes nothing.
bool readShortExact(Value& value) {
  const std::string_view text = value.text();
  if (text.empty() || text.size() >= kWordDigits) return false;
  std::int64_t whole = 0;
  std::size_t afterPoint = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (isDigit(text[i])) {
      whole = whole * 10 + (text[i] - '0');
    } else if (text[i] != '.' || i == 0 || value.type == Type::Integer || std::exchange(afterPoint, i + 1) != 0) {
      return false;
    }
  }
  value.whole = whole;
  value.fraction = afterPoint == 0 ? 0 : static_cast<std::int32_t>(text.size() - afterPoint);
  return true;
}

template <class Floating>
double parsed(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Floating result = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), result).ec == std::errc{}) return result;
  // Too large or too small, and the exponent or the digits before the point tell which.
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  const auto point = static_cast<double>(std::min(text.find('.'), mark));
  const double exponent = mark < text.size() ? std::strtod(std::string(text.substr(mark + 1)).c_str(), nullptr) : 0;
  const bool isLarge = point - static_cast<double>(text.find_first_of("123456789")) + exponent > 0;
  return std::copysign(isLarge ? std::numeric_limits<double>::infinity() : 0.0, text.starts_with('-') ? -1.0 : 1.0);
}

/// The shortest text that reads back as the same number.
std::string shortest(const Value& number, std::chars_format format) {
  std::array<char, 400> text{};
  const auto end = number.type == Type::Float
                       ? std::to_chars(text.begin(), text.end(), static_cast<float>(number.real), format)
                       : std::to_chars(text.begin(), text.end(), number.real, format);
  return {text.data(), end.ptr};
}

std::string floatingText(const Value& number) {
  if (std::isnan(number.real)) return "NaN";
  if (std::isinf(number.real)) return number.real < 0 ? "-INF" : "INF";
  const std::string text = shortest(number, std::chars_format::scientific);
  const std::size_t mark = text.find('e');
  return text.substr(0, mark) + (text.find('.') == std::string::npos ? ".0E" : "E") +
         std::to_string(std::stoi(text.substr(mark + 1)));
}

double promoted(const Value& number, Type type) {
  return type == Type::Float ? static_cast<float>(toDouble(number)) : toDouble(number);
}

/// What big::calculate() gives, for the usual cases; None for the others.
Value divideInWords(const Value& a, const Value& b, Scratch& scratch) {
  if (b.whole == 0) return {};
  if (a.fraction >= b.fraction && a.whole % b.whole == 0)
    return exactNumber(a.whole / b.whole, a.fraction - b.fraction, Type::Decimal, scratch);
  const Int128 dividend = Int128{a.whole} * kPowers[kWordDigits];
  if (dividend % b.whole == 0)
    return exactNumber(dividend / b.whole, kWordDigits + a.fraction - b.fraction, Type::Decimal, scratch);
  // The quotient ends unless the divisor has a factor, other than 2 and 5, that the dividend lacks.
  std::int64_t factors = std::abs(b.whole) >> std::countr_zero(static_cast<std::uint64_t>(b.whole));
  while (factors % 5 == 0) factors /= 5;
  if (a.fraction < b.fraction || a.whole % factors == 0) return {};
  const Int128 divisor = Int128{std::abs(b.whole)} * kPowers[a.fraction - b.fraction];
  if (Int128{std::abs(a.whole)} * 10 < divisor) return {};
  const Int128 digits = (2 * (a.whole < 0 ? -dividend : dividend) + divisor) / (2 * divisor);
  return exactNumber((a.whole < 0) != (b.whole < 0) ? -digits : digits, kWordDigits, Type::Decimal, scratch);
}

Value calculateInWords(Arithmetic operation, const Value& a, const Value& b, Type type, Scratch& scratch) {
  if (operation == Arithmetic::Multiply) {
    return exactNumber(Int128{a.whole} * b.whole, a.fraction + b.fraction, type, scratch);
  }
  const int places = std::max(a.fraction, b.fraction);
  if (operation == Arithmetic::Add) return exactNumber(scaled(a, places) + scaled(b, places), places, type, scratch);
  if (operation == Arithmetic::Subtract) {
    return exactNumber(scaled(a, places) - scaled(b, places), places, type, scratch);
  }
  return divideInWords(a, b, scratch);
}

double roundedFloating(double number, Rounding rounding) {
  if (rounding == Rounding::Up) return std::ceil(number);
  if (rounding == Rounding::TowardsZero) return std::trunc(number);
  const double floor = std::floor(number);
  return rounding == Rounding::Nearest && number - floor >= 0.5 ? std::copysign(floor + 1, number) : floor;
}

}  // namespace

bool readExact(Value& value, Type type) {
  const std::string_view text = value.text();
  value.type = type;
  if (readShortExact(value)) return true;
  std::size_t digits = 0;
  bool afterPoint = false;
  for (const char c : text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0)) {
    if (isDigit(c)) {
      ++digits;
      value.inText = value.inText || value.whole >= kPowers[kWordDigits - 1] || value.fraction == kWordDigits;
      if (value.inText) continue;
      value.whole = value.whole * 10 + (c - '0');
      if (afterPoint) ++value.fraction;
    } else if (c != '.' || type == Type::Integer || std::exchange(afterPoint, true)) {
      return false;
    }
  }
  if (text.starts_with('-')) value.whole = -value.whole;
  return digits > 0;
}

bool readFloating(Value& value, Type type) {
  const std::string_view text = value.text();
  value.type = type;
  if (text == "NaN" || text == "INF" || text == "+INF" || text == "-INF") {
    value.real = text == "NaN" ? std::nan("") : std::copysign(HUGE_VAL, text[0] == '-' ? -1.0 : 1.0);
    return true;
  }
  const auto isValid = [](std::string_view part, Type as) {
    Value probe = Value::string(part);
    return readExact(probe, as);
  };
  const auto mark = static_cast<std::size_t>(
      std::find_if(text.begin(), text.end(), [](char c) { return c == 'e' || c == 'E'; }) - text.begin());
  if (!isValid(text.substr(0, mark), Type::Decimal)) return false;
  if (mark < text.size() && !isValid(text.substr(mark + 1), Type::Integer)) return false;
  value.real = type == Type::Float ? parsed<float>(text) : parsed<double>(text);
  return true;
}

std::string_view canonicalNumber(const Value& number, Scratch& scratch) {
  if (!number.isExact()) return scratch.keep(floatingText(number));
  if (number.inText) return scratch.keep(exactText(number));
  if (number.fraction == 0) {
    constexpr std::size_t kLongest = 20;
    char* text = scratch.allocate(kLongest);
    return {text, std::to_chars(text, text + kLongest, number.whole).ptr};
  }
  return withPoint(number.whole, number.fraction, scratch);
}

double toDouble(const Value& number) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53U;
  if (!number.isExact()) return number.real;
  if (number.inText || (number.fraction > 0 && std::abs(number.whole) > kExact)) {
    return parsed<double>(exactText(number));
  }
  return static_cast<double>(number.whole) / static_cast<double>(kPowers[number.fraction]);
}

Value exactNumber(Int128 digits, int places, Type type, Scratch& scratch) {
  if (auto word = static_cast<std::int64_t>(digits); word == digits) {
    for (; places > 0 && word % 10 == 0; --places) word /= 10;
    digits = word;
  } else {
    constexpr int kAtOnce = 6;
    for (; places >= kAtOnce && digits % kPowers[kAtOnce] == 0; places -= kAtOnce) digits /= kPowers[kAtOnce];
    for (; places > 0 && digits % 10 == 0; --places) digits /= 10;
  }
  if (digits <= -kPowers[kWordDigits] || digits >= kPowers[kWordDigits] || places > kWordDigits) {
    return exactFromText(big::withPoint(digitsOf(digits), places), type, scratch);
  }
  Value value = Value::integer(static_cast<std::int64_t>(digits));
  value.fraction = places;
  value.type = type;
  value.tag = datatypeOf(type);
  return value;
}

Value convertNumber(const Value& number, Type type, Scratch& scratch) {
  if (type == Type::Float || type == Type::Double) return Value::floating(toDouble(number), type);
  if (!number.isExact() && !std::isfinite(number.real)) return {};
  const std::string text =
      number.isExact() ? exactText(number) : big::canonical(shortest(number, std::chars_format::fixed));
  return exactFromText(type == Type::Integer ? big::canonical(text.substr(0, text.find('.'))) : text, type, scratch);
}

Order compareLargeOrMixed(const Value& a, const Value& b) {
  if (a.isExact() && b.isExact()) {
    if (a.inText || b.inText) return big::compare(exactText(a), exactText(b));
    const int places = std::max(a.fraction, b.fraction);
    return orderOf(scaled(a, places), scaled(b, places));
  }
  const Type type = std::max(a.type, b.type);
  const double x = promoted(a, type);
  const double y = promoted(b, type);
  return std::isunordered(x, y) ? Order::Unordered : orderOf(x, y);
}

bool isZeroOrNan(const Value& number) {
  const Order order = compareNumbers(number, Value::integer(0));
  return order == Order::Equal || order == Order::Unordered;
}

Value calculate(Arithmetic operation, const Value& a, const Value& b, Scratch& scratch) {
  Type type = std::max(a.type, b.type);
  if (type >= Type::Float) {
    const double x = promoted(a, type);
    const double y = promoted(b, type);
    switch (operation) {
      case Arithmetic::Add: return Value::floating(x + y, type);
      case Arithmetic::Subtract: return Value::floating(x - y, type);
      case Arithmetic::Multiply: return Value::floating(x * y, type);
      case Arithmetic::Divide: return Value::floating(x / y, type);
    }
  }
  if (operation == Arithmetic::Divide) type = Type::Decimal;
  if (!a.inText && !b.inText) {
    if (const Value result = calculateInWords(operation, a, b, type, scratch); !result.isNone()) return result;
  }
  const std::optional<std::string> text = big::calculate(operation, exactText(a), exactText(b));
  return text ? exactFromText(*text, type, scratch) : Value{};
}

Value rounded(const Value& number, Rounding rounding, Scratch& scratch) {
  if (!number.isExact()) return Value::floating(roundedFloating(number.real, rounding), number.type);
  if (rounding == Rounding::Nearest && number.type == Type::Decimal) {
    const Value raised = calculate(Arithmetic::Add, number, exactNumber(5, 1, Type::Decimal, scratch), scratch);
    return raised.isNone() ? raised : rounded(raised, Rounding::Down, scratch);
  }
  const Value cut = convertNumber(number, Type::Integer, scratch);
  const Order side = compareNumbers(cut, number);
  int correction = 0;
  if (rounding == Rounding::Down && side == Order::Greater) correction = -1;
  if (rounding == Rounding::Up && side == Order::Less) correction = 1;
  return calculate(Arithmetic::Add, cut, exactNumber(correction, 0, number.type, scratch), scratch);
}

}  // namespace weir::engine
