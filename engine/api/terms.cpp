#include "engine/api/terms.hpp"

#include <fmt/core.h>

#include "engine/expr/strings.hpp"
#include "engine/rdf/literal.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using Kind = weir::Term::Kind;

void require(bool holds, std::string_view text, std::string_view what) {
  if (!holds || !parser::isValidUtf8(text))
    throw parser::SyntaxError(fmt::format("\"{}\" is not {}", parser::excerpt(text), what));
}

Id iriOf(const std::string& text, Dictionary& terms) {
  require(parser::hasScheme(text) && canBeIri(text), text, "an absolute IRI");
  return terms.iri(text);
}

}  // namespace

void toPublic(const Value& value, const Dictionary& terms, weir::Term& term) {
  term.language.clear();
  if (!value.isLiteral()) {
    term.kind = value.type == Type::Iri ? Kind::Iri : Kind::Blank;
    term.value = value.text();
    term.datatype.clear();
    return;
  }
  Scratch scratch;
  const bool hasLanguage = value.type == Type::LangString;
  term.kind = Kind::Literal;
  term.value = lexicalForm(value, scratch);
  term.datatype = terms[hasLanguage ? id::kLangString : value.tag].text();
  if (hasLanguage) term.language = terms[value.tag].text();
}

weir::Term toPublic(const Value& value, const Dictionary& terms) {
  weir::Term term;
  toPublic(value, terms, term);
  return term;
}

weir::Quad toPublic(const Quad& quad, const Dictionary& terms) {
  const auto term = [&](Position position) { return toPublic(terms[quad[position]], terms); };
  return {term(kSubject), term(kPredicate), term(kObject),
          quad[kGraph] == id::kDefaultGraph ? std::nullopt : std::optional(term(kGraph))};
}

Id fromPublic(const weir::Term& term, Dictionary& terms) {
  const std::string& text = term.value;
  if (term.kind == Kind::Iri) return iriOf(text, terms);
  if (term.kind == Kind::Blank) {
    const auto isPlain = [](char c) {
      return parser::isAlnum(c) || c == '_' || c == '-' || c == '.' || (c & 0x80) != 0;
    };
    require(!text.empty() && std::all_of(text.begin(), text.end(), isPlain) && text[0] != '-' && text[0] != '.' &&
                !text.ends_with('.'),
            text, "a blank node's label");
    return terms.blank(text);
  }
  require(true, text, "UTF-8");
  if (term.language.empty())
    return terms.intern(text, term.datatype.empty() ? id::kString : iriOf(term.datatype, terms));
  require(isLanguageTag(term.language), term.language, "a language tag");
  return terms.intern(text, terms.language(term.language));
}

Quad fromPublic(const weir::Quad& quad, Dictionary& terms) {
  require(quad.subject.kind != Kind::Literal, quad.subject.value, "allowed as a subject");
  require(quad.predicate.kind == Kind::Iri, quad.predicate.value, "allowed as a predicate");
  if (quad.graph) require(quad.graph->kind != Kind::Literal, quad.graph->value, "allowed as a graph's name");
  return {fromPublic(quad.subject, terms), fromPublic(quad.predicate, terms), fromPublic(quad.object, terms),
          quad.graph ? fromPublic(*quad.graph, terms) : id::kDefaultGraph};
}

}  // namespace weir::engine
