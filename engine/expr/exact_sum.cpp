#include "engine/expr/exact_sum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "engine/rdf/big_decimal.hpp"
#include "engine/rdf/literal.hpp"
#include "engine/rdf/number.hpp"

namespace weir::engine {
namespace {

constexpr int kMantissaBits = 53;
constexpr int kLowestExponent = -1074 - kMantissaBits;
constexpr int kLimbBits = 32;
constexpr Int128 kLimb = Int128{1} << kLimbBits;
/// A fixed-point number wide enough for any double. Carries are only made when it is read.
using Limbs = std::array<Int128, 70>;

/// Leaves every limb but the last in [0, kLimb).
void carry(Limbs& limbs) {
  for (std::size_t i = 0; i + 1 < limbs.size(); ++i) {
    limbs[i + 1] += limbs[i] >> kLimbBits;
    limbs[i] &= kLimb - 1;
  }
}

bool scaleUp(Int128& digits, int places) {
  for (; places > 0; --places) {
    if (__builtin_mul_overflow(digits, 10, &digits)) return false;
  }
  return true;
}

}  // namespace

struct ExactSum::Rest {
  std::string large = "0";  ///< the integers and decimals that do not fit
  bool hasOverflowed = false;
  Limbs limbs{};
  std::int64_t notANumber = 0;
  std::int64_t infinite = 0;
  std::int64_t minusInfinite = 0;
};

ExactSum::ExactSum() = default;
ExactSum& ExactSum::operator=(ExactSum&& other) noexcept = default;
ExactSum::~ExactSum() = default;

ExactSum::Rest& ExactSum::rest() {
  if (!rest_) rest_ = std::make_unique<Rest>();
  return *rest_;
}

bool ExactSum::addSmall(const Value& number, std::int64_t count) {
  constexpr Int128 kLargest = Int128{1} << 120U;
  if (number.inText) return false;
  Int128 sum = digits_;
  Int128 term = Int128{number.whole} * count;
  if (!scaleUp(sum, number.fraction - places_) || !scaleUp(term, places_ - number.fraction) ||
      __builtin_add_overflow(sum, term, &sum) || sum > kLargest || sum < -kLargest) {
    return false;
  }
  digits_ = sum;
  places_ = std::max(places_, number.fraction);
  return true;
}

void ExactSum::addFloating(double number, std::int64_t count) {
  Rest& state = rest();
  if (!std::isfinite(number)) {
    (std::isnan(number) ? state.notANumber : (number > 0 ? state.infinite : state.minusInfinite)) += count;
    return;
  }
  int exponent = 0;
  const auto mantissa = static_cast<std::int64_t>(std::ldexp(std::frexp(number, &exponent), kMantissaBits));
  const int position = exponent - kMantissaBits - kLowestExponent;
  const Int128 shifted = Int128{mantissa} * (Int128{1} << position % kLimbBits);
  state.limbs[position / kLimbBits] += (shifted & (kLimb - 1)) * count;
  state.limbs[position / kLimbBits + 1] += (shifted >> kLimbBits) * count;
}

void ExactSum::add(const Value& number, std::int64_t count) {
  if (!number.isExact()) {
    (number.type == Type::Float ? floats_ : doubles_) += count;
    return addFloating(number.real, count);
  }
  if (number.type == Type::Decimal) decimals_ += count;
  if (addSmall(number, count)) return;
  std::optional<std::string> sum = big::calculate(Arithmetic::Multiply, number.text(), std::to_string(count));
  if (sum) sum = big::calculate(Arithmetic::Add, rest().large, *sum);
  if (sum) {
    rest().large = *sum;
  } else {
    rest().hasOverflowed = true;
  }
}

double ExactSum::floatingPart() const {
  if (rest_->notANumber > 0 || (rest_->infinite > 0 && rest_->minusInfinite > 0)) return std::nan("");
  if (rest_->infinite > 0 || rest_->minusInfinite > 0) return rest_->infinite > 0 ? HUGE_VAL : -HUGE_VAL;
  Limbs limbs = rest_->limbs;
  carry(limbs);
  const bool isNegative = limbs.back() < 0;
  if (isNegative) {
    for (Int128& limb : limbs) limb = -limb;
    carry(limbs);
  }
  std::size_t top = limbs.size() - 1;
  while (top > 2 && limbs[top] == 0) --top;
  // Three limbs hold more bits than a double; the lowest bit stands for all that follow, so it rounds correctly.
  const bool hasMore = std::any_of(limbs.begin(), limbs.begin() + top - 2, [](Int128 limb) { return limb != 0; });
  const Int128 leading = ((limbs[top] * kLimb + limbs[top - 1]) * kLimb + limbs[top - 2]) | (hasMore ? 1 : 0);
  const double size = std::ldexp(static_cast<double>(leading), static_cast<int>(top - 2) * kLimbBits + kLowestExponent);
  return isNegative ? -size : size;
}

Value ExactSum::value(Scratch& scratch) const {
  Value exact = exactNumber(digits_, places_, Type::Decimal, scratch);
  if (rest_ && rest_->hasOverflowed) return {};
  if (rest_ && rest_->large != "0") {
    exact = calculate(Arithmetic::Add, exact, decodeLiteral(rest_->large, id::kDecimal), scratch);
    if (exact.isNone()) return exact;
  }
  if (floats_ > 0 || doubles_ > 0) {
    return Value::floating(floatingPart() + toDouble(exact), doubles_ > 0 ? Type::Double : Type::Float);
  }
  return decimals_ > 0 ? exact : convertNumber(exact, Type::Integer, scratch);
}

void ExactSum::transfer(Archive& archive) {
  archive(digits_, places_, decimals_, floats_, doubles_);
  if (!archive.pass(rest_ != nullptr)) return;
  Rest& state = rest();
  archive(state.large, state.hasOverflowed, state.notANumber, state.infinite, state.minusInfinite);
  for (Int128& limb : state.limbs) archive(limb);
}

}  // namespace weir::engine
