#pragma once

#include <memory>

#include "engine/io/formats.hpp"
#include "engine/io/jsonld/context_library.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine {

/// The most that one input may take while it is read: a share of the process's cap on memory, which leaves room for the
/// copies that reading makes, and for the engine.
std::uint64_t memoryForOneInput();

/// All the pieces of an input, end to end, so that one thread can parse what another takes at little cost.
class Pieces {
 public:
  /// Compression, prefixes and lists can make a small text into any amount of data. So if `isBounded`, this throws
  /// TooLarge as soon as the pieces outgrow --max-unit-size or memoryForOneInput(), even within a statement.
  static Pieces read(std::string_view text, GraphFormat format, const parser::ReaderOptions& options,
                     const jsonld::ContextAccess& contexts, bool isBounded);

  std::size_t bytes() const;
  /// It must not outlast this.
  std::unique_ptr<parser::PieceReader> reader() const;

 private:
  class Reader;
  struct End {
    std::size_t text, terms, quads;
    std::uint64_t line, column;
    bool endsBlock;
  };

  void add(const parser::Piece& piece);

  parser::Piece all_;
  std::vector<End> ends_{End{}};
};

}  // namespace weir::engine
