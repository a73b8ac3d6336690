#pragma once

#include "engine/plan/planner.hpp"

namespace weir::engine {

/// The ports through which a maintained rule takes the rows of a rewritten source.
enum RulePort : unsigned {
  kConclusion,
  kShortcut,  ///< a quad that is a chain of two others with its predicate
  kLink,      ///< a copy, in the graph of links, of a quad that is not just a shortcut
};

/// Rewrites the rules that pass something along a property T, transitivity among them,
///
///     ?x T ?y . Q(?x)  =>  Q(?y)
///
/// so that in the default graph T is only read where it is a link. Whatever a shortcut would pass on gets there link
/// by link, so the conclusions are the same; but a chain of n costs n² derivations, and not n³.
/// Where a premise is in a named graph, the rule stays as it was.
Source withLinearRecursion(const Source& source, Id linkGraph);

}  // namespace weir::engine
