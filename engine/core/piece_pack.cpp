#include "engine/core/piece_pack.hpp"

#include "engine/base/same_text.hpp"

namespace weir::engine {

using parser::Piece;

void PiecePack::add(const Piece& piece, std::uint64_t scope) {
  assert(!piece.quads.empty());
  const auto count = static_cast<Index>(piece.terms.size());
  latestNames_.resize(count);
  Change* const firstChange = changes_.room(count);
  char* const firstText = text_.room(piece.text.size());
  const char* const allText = text_.data();
  Change* change = firstChange;
  char* text = firstText;
  Name* latest = latestNames_.data();
  for (Index index = 0; index < count; ++index, ++latest) {
    const Piece::Term& term = piece.terms[index];
    const std::string_view own = piece.textOf(term);
    const bool isIri = term.kind == parser::TermKind::Iri;
    if (isIri && latest->length == own.size() && isSameText({allText + latest->offset, own.size()}, own)) continue;
    *latest = isIri ? Name{static_cast<std::size_t>(text - allText), own.size()} : Name{};
    *change++ = {index, term.length, term.tag, term.kind};
    assert(text + own.size() <= firstText + piece.text.size());
    text += own.copy(text, own.size());
  }
  changes_.extend(change - firstChange);
  text_.extend(text - firstText);
  const bool hasSameQuads =
      quads_.size() - latestQuads_ == piece.quads.size() &&
      std::memcmp(quads_.data() + latestQuads_, piece.quads.data(), std::span(piece.quads).size_bytes()) == 0;
  if (!hasSameQuads) {
    latestQuads_ = quads_.size();
    std::copy(piece.quads.begin(), piece.quads.end(), quads_.room(piece.quads.size()));
    quads_.extend(piece.quads.size());
  }
  headers_.put({scope, static_cast<std::size_t>(text - firstText), count, static_cast<Index>(change - firstChange),
                hasSameQuads ? 0 : static_cast<Index>(piece.quads.size())});
}

void PiecePack::clear() {
  headers_.clear();
  changes_.clear();
  text_.clear();
  quads_.clear();
  latestNames_.clear();
  latestQuads_ = 0;
}

void PiecePack::Reader::next(std::vector<Quad>& quads) {
  const Header& header = pack_.headers_.take(header_);
  std::size_t offset = text_;
  pack_.text_.take(text_, header.text);
  if (header.quads > 0) quads_ = pack_.quads_.take(quad_, header.quads);
  terms_.resize(header.terms);
  interner_.resume({pack_.text_.data(), terms_, quads_}, header.scope);
  for (const Change& change : pack_.changes_.take(change_, header.changes)) {
    terms_[change.index] = {offset, change.length, change.tag, change.kind};
    offset += change.length;
    interner_.forget(change.index);
  }
  interner_.addQuads(id::kDefaultGraph, quads);
}

}  // namespace weir::engine
