#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/io/formats.hpp"
#include "engine/rdf/dictionary.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine {

enum class UnitKind { Single, Block, Document };

/// A reader for any of the formats, compressed or not.
std::unique_ptr<parser::PieceReader> makePieceReader(std::unique_ptr<parser::ByteSource> source, GraphFormat format,
                                                     parser::ReaderOptions options);

/// Turns an input's text into units of quads. Nothing of a block is given out before all of it has been read.
class UnitReader {
 public:
  struct Options {
    UnitKind unit = UnitKind::Block;
    Id graph = id::kDefaultGraph;  ///< for the triples of the input's default graph
    bool scopesBlanksToUnit = false;
    std::function<void(const std::string& prefix, const std::string& iri)> onPrefix;
    std::function<void(const std::string&)> onWarning;
  };

  /// `scopes` numbers the scopes of blank nodes across all inputs.
  UnitReader(std::unique_ptr<parser::PieceReader> reader, Options options, Dictionary& terms, std::uint64_t& scopes);

  /// Returns false at the end. After a SyntaxError it goes on with the next unit.
  bool next();
  std::vector<Quad>& quads() { return unit_; }
  const parser::Place& place() const { return piece_.place; }
  void mark(Marks& marks) const;

 private:
  bool readBlock();
  void takePiece();
  Id intern(parser::Piece::Index index);
  void openScope();

  std::unique_ptr<parser::PieceReader> reader_;
  Options options_;
  Dictionary& terms_;
  std::uint64_t& scopes_;
  parser::Piece piece_;
  std::vector<Id> ids_;
  std::vector<Quad> block_;
  std::size_t given_ = 0;  ///< of the block's quads, as single units
  std::vector<Quad> unit_;
  std::string label_;
  std::size_t scopeLength_ = 0;
  bool isDone_ = false;
};

}  // namespace weir::engine
