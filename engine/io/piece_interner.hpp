#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "parser/piece.hpp"

namespace weir::engine {

/// The statements of a piece, wherever they are kept.
struct PieceView {
  const char* text = nullptr;
  std::span<const parser::Piece::Term> terms;
  std::span<const parser::Piece::Quad> quads;

  static PieceView of(const parser::Piece& piece) { return {piece.text.data(), piece.terms, piece.quads}; }
  std::string_view textOf(parser::Piece::Index index) const {
    return {text + terms[index].offset, terms[index].length};
  }
};

/// Makes terms and quads of one piece after another. It is no root: after a safepoint, start() or resume() must
/// come first.
class PieceInterner {
 public:
  using Index = parser::Piece::Index;
  /// The scope of RDF Patch, where a later patch must be able to name a blank node again.
  static constexpr std::uint64_t kPatches = UINT64_MAX;

  explicit PieceInterner(Dictionary& terms) : terms_(terms) {}

  /// A label means one blank node within a scope.
  void start(const PieceView& piece, std::uint64_t scope);
  /// The same for a piece that has the terms of the one before in their places, but for those that are then forgotten.
  void resume(const PieceView& piece, std::uint64_t scope);
  void forget(Index index) { ids_[index] = id::kUnbound; }
  /// Adds all its quads. Those of its default graph go to `graph`.
  void addQuads(Id graph, std::vector<Quad>& quads);
  /// One of its terms, which is only interned if it has to be. It lasts as long as the piece.
  Value valueOf(Index index);
  /// A blank node that this has made, as it would be in another scope.
  Id rescoped(Id blank, std::uint64_t scope);

 private:
  Id intern(Index index) { return ids_[index] != id::kUnbound ? ids_[index] : internFirst(index, hashOf(index)); }
  Id internFirst(Index index, Hash hash);
  Hash hashOf(Index index) const;
  void guess(Index index);
  Id blankOf(char kind, std::string_view label, std::uint64_t scope);

  Dictionary& terms_;
  PieceView piece_;
  std::uint64_t scope_ = 0;
  Epoch epoch_ = 0;  ///< at the last resume()
  std::vector<Id> ids_;
  std::vector<Id> earlierIds_;  ///< of the piece before; they are only guesses
  std::vector<Hash> hashes_;
  std::string label_;
};

}  // namespace weir::engine
