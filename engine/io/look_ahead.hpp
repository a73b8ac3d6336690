#pragma once

#include <memory>

#include "engine/rdf/dictionary.hpp"
#include "parser/piece.hpp"

namespace weir::engine {

/// To find a name in a large dictionary takes three trips to memory, one after the other, and a small event has no
/// other work to do meanwhile. This reader stays one event ahead, and has the dictionary fetch that event's names while
/// the one before is processed. An error comes in its turn. `reader` must never wait for its input.
std::unique_ptr<parser::PieceReader> lookingAhead(std::unique_ptr<parser::PieceReader> reader, const Dictionary& terms);

}  // namespace weir::engine
