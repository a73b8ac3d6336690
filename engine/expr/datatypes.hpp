#pragma once

#include "engine/expr/expression.hpp"

/// Extension functions on the values of literals, which entailment libraries need and SPARQL lacks.
namespace weir::engine {

/// weir:hasDatatype(literal, datatype): whether the literal's value is one of the datatype's. An ill-typed literal has
/// none. It is an error if that cannot be known.
Value hasDatatype(std::span<const Value> arguments, Dictionary& terms, Scratch& scratch);
/// weir:canonical(literal): the same term for all literals of the same value. An error if the value is not known.
Value canonicalLiteral(std::span<const Value> arguments, Dictionary& terms, Scratch& scratch);

}  // namespace weir::engine
