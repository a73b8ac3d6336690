#include "engine/rdf/big_decimal.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace weir::engine::big {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// Without the zeros that say nothing.
struct Parts {
  explicit Parts(std::string_view text) : negative(text.starts_with('-')) {
    text.remove_prefix(std::min(text.find_first_not_of("+-0"), text.size()));
    const std::size_t point = text.find('.');
    whole = text.substr(0, point);
    if (point != std::string_view::npos) fraction = text.substr(point + 1, text.find_last_not_of('0') - point);
    negative = negative && size() > 0;
  }

  std::size_t size() const { return whole.size() + fraction.size(); }

  /// The number times 10^places.
  Integer scaled(std::size_t places) const {
    std::string digits = std::string(whole) + std::string(fraction) + std::string(places - fraction.size(), '0');
    digits.erase(0, digits.find_first_not_of('0'));  // which would mean octal
    const Integer magnitude = digits.empty() ? Integer(0) : Integer(digits);
    return negative ? -magnitude : magnitude;
  }

  bool negative;
  std::string_view whole;
  std::string_view fraction;
};

Integer powerOfTen(std::size_t exponent) { return pow(Integer(10), static_cast<unsigned>(exponent)); }

std::string divide(Integer dividend, Integer divisor) {
  constexpr std::size_t kPrecision = 18;
  const std::string sign = (dividend < 0) != (divisor < 0) ? "-" : "";
  dividend = abs(dividend);
  divisor = abs(divisor);
  // A quotient that ends has at most as many places as the divisor has bits.
  std::size_t places = msb(divisor) + 1;
  if ((dividend * powerOfTen(places)) % divisor != 0) {
    places = kPrecision;
    for (Integer scaled = dividend * 10; scaled < divisor; scaled *= 10) ++places;
  }
  return withPoint(sign + ((2 * dividend * powerOfTen(places) + divisor) / (2 * divisor)).str(), places);
}

}  // namespace

std::string withPoint(std::string digits, std::size_t places) {
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  if (digits.size() - sign < places) digits.insert(sign, places - (digits.size() - sign), '0');
  digits.insert(digits.size() - places, 1, '.');
  return canonical(digits);
}

std::string canonical(std::string_view number) {
  const Parts parts(number);
  std::string text = parts.negative ? "-" : "";
  text += parts.whole.empty() ? "0" : parts.whole;
  if (!parts.fraction.empty()) text.append(".").append(parts.fraction);
  return text;
}

Order compare(std::string_view a, std::string_view b) {
  const Parts left(a);
  const Parts right(b);
  if (left.negative != right.negative) return left.negative ? Order::Less : Order::Greater;
  const auto magnitude = [](const Parts& parts) { return std::tuple(parts.whole.size(), parts.whole, parts.fraction); };
  return left.negative ? orderOf(magnitude(right), magnitude(left)) : orderOf(magnitude(left), magnitude(right));
}

std::optional<std::string> calculate(Arithmetic operation, std::string_view a, std::string_view b) {
  const Parts left(a);
  const Parts right(b);
  if (left.size() > kMostDigits || right.size() > kMostDigits) return {};
  const std::size_t places = std::max(left.fraction.size(), right.fraction.size());
  const Integer x = left.scaled(places);
  const Integer y = right.scaled(places);
  std::string result;
  switch (operation) {
    case Arithmetic::Add: result = withPoint((x + y).str(), places); break;
    case Arithmetic::Subtract: result = withPoint((x - y).str(), places); break;
    case Arithmetic::Multiply: result = withPoint((x * y).str(), 2 * places); break;
    case Arithmetic::Divide:
      if (y == 0) return {};
      result = divide(x, y);
  }
  if (Parts(result).size() > kMostDigits) return {};
  return result;
}

}  // namespace weir::engine::big
