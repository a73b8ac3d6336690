#include "parser/sparql/grammar.hpp"
#include "parser/vocabulary.hpp"

// Triple terms, and the reifiers and annotations that stand for triples with rdf:reifies
// (https://www.w3.org/TR/sparql12-query/#syntaxReifyingTriples).
namespace weir::parser {

ast::Term Grammar::partOfTriple(std::vector<ast::Triple>* reified) {
  if (reified != nullptr && in_.is("<<")) return reifiedTriple(*reified);
  if (in_.is("<<(")) return tripleTerm();
  if (in_.is("(") || in_.is("<<")) in_.expected("a variable, an IRI, a literal, a blank node or a triple term");
  if (in_.is("[")) return anonymous();
  std::vector<ast::Triple> none;
  return graphNode(none);
}

ast::Term Grammar::anonymous() {
  ast::Term node = freshBlankNode(in_.token().span);
  in_.expect("[");
  in_.expect("]");
  return node;
}

ast::Term Grammar::simpleVerb() {
  if (in_.written() != "a") return varOrIri();
  ast::Term type = tokenAs(ast::Term::Kind::Iri);
  type.text = iri::kType;
  return type;
}

ast::Term Grammar::quotedTriple(std::vector<ast::Triple>* reified) {
  const Span span = in_.token().span;
  in_.next();
  std::vector<ast::Term> parts;
  parts.push_back(partOfTriple(reified));
  parts.push_back(simpleVerb());
  parts.push_back(partOfTriple(reified));
  return ast::Term::triple(std::move(parts), span);
}

ast::Term Grammar::tripleTerm() {
  const Nesting nesting(*this);
  ast::Term triple = quotedTriple(nullptr);
  in_.expect(")>>");
  triple.span = in_.since(triple.span.offset);
  return triple;
}

ast::Term Grammar::reifiedTriple(std::vector<ast::Triple>& out) {
  const Nesting nesting(*this);
  ast::Term triple = quotedTriple(&out);
  ast::Term node = in_.is("~") ? reifier() : freshBlankNode(triple.span);
  in_.expect(">>");
  triple.span = in_.since(triple.span.offset);
  reify(node, std::move(triple), out);
  return node;
}

ast::Term Grammar::reifier() {
  const Span tilde = in_.token().span;
  in_.next();
  if (at(Token::Kind::Variable) || at(Token::Kind::Iri)) return varOrIri();
  if (at(Token::Kind::Blank)) return blankNode();
  return in_.is("[") ? anonymous() : freshBlankNode(tilde);
}

void Grammar::reify(const ast::Term& node, ast::Term triple, std::vector<ast::Triple>& out) {
  ast::Term reifies{ast::Term::Kind::Iri, std::string(iri::kReifies), triple.span};
  out.push_back({node, std::move(reifies), std::move(triple), {}});
}

void Grammar::annotation(const ast::Triple& annotated, std::vector<ast::Triple>& out) {
  if (!atAnnotation()) return;
  if (annotated.path)
    in_.fail(in_.token().span, "a path is no triple, so it cannot be annotated", "annotate one of its steps");
  const ast::Term triple = ast::Term::triple({annotated.subject, annotated.predicate, annotated.object},
                                             in_.since(annotated.subject.span.offset));
  while (atAnnotation()) {
    const Nesting nesting(*this);
    const ast::Term node = in_.is("~") ? reifier() : freshBlankNode(in_.token().span);
    reify(node, triple, out);
    if (!in_.accept("{|")) continue;
    propertyList(node, out);
    in_.expect("|}");
  }
}

ast::Term Grammar::groundTripleTerm(bool allowsVariables) {
  ast::Term triple = tripleTerm();
  for (const ast::Term* at = &triple; at->isTriple(); at = &at->parts()[2]) {
    const ast::Term& subject = at->parts()[0];
    if (subject.kind > ast::Term::Kind::Blank) in_.fail(subject.span, "the subject of a triple term must be an IRI");
  }
  triple.forEachLeaf([&](const ast::Term& leaf) {
    if (leaf.isBlank()) in_.fail(leaf.span, "a blank node can stand only in a pattern or a template");
    if (leaf.isVariable() && !allowsVariables)
      in_.fail(leaf.span, "VALUES cannot have variables", "build the term with BIND");
  });
  return triple;
}

ast::Expression Grammar::expressionOf(const ast::Term& term) {
  if (!term.isTriple()) return {term.isVariable() ? ast::Op::Variable : ast::Op::Constant, term};
  ast::Expression call{ast::Op::Triple, {ast::Term::Kind::None, {}, term.span}};
  for (const ast::Term& part : term.parts()) call.arguments.push_back(expressionOf(part));
  return call;
}

}  // namespace weir::parser
