#include "engine/expr/datatypes.hpp"

#include <algorithm>

#include "engine/expr/casts.hpp"
#include "engine/expr/strings.hpp"
#include "engine/rdf/literal.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/temporal.hpp"
#include "engine/rdf/term_writer.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

bool isXmlName(std::string_view text, bool mayStartAnyhow) {
  for (bool isFirst = !mayStartAnyhow; !text.empty(); isFirst = false) {
    const auto [code, length] = parser::decodeUtf8(text);
    const bool isStart = parser::isNameStart(code) || code == '_' || code == ':';
    if (!isStart && (isFirst || (!parser::isNameCharacter(code) && code != '.'))) return false;
    text.remove_prefix(length);
  }
  return true;
}

/// For xsd:string and the datatypes derived from it: whether the text is among its values.
std::optional<bool> isStringOf(std::string_view text, std::string_view datatype) {
  if (!datatype.starts_with(parser::iri::kXsd)) return {};
  const std::string_view name = datatype.substr(parser::iri::kXsd.size());
  if (name == "string") return true;
  const auto isNormal = [&] { return text.find_first_of("\t\n\r") == std::string_view::npos; };
  if (name == "normalizedString") return isNormal();
  if (name == "token") return isNormal() && parser::trimmed(text) == text && text.find("  ") == std::string_view::npos;
  if (name == "language") return isLanguageTag(text);
  if (name == "NMTOKEN" || name == "Name") return !text.empty() && isXmlName(text, name == "NMTOKEN");
  if (name == "NCName") return !text.empty() && isXmlName(text, false) && text.find(':') == std::string_view::npos;
  return {};
}

/// A literal of a datatype derived from xsd:string, as the string that it is.
Value simplified(Value literal, const Dictionary& terms) {
  if (literal.type != Type::Opaque) return literal;
  if (const std::optional<bool> isValid = isStringOf(literal.text(), terms[literal.tag].text())) {
    literal = Value::of(*isValid ? Type::String : Type::Invalid, literal.text(), id::kString);
  }
  return literal;
}

Value inCanonicalForm(const Value& value, Scratch& scratch) {
  if (value.isExact() && !value.inText) {
    const Value number = exactNumber(value.whole, value.fraction, Type::Decimal, scratch);
    return number.fraction == 0 ? Value::integer(number.whole) : number;
  }
  if (value.isExact()) {
    const Value whole = convertNumber(value, Type::Integer, scratch);
    const bool isWhole = compareNumbers(whole, value) == Order::Equal;
    return decodeLiteral(canonicalNumber(isWhole ? whole : value, scratch), isWhole ? id::kInteger : id::kDecimal);
  }
  if (value.isNumeric()) return Value::floating(value.real, value.type);
  if (value.isInstant()) return makeInstant(value.type, timeOf(value), value.zone, scratch);
  if (value.type == Type::Gregorian) return makeGregorian(value.tag, localTimeOf(value), value.zone, scratch);
  if (value.type == Type::Duration) return makeDuration(durationOf(value), id::kDuration, scratch);
  if (value.type == Type::Boolean) return Value::boolean(value.whole != 0);
  return value.isText() ? value : Value{};
}

}  // namespace

Value canonicalLiteral(std::span<const Value> arguments, Dictionary& terms, Scratch& scratch) {
  return arguments.size() == 1 ? inCanonicalForm(simplified(arguments[0], terms), scratch) : Value{};
}

Value hasDatatype(std::span<const Value> arguments, Dictionary& terms, Scratch& scratch) {
  if (arguments.size() != 2 || !arguments[0].isLiteral() || arguments[1].type != Type::Iri) return {};
  const Value literal = simplified(arguments[0], terms);
  const Id datatype = terms.intern(arguments[1]);
  const std::string_view name = terms[datatype].text();
  if (literal.type == Type::Opaque) return literal.tag == datatype ? Value::boolean(true) : Value{};
  if (const std::optional<bool> fits = isStringOf(literal.text(), name))
    return Value::boolean(literal.type == Type::String && *fits);
  if (datatype == id::kLangString || datatype == id::kDirLangString) {
    return Value::boolean(literal.type == Type::LangString &&
                          languageAndDirection(terms[literal.tag].text()).second.empty() ==
                              (datatype == id::kLangString));
  }
  if (name.starts_with(parser::iri::kRdf) && name.ends_with("#PlainLiteral")) return Value::boolean(literal.isText());
  if (!isCastTarget(datatype)) return {};
  const Value value = inCanonicalForm(literal, scratch);
  if (value.isNone() || value.isText()) return Value::boolean(false);
  const Value again = decodeLiteral(lexicalForm(value, scratch), datatype);
  return Value::boolean(again.type == value.type || (again.isExact() && value.isExact()));
}

}  // namespace weir::engine
