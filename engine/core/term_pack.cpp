#include "engine/core/term_pack.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <cassert>

namespace weir::engine {

TermPack::Cell TermPack::cellOf(Id id, const Dictionary& terms) {
  if (id < id::kFirstFree) return id;
  const Value& value = terms[id];
  const Cell tag = cellOf(value.tag, terms);
  Triple cells = value.isTriple() ? value.parts() : Triple();
  for (Cell& part : cells) part = cellOf(part, terms);
  terms_.push_back({text_.size(), value.size, tag});
  text_ +=
      value.isTriple() ? std::string_view(reinterpret_cast<const char*>(cells.data()), sizeof cells) : value.text();
  return static_cast<Cell>(id::kFirstFree + terms_.size() - 1);
}

TermPack::Range TermPack::add(std::span<const Id> ids, const Dictionary& terms) {
  const Range range{cells_.size(), ids.size()};
  for (const Id id : ids) cells_.push_back(cellOf(id, terms));
  return range;
}

TermPack::Range TermPack::add(std::span<const Quad> quads, const Dictionary& terms) {
  const Range range{cells_.size(), quads.size() * Quad().size()};
  boost::unordered_flat_map<Id, Cell> cells;
  for (const Quad& quad : quads) {
    for (const Id id : quad) {
      const auto [entry, isNew] = cells.try_emplace(id);
      if (isNew) entry->second = cellOf(id, terms);
      cells_.push_back(entry->second);
    }
  }
  return range;
}

TermPack::Range TermPack::add(const parser::Piece& piece) {
  using parser::TermKind;
  const Range range{cells_.size(), piece.quads.size() * Quad().size()};
  const auto base = static_cast<Cell>(id::kFirstFree + terms_.size());
  for (const parser::Piece::Term& term : piece.terms) {
    assert(term.kind == TermKind::Iri || term.kind == TermKind::String || term.kind == TermKind::Typed);
    const Cell plainTag = term.kind == TermKind::Iri ? Value::kIriTag : id::kString;
    terms_.push_back(
        {text_.size() + term.offset, term.length, term.kind == TermKind::Typed ? base + term.tag : plainTag});
  }
  text_ += piece.text;
  for (const auto& [subject, predicate, object, graph] : piece.quads) {
    cells_.insert(cells_.end(), {base + subject, base + predicate, base + object,
                                 graph == parser::Piece::kNone ? Cell{id::kDefaultGraph} : base + graph});
  }
  return range;
}

Id TermPack::idOf(Cell cell, Dictionary& terms, Ids& known) const {
  if (cell < id::kFirstFree) return cell;
  const std::size_t place = cell - id::kFirstFree;
  if (known[place] != id::kUnbound) return known[place];
  const Term& term = terms_[place];
  if (term.tag == id::kTripleTag) {
    Triple parts = Value::of(Type::Triple, {text_.data() + term.offset, term.length}, term.tag).parts();
    for (Id& part : parts) part = idOf(part, terms, known);
    return known[place] = terms.triple(parts);
  }
  const Id tag = idOf(term.tag, terms, known);
  return known[place] = terms.intern({text_.data() + term.offset, term.length}, tag);
}

void TermPack::unpack(Range range, Dictionary& terms, Ids& known, std::vector<Id>& ids) const {
  known.resize(terms_.size());
  ids.resize(range.size);
  for (Id& id : ids) id = idOf(cells_[range.first++], terms, known);
}

void TermPack::unpack(Range range, Dictionary& terms, Ids& known, std::vector<Quad>& quads) const {
  known.resize(terms_.size());
  quads.resize(range.size / Quad().size());
  for (Quad& quad : quads) {
    for (Id& id : quad) id = idOf(cells_[range.first++], terms, known);
  }
}

void TermPack::clear() {
  text_.clear();
  terms_.clear();
  cells_.clear();
}

}  // namespace weir::engine
