#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parser/error.hpp"

namespace weir::parser {

enum class TermKind : std::uint8_t {
  Iri,
  Blank,      ///< with the label that the input gave it
  Anonymous,  ///< a blank node that the reader numbered
  String,
  LangString,  ///< its tag may end in a base direction, as in "ar--rtl"
  Typed,
  Triple,  ///< see Piece::partsOf()
};

/// Some statements of an input, as text: all of a block, or a stretch of a long one.
struct Piece {
  using Index = std::uint32_t;
  static constexpr Index kNone = ~Index{0};
  /// A reader ends a piece at the first statement boundary after this many quads.
  static constexpr std::size_t kFull = 512;

  struct Term {
    std::size_t offset;
    std::uint32_t length;
    Index tag;  ///< the datatype or the language, which comes earlier or later in `terms`
    TermKind kind;
    std::uint32_t hash = 0;  ///< of the text, if a later stage has filled it in
  };
  struct Quad {
    Index subject, predicate, object, graph;
  };

  std::string text;
  std::vector<Term> terms;
  std::vector<Quad> quads;
  /// Only in a transaction of RDF Patch, which is one piece: for each quad, whether it is deleted.
  std::vector<bool> deletions;
  std::vector<Place> places;  ///< where each quad ends, if the reader was asked and can tell
  std::vector<std::pair<std::string, std::string>> prefixes;
  std::vector<std::string> warnings;
  bool endsBlock = false;
  Place place;  ///< where the block starts, if the reader was asked to keep track

  std::string_view textOf(const Term& term) const { return {text.data() + term.offset, term.length}; }

  /// Makes a term of the text from `offset` to the end.
  [[gnu::flatten]] Index finishTerm(TermKind kind, std::size_t offset, Index tag = kNone) {
    // Field by field: a copy of the whole would have to wait for the narrow stores.
    Term& term = terms.emplace_back();
    term.offset = offset;
    term.length = static_cast<std::uint32_t>(text.size() - offset);
    term.tag = tag;
    term.kind = kind;
    return static_cast<Index>(terms.size() - 1);
  }
  Index addTerm(TermKind kind, std::string_view value, Index tag = kNone) {
    text += value;
    return finishTerm(kind, text.size() - value.size(), tag);
  }
  using Parts = std::array<Index, 3>;
  /// A triple term's text is the bytes of its parts' indexes.
  Index addTriple(Parts parts) {
    return addTerm(TermKind::Triple, {reinterpret_cast<const char*>(parts.data()), sizeof parts});
  }
  Parts partsOf(const Term& triple) const { return partsIn(textOf(triple)); }
  static Parts partsIn(std::string_view bytes) {
    Parts parts;
    std::memcpy(parts.data(), bytes.data(), sizeof parts);
    return parts;
  }
  /// std::swap() would move each part three times.
  void swap(Piece& other) noexcept {
    text.swap(other.text);
    terms.swap(other.terms);
    quads.swap(other.quads);
    deletions.swap(other.deletions);
    places.swap(other.places);
    prefixes.swap(other.prefixes);
    warnings.swap(other.warnings);
    std::swap(endsBlock, other.endsBlock);
    place.file.swap(other.place.file);
    std::swap(place.line, other.place.line);
    std::swap(place.column, other.place.column);
  }
  void clear() {
    text.clear();
    terms.clear();
    quads.clear();
    deletions.clear();
    places.clear();
    prefixes.clear();
    warnings.clear();
    endsBlock = false;
  }
};

/// An input, read a piece at a time.
class PieceReader {
 public:
  virtual ~PieceReader() = default;
  /// Replaces `piece` by the next one, or returns false at the end. After a SyntaxError, the pieces of the broken
  /// block that were already handed over are void, and reading goes on at the next block.
  virtual bool next(Piece& piece) = 0;
  /// False if next() would have to wait for the input. Only a reader on a thread of its own can tell.
  virtual bool isReady() { return true; }
};

}  // namespace weir::parser
