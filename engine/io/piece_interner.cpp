#include "engine/io/piece_interner.hpp"

#include <fmt/format.h>

#include "engine/rdf/literal.hpp"

namespace weir::engine {

using parser::Piece;
using parser::TermKind;

void PieceInterner::start(const PieceView& piece, std::uint64_t scope) {
  constexpr std::size_t kMostGuessed = 64;
  piece_ = piece;
  scope_ = scope;
  ids_.swap(earlierIds_);
  if (earlierIds_.size() > kMostGuessed) earlierIds_.clear();
  ids_.assign(piece.terms.size(), id::kUnbound);
}

void PieceInterner::resume(const PieceView& piece, std::uint64_t scope) {
  piece_ = piece;
  scope_ = scope;
  if (std::exchange(epoch_, terms_.epoch()) != terms_.epoch()) ids_.clear();
  ids_.resize(piece.terms.size());
}

/// The events of a stream mostly have their predicates, classes and datatypes in the same places.
[[gnu::always_inline]] inline void PieceInterner::guess(Index index) {
  if (index < earlierIds_.size() && piece_.terms[index].kind == TermKind::Iri &&
      terms_.isIri(earlierIds_[index], piece_.textOf(index)))
    ids_[index] = earlierIds_[index];
}

inline Hash PieceInterner::hashOf(Index index) const {
  const Hash known = piece_.terms[index].hash;
  return known != 0 ? known : Dictionary::hashText(piece_.textOf(index));
}

Id PieceInterner::blankOf(char kind, std::string_view label, std::uint64_t scope) {
  const fmt::format_int number(scope);
  scope == kPatches ? label_.assign("p") : label_.assign(1, kind).append(number.data(), number.size());
  return terms_.blank(label_.append("_").append(label));
}

Id PieceInterner::rescoped(Id blank, std::uint64_t scope) {
  const std::string_view old = terms_[blank].text();
  return blankOf(old[0], old.substr(old.find('_') + 1), scope);
}

Id PieceInterner::internFirst(Index index, Hash hash) {
  const Piece::Term& term = piece_.terms[index];
  const std::string_view text = piece_.textOf(index);
  Id tag = Value::kIriTag;
  switch (term.kind) {
    case TermKind::Blank: return ids_[index] = blankOf('b', text, scope_);
    case TermKind::Anonymous: return ids_[index] = blankOf('a', text, scope_);
    case TermKind::String: tag = id::kString; break;
    case TermKind::LangString: tag = terms_.language(piece_.textOf(term.tag)); break;
    case TermKind::Typed: tag = intern(term.tag); break;
    case TermKind::Triple: {
      const Piece::Parts parts = Piece::partsIn(text);
      return ids_[index] = terms_.triple({intern(parts[0]), intern(parts[1]), intern(parts[2])});
    }
    case TermKind::Iri: break;
  }
  return ids_[index] = terms_.intern(text, tag, hash);
}

void PieceInterner::addQuads(Id graph, std::vector<Quad>& quads) {
  const auto count = static_cast<Index>(ids_.size());
  if (hashes_.size() < count) hashes_.resize(count);
  const Id* const ids = ids_.data();
  Hash* const hashes = hashes_.data();
  for (Index index = 0; index < std::min<std::size_t>(count, earlierIds_.size()); ++index) guess(index);
  for (Index index = 0; index < count; ++index) {
    if (ids[index] != id::kUnbound) continue;
    const Piece::Term& term = piece_.terms[index];
    const Id plainTag = term.kind == TermKind::String ? Id{id::kString} : Value::kIriTag;
    hashes[index] = hashOf(index);
    terms_.prefetch(hashes[index], term.kind == TermKind::Typed ? intern(term.tag) : plainTag);
  }
  const auto idOf = [ =, this ](Index index) __attribute__((always_inline)) {
    return ids[index] != id::kUnbound ? ids[index] : internFirst(index, hashes[index]);
  };
  // The predicates are in the cache, so they go first, while the places of the other terms are on their way.
  for (const Piece::Quad& quad : piece_.quads) idOf(quad.predicate);
  for (const Piece::Quad& quad : piece_.quads) {
    const Id subject = idOf(quad.subject);
    const Id object = idOf(quad.object);
    const Id name = quad.graph == Piece::kNone ? graph : idOf(quad.graph);
    Quad& made = quads.emplace_back();
    made[kSubject] = subject;
    made[kPredicate] = ids[quad.predicate];
    made[kObject] = object;
    made[kGraph] = name;
  }
}

Value PieceInterner::valueOf(Index index) {
  const Piece::Term& term = piece_.terms[index];
  switch (term.kind) {
    case TermKind::Iri: return Value::iri(piece_.textOf(index));
    case TermKind::String: return Value::string(piece_.textOf(index));
    case TermKind::Typed: guess(term.tag); return decodeLiteral(piece_.textOf(index), intern(term.tag));
    default: return terms_[intern(index)];
  }
}

}  // namespace weir::engine
