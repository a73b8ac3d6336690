#pragma once

#include "parser/turtle/reader.hpp"

namespace weir::parser {

/// RDF Patch (https://afs.github.io/rdf-delta/rdf-patch.html). A piece is a whole transaction, or a change outside any.
std::unique_ptr<PieceReader> makePatchReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options);

}  // namespace weir::parser
