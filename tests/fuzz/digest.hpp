#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "parser/byte_source.hpp"
#include "parser/piece.hpp"

namespace weir::fuzz {

class ChoppedSource final : public parser::ByteSource {
 public:
  ChoppedSource(std::string_view text, std::size_t most) : inner_(text), most_(most) {}
  std::size_t read(char* into, std::size_t capacity) override { return inner_.read(into, std::min(capacity, most_)); }

 private:
  parser::StringSource inner_;
  std::size_t most_;
};

inline std::string spellingOf(const parser::Piece& piece, parser::Piece::Index index) {
  const parser::Piece::Term& term = piece.terms.at(index);
  if (term.kind != parser::TermKind::Triple) return std::string(piece.textOf(term));
  std::string text;
  for (const parser::Piece::Index part : piece.partsOf(term)) text += spellingOf(piece, part);
  return text;
}

/// The whole blocks of a text, and a mark for each error.
inline std::string digestOf(parser::PieceReader& reader) {
  std::string digest;
  std::string block;
  for (parser::Piece piece;;) {
    try {
      if (!reader.next(piece)) return digest;
    } catch (const parser::SyntaxError&) {
      block.clear();
      digest += "!";
      continue;
    } catch (const parser::Error&) {
      return "unreadable";
    }
    for (const parser::Piece::Quad& quad : piece.quads) {
      for (const parser::Piece::Index term : {quad.subject, quad.predicate, quad.object})
        block += spellingOf(piece, term);
    }
    if (piece.endsBlock) digest += std::exchange(block, {});
  }
}

}  // namespace weir::fuzz
