#pragma once

#include <string>
#include <vector>

#include "engine/io/formats.hpp"
#include "engine/io/result_reader.hpp"
#include "engine/rdf/dictionary.hpp"

namespace weir::test {

/// Terms in N-Triples; an empty one is unbound, or the default graph.
using Cells = std::vector<std::string>;
using Rows = std::vector<Cells>;

std::string cellOf(engine::Id term, const engine::Dictionary& terms);
/// The quads of a text, without repeats. Throws parser::Error.
Rows readQuads(const std::string& text, engine::GraphFormat format, const std::string& base);
Rows rowsOf(const engine::ResultSet& results, const std::vector<std::string>& variables);

/// Whether they are the same multiset, or list, once blank nodes are renamed.
bool areIsomorphic(const Rows& a, const Rows& b, bool isOrdered = false);
/// With each number in the canonical form of its datatype.
Rows withCanonicalNumbers(Rows rows);
std::string describe(const Rows& rows);

}  // namespace weir::test
