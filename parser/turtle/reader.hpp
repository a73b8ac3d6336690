#pragma once

#include <memory>

#include "parser/byte_source.hpp"
#include "parser/options.hpp"
#include "parser/piece.hpp"

namespace weir::parser {

enum class Syntax { TriG, Turtle, NQuads, NTriples, Patch };

struct ReaderOptions : Options {
  Syntax syntax = Syntax::TriG;
  bool wholeDocument = false;  ///< the input is one unit: blocks are neither limited in size nor told apart
  bool hasMessages = false;    ///< a block is an RDF message, even if the text declares no version that has them
  bool tracksPlaces = false;   ///< fill in Piece::place
  bool tracksQuads = false;    ///< fill in Piece::places; blocks may then have any size
  /// For a log, which an older release may have written: it may name the engine's graphs, and have ill-formed literals.
  bool admitsEngineGraphs = false;
  RowOptions rows;
};

/// A streaming reader that hands over each block without looking past its last byte.
std::unique_ptr<PieceReader> makeReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options);

}  // namespace weir::parser
