#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "parser/piece.hpp"

namespace weir::engine {

/// Rows of terms as text, on their way from one dictionary to another. Several threads may unpack one at a time.
class TermPack {
 public:
  struct Range {
    std::size_t first = 0;
    std::size_t size = 0;
  };
  /// All that belongs to some quads.
  struct Stretch {
    Range cells;
    Range terms;
    Range text;
  };
  /// What an unpacker has made of the terms so far. It starts empty for each pack, and must be emptied after a
  /// collection if the pack has pieces.
  using Ids = std::vector<Id>;

  Range add(std::span<const Id> ids, const Dictionary& terms);
  Stretch add(std::span<const Quad> quads, const Dictionary& terms);
  /// The piece must have no blank nodes, languages or triple terms. Its default graph stays the default graph.
  /// An IRI that the piece before had in the same place, such as a predicate, is not packed again.
  Stretch add(const parser::Piece& piece);

  void unpack(Range range, Dictionary& terms, Ids& known, std::vector<Id>& ids) const;
  void unpack(const Stretch& stretch, Dictionary& terms, Ids& known, std::vector<Quad>& quads) const;
  /// Asks for the start of what another core has written, some time before it is unpacked.
  void prefetch(const Stretch& stretch) const;

  std::size_t bytes() const { return text_.size() + cells_.size() * sizeof(Cell); }
  void clear();

 private:
  /// One of the ids that every dictionary starts with, or else id::kFirstFree more than a place in `terms_`. Only
  /// pieces share such a place.
  using Cell = std::uint32_t;
  /// The text of a triple term is the cells of its parts.
  struct Term {
    std::size_t offset;
    std::uint32_t length;
    Cell tag;
  };

  /// The empty stretch at the end.
  Stretch open() const { return {{cells_.size()}, {terms_.size()}, {text_.size()}}; }
  /// With all that has been added since.
  Stretch closed(Stretch stretch) const;
  std::string_view textOf(const Term& term) const { return {text_.data() + term.offset, term.length}; }
  bool isIri(Cell cell, std::string_view text) const;
  Cell cellOf(Id id, const Dictionary& terms);
  Id idOf(Cell cell, Dictionary& terms, Ids& known) const;

  std::string text_;
  std::vector<Term> terms_;
  std::vector<Cell> cells_;
  std::vector<Cell> ofPiece_;  ///< for each term of the latest piece; 0 before the first
};

}  // namespace weir::engine
