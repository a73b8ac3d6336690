#include "engine/api/terms.hpp"

#include <fmt/core.h>

#include "engine/expr/strings.hpp"
#include "engine/rdf/literal.hpp"
#include "engine/rdf/triple_terms.hpp"
#include "parser/turtle/reader.hpp"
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

bool isResource(const weir::Term& term) { return term.kind == Kind::Iri || term.kind == Kind::Blank; }

Id termOfPiece(const parser::Piece& piece, parser::Piece::Index index, Dictionary& terms) {
  using parser::TermKind;
  const parser::Piece::Term& term = piece.terms[index];
  const std::string_view text = piece.textOf(term);
  const auto part = [&](parser::Piece::Index inner) { return termOfPiece(piece, inner, terms); };
  if (term.kind == TermKind::Triple) {
    const parser::Piece::Parts parts = piece.partsOf(term);
    return terms.triple({part(parts[0]), part(parts[1]), part(parts[2])});
  }
  if (term.kind == TermKind::Iri) return terms.iri(text);
  if (term.kind == TermKind::Blank) return terms.blank(text);
  if (term.kind == TermKind::LangString) return terms.intern(text, terms.language(piece.textOf(piece.terms[term.tag])));
  return terms.intern(text, term.kind == TermKind::Typed ? part(term.tag) : id::kString);
}

Id tripleOfText(const std::string& text, Dictionary& terms) {
  require(text.starts_with("<<(") && text.ends_with(")>>") && text.find_first_of("\r\n") == std::string::npos, text,
          "a triple term");
  const std::string line = "<urn:s> <urn:p> " + text + " .";
  parser::ReaderOptions options{{"<triple term>"}, parser::Syntax::NTriples};
  parser::Piece piece;
  parser::makeReader(std::make_unique<parser::StringSource>(line), options)->next(piece);
  return termOfPiece(piece, piece.quads.at(0).object, terms);
}

/// Runs `work` with a dictionary of its own, for the functions of a term.
template <class Work>
auto withOwnTerms(const Work& work) {
  try {
    Dictionary terms;
    return work(terms);
  } catch (const parser::Error& error) {
    throw weir::Error(weir::Error::Kind::Usage, error.what());
  }
}

}  // namespace

void toPublic(const Value& value, const Dictionary& terms, weir::Term& term) {
  term.language.clear();
  if (value.isTriple()) {
    term = {Kind::Triple, spellingOf(value, terms), {}, {}};
    return;
  }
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
  if (hasLanguage) term.language = terms[value.tag].text();
  const Id ofLanguage = languageAndDirection(term.language).second.empty() ? id::kLangString : id::kDirLangString;
  term.datatype = terms[hasLanguage ? ofLanguage : value.tag].text();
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
  if (term.kind == Kind::Triple) return tripleOfText(text, terms);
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
  const auto [language, direction] = languageAndDirection(term.language);
  require(isLanguageTag(language) && (language == term.language || direction == "ltr" || direction == "rtl"),
          term.language, "a language tag");
  return terms.intern(text, terms.language(term.language));
}

Quad fromPublic(const weir::Quad& quad, Dictionary& terms) {
  require(isResource(quad.subject), quad.subject.value, "allowed as a subject");
  require(quad.predicate.kind == Kind::Iri, quad.predicate.value, "allowed as a predicate");
  if (quad.graph) require(isResource(*quad.graph), quad.graph->value, "allowed as a graph's name");
  return {fromPublic(quad.subject, terms), fromPublic(quad.predicate, terms), fromPublic(quad.object, terms),
          quad.graph ? fromPublic(*quad.graph, terms) : id::kDefaultGraph};
}

}  // namespace weir::engine

namespace weir {

Term Term::triple(const Term& subject, const Term& predicate, const Term& object) {
  return engine::withOwnTerms([&](engine::Dictionary& terms) {
    const engine::Quad quad = engine::fromPublic(Quad{subject, predicate, object, {}}, terms);
    const engine::Id made = terms.triple({quad[engine::kSubject], quad[engine::kPredicate], quad[engine::kObject]});
    return engine::toPublic(terms[made], terms);
  });
}

std::array<Term, 3> Term::parts() const {
  return engine::withOwnTerms([&](engine::Dictionary& terms) {
    engine::require(kind == Kind::Triple, value, "a triple term");
    const engine::Id whole = engine::fromPublic(*this, terms);
    std::array<Term, 3> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = engine::toPublic(terms[terms[whole].parts()[i]], terms);
    return all;
  });
}

}  // namespace weir
