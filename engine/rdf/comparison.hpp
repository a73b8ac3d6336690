#pragma once

#include <cstdint>
#include <optional>

#include "engine/rdf/dictionary.hpp"
#include "engine/rdf/number.hpp"

namespace weir::engine {

/// The three values of SPARQL's logic.
enum class Truth : std::uint8_t { False, True, Error };

constexpr Truth truthOf(bool holds) { return holds ? Truth::True : Truth::False; }
constexpr Truth negated(Truth truth) { return truth == Truth::Error ? truth : truthOf(truth == Truth::False); }

Order compareOthers(const Value& a, const Value& b);
/// The order behind "<": Unordered for a NaN, Incomparable where SPARQL raises a type error.
inline Order compareValues(const Value& a, const Value& b) {
  return a.isNumeric() && b.isNumeric() ? compareNumbers(a, b) : compareOthers(a, b);
}
/// The operator "=".
Truth equalValues(const Value& a, const Value& b, const Dictionary& terms);
/// https://www.w3.org/TR/sparql11-query/#ebv
Truth effectiveBoolean(const Value& value);

Order sortOthers(const Value& a, const Value& b, const Dictionary& terms);
/// A language or a datatype goes by its name, since its id depends on what the engine has seen before.
Order formOrder(const Value& a, const Value& b, const Dictionary& terms);

/// The order of ORDER BY, in which only terms of the same value tie.
inline Order sortOrder(const Value& a, const Value& b, const Dictionary& terms) {
  return areAlikeInWords(a, b) ? orderOf(a.whole, b.whole) : sortOthers(a, b, terms);
}
/// The same, with ties broken by the form, so that only the same term ties. The values must have their text.
inline Order termOrder(const Value& a, const Value& b, const Dictionary& terms) {
  const Order order = sortOrder(a, b, terms);
  return order != Order::Equal ? order : formOrder(a, b, terms);
}

/// A coarse place on a line: if a < b, then the two have the same scale and a's position is not greater.
struct SortKey {
  Type scale;
  double position;
};
/// Nothing for the values that have no such line.
std::optional<SortKey> sortKeyOf(const Value& value);

}  // namespace weir::engine
