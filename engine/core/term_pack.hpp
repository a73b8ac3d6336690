#pragma once

#include <span>
#include <vector>

#include "engine/base/flat_buffer.hpp"
#include "engine/rdf/dictionary.hpp"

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
  };
  /// What an unpacker has made of the terms so far. It starts empty for each pack.
  using Ids = std::vector<Id>;

  Range add(std::span<const Id> ids, const Dictionary& terms);
  Stretch add(std::span<const Quad> quads, const Dictionary& terms);

  void unpack(Range range, Dictionary& terms, Ids& known, std::vector<Id>& ids) const;
  void unpack(const Stretch& stretch, Dictionary& terms, Ids& known, std::vector<Quad>& quads) const;

  std::size_t bytes() const { return text_.size() + cells_.size() * sizeof(Cell); }
  void clear();

 private:
  /// One of the ids that every dictionary starts with, or else id::kFirstFree more than a place in `terms_`.
  using Cell = std::uint32_t;
  /// The text of a triple term is the cells of its parts.
  struct Term {
    std::size_t offset;
    std::uint32_t length;
    Cell tag;
  };

  std::string_view textOf(const Term& term) const { return {text_.begin() + term.offset, term.length}; }
  Cell cellOf(Id id, const Dictionary& terms);
  Id idOf(Cell cell, Dictionary& terms, Ids& known) const;

  FlatBuffer<char> text_;
  FlatBuffer<Term> terms_;
  FlatBuffer<Cell> cells_;
};

}  // namespace weir::engine
