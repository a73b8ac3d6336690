#pragma once

#include <functional>
#include <string>

#include "engine/rdf/dictionary.hpp"

/// Walks over triple terms (https://www.w3.org/TR/rdf12-concepts/#section-triple-terms).
namespace weir::engine {

/// Whether the term is a blank node, or a triple term with one at any depth.
bool hasBlankNode(Id term, const Dictionary& terms);
/// The term with each blank node in it replaced.
Id withBlankNodes(Id term, Dictionary& terms, const std::function<Id(Id)>& replacement);
/// Value::text(), or for a triple term its N-Triples. Neither depends on the ids that a dictionary has given out.
std::string spellingOf(const Value& value, const Dictionary& terms);

}  // namespace weir::engine
