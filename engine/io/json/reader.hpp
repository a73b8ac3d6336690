#pragma once

#include "parser/turtle/reader.hpp"

namespace weir::engine::json {

/// Makes a block of each JSON value, of each element of a top-level array, or of each element under --json-events.
std::unique_ptr<parser::PieceReader> makeReader(std::unique_ptr<parser::ByteSource> source,
                                                const parser::ReaderOptions& options);

}  // namespace weir::engine::json
