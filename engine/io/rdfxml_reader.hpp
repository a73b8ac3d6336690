#pragma once

#include <memory>

#include "parser/turtle/reader.hpp"

namespace weir::engine {

/// RDF/XML through Raptor, which may open no file, address or external entity. The whole document is one block.
std::unique_ptr<parser::PieceReader> makeRdfXmlReader(std::unique_ptr<parser::ByteSource> source,
                                                      const parser::ReaderOptions& options);

}  // namespace weir::engine
