#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/expr/expression.hpp"

/// https://www.w3.org/TR/sparql11-query/#func-strings. Lengths and positions count code points.
namespace weir::engine {

/// https://www.w3.org/TR/sparql11-query/#func-arg-compatibility
inline bool areCompatible(const Value& a, const Value& b) {
  return a.isText() && (b.type == Type::String || (b.type == Type::LangString && a.tag == b.tag));
}
/// A string in the same language as `model`.
inline Value withText(const Value& model, std::string_view text) { return Value::of(model.type, text, model.tag); }

/// In linear time.
std::size_t findText(std::string_view text, std::string_view sought);
bool languageMatches(std::string_view tag, std::string_view range);
bool isLanguageTag(std::string_view tag);
bool canBeIri(std::string_view text);
/// SUBSTR.
std::string_view characters(std::string_view text, double start, std::optional<double> length);
/// STRBEFORE or STRAFTER.
Value textBeside(Op op, const Value& text, const Value& mark);
/// STRLEN, UCASE, LCASE, ENCODE_FOR_URI and the hashes.
Value stringFunction(Op op, const Value& text, Scratch& scratch);
/// In hexadecimal.
std::string digest(Op op, std::string_view text);

}  // namespace weir::engine
