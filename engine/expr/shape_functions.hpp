#pragma once

#include "engine/expr/functions.hpp"

namespace weir::engine {

/// For the rules that shapes compile to:
///
///     urn:weir:work:digest(a, b, ...)     a string like a UUID, which follows from the terms; they may be unbound
///     urn:weir:work:node(a, b, ...)       a blank node with that as its label
///     urn:weir:work:wellFormed(literal)   false if it is outside the lexical space of a datatype that weir knows
///     urn:weir:work:ordered(a, b)         false for times of which one has no zone, if its zone would decide their
///     order
void defineShapeFunctions(Functions& functions);

}  // namespace weir::engine
