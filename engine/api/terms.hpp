#pragma once

#include "engine/rdf/term_writer.hpp"
#include "weir/weir.hpp"

/// Between the terms of the public interface and those of the dictionary.
namespace weir::engine {

weir::Term toPublic(const Value& value, const Dictionary& terms);
/// The same, in the memory that `term` has.
void toPublic(const Value& value, const Dictionary& terms, weir::Term& term);
weir::Quad toPublic(const Quad& quad, const Dictionary& terms);

/// These throw Error for what RDF does not allow.
Id fromPublic(const weir::Term& term, Dictionary& terms);
Quad fromPublic(const weir::Quad& quad, Dictionary& terms);

}  // namespace weir::engine
