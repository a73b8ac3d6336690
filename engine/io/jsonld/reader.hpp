#pragma once

#include "engine/io/jsonld/context_library.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine::jsonld {

/// Makes a block of each top-level node and each named graph, or of each element under --json-events.
std::unique_ptr<parser::PieceReader> makeReader(std::unique_ptr<parser::ByteSource> source,
                                                const parser::ReaderOptions& options, const ContextAccess& access);

}  // namespace weir::engine::jsonld
