#pragma once

#include "engine/base/conveyor.hpp"
#include "engine/io/piece_interner.hpp"

namespace weir::engine {

/// The statements of many pieces, on their way to another core. Of each it has only what differs from the one before,
/// since the events of a stream mostly have one shape, with their predicates, classes and datatypes in the same places.
class PiecePack {
 public:
  /// Takes the pieces out in order. Several may do so at a time.
  class Reader {
   public:
    Reader(const PiecePack& pack, Dictionary& terms) : pack_(pack), interner_(terms) {}
    /// Adds the next piece's quads. Its default graph stays the default graph.
    void next(std::vector<Quad>& quads);

   private:
    const PiecePack& pack_;
    PieceInterner interner_;
    std::vector<parser::Piece::Term> terms_;
    std::span<const parser::Piece::Quad> quads_;
    std::size_t header_ = 0;
    std::size_t change_ = 0;
    std::size_t text_ = 0;
    std::size_t quad_ = 0;
  };

  /// `scope` is that of its blank nodes. The piece must have quads.
  void add(const parser::Piece& piece, std::uint64_t scope);
  std::size_t bytes() const { return text_.size() + quads_.size() * sizeof(parser::Piece::Quad); }
  void clear();

 private:
  using Index = parser::Piece::Index;
  struct Header {
    std::uint64_t scope;
    std::size_t text;
    Index terms;
    Index changes;
    Index quads;  ///< none if they are those of the piece before
  };
  /// A term other than the IRI that the piece before had in its place. Its text comes next.
  struct Change {
    Index index;
    std::uint32_t length;
    Index tag;
    parser::TermKind kind;
  };
  /// Where the text of an IRI is.
  struct Name {
    std::size_t offset = 0;
    std::size_t length = SIZE_MAX;  ///< so for a term that is no IRI
  };

  Conveyor<Header> headers_;
  Conveyor<Change> changes_;
  Conveyor<char> text_;
  Conveyor<parser::Piece::Quad> quads_;
  std::vector<Name> latestNames_;
  std::size_t latestQuads_ = 0;  ///< where they start
};

}  // namespace weir::engine
