#pragma once

#include <span>

#include "engine/rdf/dictionary.hpp"

namespace weir::engine {

/// Gives the blank nodes of `fresh` the names that they have in `stored`, wherever a component of the one (triples that
/// blank nodes connect) is found again in the other. The result is isomorphic to what `fresh` was.
///
///     stored   :a :p _:s1 . _:s1 :v 1 .   :b :p _:s2 . _:s2 :v 2 .
///     fresh    :a :p _:f1 . _:f1 :v 1 .   :b :p _:f2 . _:f2 :v 3 .
///     result   :a :p _:s1 . _:s1 :v 1 .   :b :p _:f2 . _:f2 :v 3 .
///
/// It uses colour refinement and does not backtrack, so it may miss a match between very symmetric components. The
/// result depends on neither the ids nor the order of the quads. Both must be free of repeats, and share no blank node.
void reuseBlankNodes(std::span<const Quad> stored, std::span<Quad> fresh, Dictionary& terms);

}  // namespace weir::engine
