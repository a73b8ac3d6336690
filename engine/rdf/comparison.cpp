#include "engine/rdf/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/rdf/literal.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {
namespace {

Order compareInstants(const Value& a, const Value& b) {
  return orderOf(std::pair(a.whole, a.fraction), std::pair(b.whole, b.fraction));
}

/// XML Schema's partial order: a date without a zone may lie 14 hours either way.
Order compareDates(const Value& a, const Value& b) {
  constexpr std::int64_t kWidestZone = std::int64_t{14} * 3600;
  const bool oneLacksZone = (a.zone == Value::kNoZone) != (b.zone == Value::kNoZone);
  return oneLacksZone && std::abs(a.whole - b.whole) <= kWidestZone ? Order::Incomparable : compareInstants(a, b);
}

Order compareDurations(const Value& a, const Value& b) {
  const Duration x = durationOf(a);
  const Duration y = durationOf(b);
  if (x.months == y.months) return orderOf(x.time, y.time);
  return x.time == y.time ? orderOf(x.months, y.months) : Order::Incomparable;
}

Type scaleOf(const Value& value) { return value.isNumeric() ? Type::Double : value.type; }

/// Promotion to float or double is not transitive, so this goes by the nearest double and then by the exact value.
Order sortNumbers(const Value& a, const Value& b) {
  if (a.isExact() && b.isExact()) return compareNumbers(a, b);
  const double x = toDouble(a);
  const double y = toDouble(b);
  if (std::isunordered(x, y)) return orderOf(!std::isnan(x), !std::isnan(y));
  if (x != y || a.isExact() == b.isExact()) return orderOf(x, y);
  Scratch scratch;
  const Value left = convertNumber(a, Type::Decimal, scratch);
  const Value right = convertNumber(b, Type::Decimal, scratch);
  if (left.isNone() || right.isNone()) return left.isNone() == (x > 0) ? Order::Greater : Order::Less;
  return compareNumbers(left, right);
}

}  // namespace

Order compareOthers(const Value& a, const Value& b) {
  if (a.type != b.type) return Order::Incomparable;
  switch (a.type) {
    case Type::DateTime:
    case Type::Time: return compareInstants(a, b);
    case Type::Date: return compareDates(a, b);
    case Type::Gregorian: return a.tag == b.tag ? compareDates(a, b) : Order::Incomparable;
    case Type::String: return orderOf(a.text().compare(b.text()), 0);
    case Type::Boolean: return orderOf(a.whole, b.whole);
    case Type::Duration: return compareDurations(a, b);
    default: return Order::Incomparable;
  }
}

Truth equalValues(const Value& a, const Value& b, const Dictionary& terms) {
  if (a.isNone() || b.isNone()) return Truth::Error;
  if (!a.isLiteral() || !b.isLiteral() || a.type == Type::LangString || b.type == Type::LangString) {
    if (a.isTriple() && b.isTriple()) {
      const Triple x = a.parts();
      const Triple y = b.parts();
      if (x[kSubject] != y[kSubject] || x[kPredicate] != y[kPredicate]) return Truth::False;
      return equalValues(terms[x[kObject]], terms[y[kObject]], terms);
    }
    if (a.id != id::kUnbound && b.id != id::kUnbound) return truthOf(a.id == b.id);
    return truthOf(a.tag == b.tag && a.text() == b.text());
  }
  if (a.type >= Type::Opaque || b.type >= Type::Opaque) {
    return a.type == b.type && a.tag == b.tag && a.text() == b.text() ? Truth::True : Truth::Error;
  }
  const Order order = compareValues(a, b);
  const bool isUndecided =
      order == Order::Incomparable && a.tag == b.tag && (a.type == Type::Date || a.type == Type::Gregorian);
  return isUndecided ? Truth::Error : truthOf(order == Order::Equal);
}

Truth effectiveBoolean(const Value& value) {
  if (value.type == Type::Boolean) return truthOf(value.whole != 0);
  if (value.isText()) return truthOf(value.size > 0);
  if (value.isNumeric()) return truthOf(!isZeroOrNan(value));
  const bool wouldHaveOne = isIntegerType(value.tag) || (value.tag >= id::kBoolean && value.tag <= id::kDouble);
  return value.type == Type::Invalid && wouldHaveOne ? Truth::False : Truth::Error;
}

Order formOrder(const Value& a, const Value& b, const Dictionary& terms) {
  if (a.isTriple()) {
    const Triple x = a.parts();
    const Triple y = b.parts();
    const auto [own, other] = std::ranges::mismatch(x, y);
    return own == x.end() ? Order::Equal : termOrder(terms[*own], terms[*other], terms);
  }
  const Order order = orderOf(a.text().compare(b.text()), 0);
  if (order != Order::Equal || a.tag == b.tag) return order;
  if (std::min(a.tag, b.tag) < id::kFirstFree) return orderOf(a.tag, b.tag);
  return orderOf(terms[a.tag].text(), terms[b.tag].text());
}

Order sortOthers(const Value& a, const Value& b, const Dictionary& terms) {
  if (a.type == Type::Iri && b.type == Type::Iri) return orderOf(a.text().compare(b.text()), 0);
  if (a.isNumeric() && b.isNumeric()) return sortNumbers(a, b);
  if (a.isText() && b.isText()) return formOrder(a, b, terms);
  if (a.type != b.type) return orderOf(a.type, b.type);
  if (a.isInstant() || a.type == Type::Boolean) return compareInstants(a, b);
  if (a.type == Type::Gregorian) return orderOf(std::pair(a.tag, a.whole), std::pair(b.tag, b.whole));
  if (a.type == Type::Duration) {
    const Duration x = durationOf(a);
    const Duration y = durationOf(b);
    return orderOf(std::pair(x.months, x.time), std::pair(y.months, y.time));
  }
  return formOrder(a, b, terms);
}

std::optional<SortKey> sortKeyOf(const Value& value) {
  double position = 0;
  if (value.isNumeric()) {
    position = toDouble(value);
  } else if (value.isInstant() || value.type == Type::Gregorian || (value.type == Type::Duration && !value.inText)) {
    position = static_cast<double>(value.whole) + value.fraction * 1e-9;
  } else if (value.type == Type::String) {
    constexpr std::size_t kBytesInDouble = 6;
    for (std::size_t i = 0; i < kBytesInDouble; ++i) {
      position = position * 256 + (i < value.size ? static_cast<unsigned char>(value.data[i]) : 0);
    }
  } else {
    return {};
  }
  if (std::isnan(position)) return {};
  return SortKey{scaleOf(value), position};
}

}  // namespace weir::engine
