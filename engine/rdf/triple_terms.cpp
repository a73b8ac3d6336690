#include "engine/rdf/triple_terms.hpp"

#include "engine/rdf/literal.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::engine {

bool hasBlankNode(Id term, const Dictionary& terms) {
  for (; terms[term].isTriple(); term = terms[term].parts()[kObject]) {
    if (terms[terms[term].parts()[kSubject]].type == Type::Blank) return true;
  }
  return terms[term].type == Type::Blank;
}

Id withBlankNodes(Id term, Dictionary& terms, const std::function<Id(Id)>& replacement) {
  if (!terms[term].isTriple()) return terms[term].type == Type::Blank ? replacement(term) : term;
  Triple parts = terms[term].parts();
  for (Id& part : parts) part = withBlankNodes(part, terms, replacement);
  return terms.triple(parts);
}

std::string spellingOf(const Value& value, const Dictionary& terms) {
  Scratch scratch;
  if (!value.isTriple()) return std::string(lexicalForm(value, scratch));
  std::string text;
  TermWriter(terms).nTriples(value.id, text);
  return text;
}

}  // namespace weir::engine
