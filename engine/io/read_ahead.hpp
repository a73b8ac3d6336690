#pragma once

#include <functional>
#include <memory>

#include "engine/io/file_source.hpp"
#include "parser/piece.hpp"

namespace weir::engine {

using OpenReader = std::function<std::unique_ptr<parser::PieceReader>(OnWait)>;

/// Reads and parses on a thread of its own. Pieces and errors come in the same order as without it, and `onWait` is
/// called on the caller's thread.
std::unique_ptr<parser::PieceReader> readAhead(const OpenReader& open, OnWait onWait);

}  // namespace weir::engine
