#pragma once

#include <string>
#include <vector>

namespace weir::engine::cases {

/// Terms in N-Triples; an empty one is unbound, or the default graph.
using Cells = std::vector<std::string>;
using Rows = std::vector<Cells>;

/// The row with "_:" for each blank node, and with its triple terms taken apart.
Cells outlineOf(const Cells& row);
/// Whether they are the same multiset, or list, once blank nodes are renamed.
bool areIsomorphic(const Rows& a, const Rows& b, bool isOrdered = false);

}  // namespace weir::engine::cases
