#pragma once

#include <cstdint>

#include "parser/scanner.hpp"

namespace weir::parser {

/// Moves from an error in Turtle or TriG to where the next block most likely starts: after the broken block's "}" or
/// the broken statement's ".", or at a later line that opens a graph, since the closing mark may be what is missing.
void skipBrokenBlock(Scanner& in, std::uint64_t blockStart, bool insideGraph);
/// In TriG, what follows may still be the broken graph, if that lacks its "{" or has one too many. Moves past each
/// "}" that comes before any "{", as far as can be seen without waiting.
void skipRestOfGraph(Scanner& in);
/// Passes the rest of the string or IRI that an error has left the cursor in, if it has.
void skipOpenToken(Scanner& in);
/// Moves to the next white space that is outside a string.
void skipWord(Scanner& in);

}  // namespace weir::parser
