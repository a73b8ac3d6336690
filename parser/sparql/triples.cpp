#include <fmt/core.h>

#include <charconv>
#include <limits>

#include "parser/sparql/grammar.hpp"
#include "parser/vocabulary.hpp"

namespace weir::parser {
namespace {

using ast::Path;
using ast::Term;
using ast::Triple;

Term iriTerm(std::string_view iri, Span span) { return {Term::Kind::Iri, std::string(iri), span}; }

Path wrap(Path::Kind kind, Path inner) {
  Path path{kind, {}, {}};
  path.parts.push_back(std::move(inner));
  return path;
}

}  // namespace

Term Grammar::tokenAs(Term::Kind kind) {
  const Span span = in_.token().span;
  return {kind, in_.take(), span};
}

Term Grammar::variable() {
  if (!at(Token::Kind::Variable)) in_.expected("a variable");
  if (place_ == Place::InsertData || place_ == Place::DeleteData) {
    in_.fail(in_.token().span, "INSERT DATA and DELETE DATA cannot have variables", "drop DATA and add a WHERE clause");
  }
  return tokenAs(Term::Kind::Variable);
}

Term Grammar::iri() {
  if (!at(Token::Kind::Iri)) in_.expected("an IRI");
  return tokenAs(Term::Kind::Iri);
}

Term Grammar::varOrIri() {
  if (at(Token::Kind::Variable)) return variable();
  if (!at(Token::Kind::Iri)) in_.expected("a variable or an IRI");
  return iri();
}

bool Grammar::atLiteral() const {
  return at(Token::Kind::String) || at(Token::Kind::Number) || in_.is("TRUE") || in_.is("FALSE");
}

Term Grammar::literal() {
  if (!atLiteral()) in_.expected("a literal");
  if (!at(Token::Kind::String)) {
    const std::string_view datatype = at(Token::Kind::Number) ? in_.token().datatype : iri::kBoolean;
    Term term = tokenAs(Term::Kind::Typed);
    if (lastNumber_.tag() != datatype) lastNumber_ = Term::literal(Term::Kind::Typed, {}, std::string(datatype));
    term.details = lastNumber_.details;
    if (datatype == iri::kBoolean) term.text = lowerCase(term.text);
    return term;
  }
  Term term = tokenAs(Term::Kind::String);
  if (at(Token::Kind::Language)) {
    term = Term::literal(Term::Kind::LangString, std::move(term.text), in_.take(), term.span);
  } else if (in_.accept("^^")) {
    term = Term::literal(Term::Kind::Typed, std::move(term.text), iri().text, term.span);
  }
  term.span = in_.since(term.span.offset);
  return term;
}

std::uint64_t Grammar::integer() {
  if (!at(Token::Kind::Number) || in_.token().datatype != iri::kInteger || !isDigit(in_.token().text[0])) {
    in_.expected("a whole number without a sign");
  }
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int64_t>::max() / 2;
  const std::string digits = in_.take();
  std::uint64_t value = kLargest;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return std::min(value, kLargest);
}

void Grammar::refuseBlankNode(Span span) const {
  if (place_ == Place::DeleteTemplate || place_ == Place::DeleteData) {
    in_.fail(span, "a blank node cannot be deleted by name", "match it with a variable in a WHERE clause");
  }
}

Term Grammar::blankNode() {
  Term term = tokenAs(Term::Kind::Blank);
  refuseBlankNode(term.span);
  if (place_ == Place::Where && patternOfLabel_.emplace(term.text, basicPattern_).first->second != basicPattern_) {
    in_.fail(term.span, "this blank node label is used in another basic graph pattern", "use a variable");
  }
  if (place_ == Place::InsertData && language_ == Language::Update &&
      operationOfLabel_.emplace(term.text, rules_).first->second != rules_) {
    in_.fail(term.span, "this blank node label is used in another operation");
  }
  return term;
}

Term Grammar::freshBlankNode(Span span) {
  refuseBlankNode(span);
  return {Term::Kind::Blank, fmt::format("-{}", ++freshBlankNodes_), span};
}

bool Grammar::atTriples() const {
  return at(Token::Kind::Variable) || at(Token::Kind::Iri) || at(Token::Kind::Blank) || atLiteral() || in_.is("[") ||
         in_.is("(") || in_.is("<<") || in_.is("<<(");
}

bool Grammar::atVerb() const {
  return at(Token::Kind::Variable) || at(Token::Kind::Iri) || in_.written() == "a" ||
         (place_ == Place::Where && (in_.is("^") || in_.is("!") || in_.is("(")));
}

void Grammar::triplesSameSubject(std::vector<Triple>& out) {
  const std::size_t before = out.size();
  const Term subject = graphNode(out);
  if (out.size() == before || atVerb()) propertyList(subject, out);
}

void Grammar::verb(Triple& triple) {
  if (!atVerb()) in_.expected("a predicate");
  if (at(Token::Kind::Variable)) {
    triple.predicate = variable();
    return;
  }
  const std::uint64_t start = offset();
  Path path = place_ == Place::Where ? pathAlternative() : pathLink();
  triple.predicate.span = in_.since(start);
  if (path.kind == Path::Kind::Link) {
    triple.predicate.kind = Term::Kind::Iri;
    triple.predicate.text = std::move(path.iri);
  } else {
    triple.path = std::make_shared<const Path>(std::move(path));
  }
}

void Grammar::propertyList(const Term& subject, std::vector<Triple>& out) {
  for (;;) {
    Triple triple{subject, {}, {}, {}};
    verb(triple);
    do {
      triple.object = graphNode(out);
      if (!in_.is(",") && !atAnnotation()) {
        out.push_back(std::move(triple));
        break;
      }
      out.push_back(triple);
      annotation(triple, out);
    } while (in_.accept(","));
    if (!in_.is(";")) return;
    while (in_.accept(";")) continue;
    if (!atVerb()) return;
  }
}

Term Grammar::graphNode(std::vector<Triple>& out) {
  if (at(Token::Kind::Variable)) return variable();
  if (at(Token::Kind::Iri)) return iri();
  if (at(Token::Kind::Blank)) return blankNode();
  if (atLiteral()) return literal();
  if (in_.is("(")) return collection(out);
  if (in_.is("<<(")) return tripleTerm();
  if (in_.is("<<")) return reifiedTriple(out);
  if (!in_.is("[")) in_.expected("a variable, an IRI, a literal or a blank node");
  const Nesting nesting(*this);
  Term node = freshBlankNode(in_.token().span);
  in_.next();
  if (!in_.is("]")) propertyList(node, out);
  in_.expect("]");
  return node;
}

Term Grammar::collection(std::vector<Triple>& out) {
  const Nesting nesting(*this);
  const Span span = in_.token().span;
  in_.next();
  const auto nextCell = [&] { return in_.accept(")") ? iriTerm(iri::kNil, span) : freshBlankNode(span); };
  Term head = nextCell();
  for (Term cell = head; cell.isBlank();) {
    Term item = graphNode(out);
    out.push_back({cell, iriTerm(iri::kFirst, span), std::move(item), {}});
    Term rest = nextCell();
    out.push_back({std::move(cell), iriTerm(iri::kRest, span), rest, {}});
    cell = std::move(rest);
  }
  return head;
}

Path Grammar::pathAlternative() {
  Path first = pathSequence();
  if (!in_.is("|")) return first;
  Path path = wrap(Path::Kind::Alternative, std::move(first));
  while (in_.accept("|")) path.parts.push_back(pathSequence());
  return path;
}

Path Grammar::pathSequence() {
  Path first = pathElement();
  if (!in_.is("/")) return first;
  Path path = wrap(Path::Kind::Sequence, std::move(first));
  for (Nesting nesting(*this, 0); in_.accept("/"); nesting.deepen()) path.parts.push_back(pathElement());
  return path;
}

Path Grammar::pathElement() {
  const bool inverted = in_.accept("^");
  Path path = pathPrimary();
  if (in_.accept("?")) {
    path = wrap(Path::Kind::ZeroOrOne, std::move(path));
  } else if (in_.accept("*")) {
    path = wrap(Path::Kind::ZeroOrMore, std::move(path));
  } else if (in_.accept("+")) {
    path = wrap(Path::Kind::OneOrMore, std::move(path));
  }
  return inverted ? wrap(Path::Kind::Inverse, std::move(path)) : path;
}

Path Grammar::pathLink() {
  const Span span = in_.token().span;
  if (in_.written() != "a") return {Path::Kind::Link, iri().text, {}, span};
  in_.next();
  return {Path::Kind::Link, std::string(iri::kType), {}, span};
}

Path Grammar::pathPrimary() {
  if (in_.is("(")) {
    const Nesting nesting(*this);
    in_.next();
    Path path = pathAlternative();
    in_.expect(")");
    return path;
  }
  if (!in_.accept("!")) return pathLink();
  Path path{Path::Kind::Negated, {}, {}};
  const bool isList = in_.accept("(");
  if (isList && in_.accept(")")) return path;
  do {
    path.parts.push_back(in_.accept("^") ? wrap(Path::Kind::Inverse, pathLink()) : pathLink());
  } while (isList && in_.accept("|"));
  if (isList) in_.expect(")");
  return path;
}

void Grammar::triplesTemplate(std::vector<Triple>& out) {
  while (atTriples()) {
    triplesSameSubject(out);
    if (!in_.accept(".")) return;
  }
}

ast::Template Grammar::quads(Place place, bool allowsGraphs) {
  place_ = place;
  in_.expect("{");
  ast::Template graphs;
  for (;;) {
    if (atTriples()) triplesTemplate(graphs.emplace_back().triples);
    if (!allowsGraphs || !in_.accept("GRAPH")) break;
    graphs.push_back({templateGraph(), {}});
    in_.expect("{");
    triplesTemplate(graphs.back().triples);
    if (!in_.accept("}")) in_.expected("\".\" or \"}\"");
    in_.accept(".");
  }
  if (!in_.accept("}")) in_.expected("\".\" or \"}\"");
  place_ = Place::Where;
  return graphs;
}

}  // namespace weir::parser
