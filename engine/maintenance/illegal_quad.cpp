#include "engine/maintenance/illegal_quad.hpp"

#include <fmt/core.h>

#include "engine/rdf/term_writer.hpp"

namespace weir::engine {

std::string faultOfQuad(const Quad& quad, const Store& store) {
  const Dictionary& terms = store.terms();
  const auto fault = [&](Position position, std::string_view role, std::string_view cause) {
    return fmt::format("the template leaves out a quad whose {} is {}, {}", role,
                       parser::excerpt(TermWriter(terms).text(quad[position])), cause);
  };
  constexpr std::string_view kLiteral = "a literal; make an IRI of it with IRI(), or keep such rows out with a filter";
  for (const auto& [position, role] : {std::pair(kSubject, "subject"), {kPredicate, "predicate"}, {kGraph, "graph"}}) {
    if (terms[quad[position]].isTriple())
      return fault(position, role, "a triple term, which can only be an object; use a reifier");
  }
  if (!terms[quad[kSubject]].isResource()) return fault(kSubject, "subject", kLiteral);
  if (terms[quad[kPredicate]].isLiteral()) return fault(kPredicate, "predicate", kLiteral);
  if (terms[quad[kPredicate]].type != Type::Iri)
    return fault(kPredicate, "predicate", "a blank node; keep such rows out with FILTER isIRI()");
  return fault(kGraph, "graph", terms[quad[kGraph]].isResource() ? "the engine's own; choose another name" : kLiteral);
}

}  // namespace weir::engine
