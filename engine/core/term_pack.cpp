#include "engine/core/term_pack.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace weir::engine {

TermPack::Cell TermPack::cellOf(Id id, const Dictionary& terms) {
  if (id < id::kFirstFree) return id;
  const Value& value = terms[id];
  const Cell tag = value.tag < id::kFirstFree ? value.tag : cellOf(value.tag, terms);
  std::string_view text = value.text();
  Triple cells{};
  if (value.isTriple()) [[unlikely]] {
    std::ranges::transform(value.parts(), cells.begin(), [&](Id part) { return cellOf(part, terms); });
    text = {reinterpret_cast<const char*>(cells.data()), sizeof cells};
  }
  terms_.push_back({text_.size(), value.size, tag});
  text.copy(text_.extend(text.size()), text.size());
  return static_cast<Cell>(id::kFirstFree + terms_.size() - 1);
}

TermPack::Range TermPack::add(std::span<const Id> ids, const Dictionary& terms) {
  const Range range{cells_.size(), ids.size()};
  for (const Id id : ids) cells_.push_back(cellOf(id, terms));
  return range;
}

TermPack::Stretch TermPack::add(std::span<const Quad> quads, const Dictionary& terms) {
  const Stretch start{{cells_.size()}, {terms_.size()}};
  boost::unordered_flat_map<Id, Cell> cells;
  for (const Quad& quad : quads) {
    for (const Id id : quad) {
      const auto [entry, isNew] = cells.try_emplace(id);
      if (isNew) entry->second = cellOf(id, terms);
      cells_.push_back(entry->second);
    }
  }
  return {{start.cells.first, cells_.size() - start.cells.first},
          {start.terms.first, terms_.size() - start.terms.first}};
}

Id TermPack::idOf(Cell cell, Dictionary& terms, Ids& known) const {
  if (cell < id::kFirstFree) return cell;
  const std::size_t place = cell - id::kFirstFree;
  if (known[place] != id::kUnbound) return known[place];
  const Term& term = terms_[place];
  if (term.tag == id::kTripleTag) {
    Triple parts = Value::of(Type::Triple, textOf(term), term.tag).parts();
    for (Id& part : parts) part = idOf(part, terms, known);
    return known[place] = terms.triple(parts);
  }
  const Id tag = term.tag < id::kFirstFree ? term.tag : idOf(term.tag, terms, known);
  return known[place] = terms.intern(textOf(term), tag);
}

void TermPack::unpack(Range range, Dictionary& terms, Ids& known, std::vector<Id>& ids) const {
  known.resize(terms_.size());
  ids.resize(range.size);
  for (Id& id : ids) id = idOf(cells_[range.first++], terms, known);
}

void TermPack::unpack(const Stretch& stretch, Dictionary& terms, Ids& known, std::vector<Quad>& quads) const {
  struct Lookup {
    std::size_t place;
    Id tag;
    Hash hash;
  };
  constexpr std::size_t kTogether = 32;
  known.resize(terms_.size());
  const auto idIn = [&](Cell cell) {
    const Id id = cell < id::kFirstFree ? cell : known[cell - id::kFirstFree];
    return id != id::kUnbound ? id : idOf(cell, terms, known);
  };
  // The terms are looked for some at a time, so that their cache misses overlap.
  for (std::size_t place = stretch.terms.first, end = place + stretch.terms.size; place < end;) {
    boost::container::static_vector<Lookup, kTogether> lookups;
    for (; place < end && lookups.size() < kTogether; ++place) {
      const Term& term = terms_[place];
      if (term.tag == id::kTripleTag || known[place] != id::kUnbound) continue;
      lookups.push_back({place, idIn(term.tag), Dictionary::hashText(textOf(term))});
      terms.prefetch(lookups.back().hash, lookups.back().tag);
    }
    for (const auto [at, tag, hash] : lookups) {
      if (known[at] == id::kUnbound) known[at] = terms.intern(textOf(terms_[at]), tag, hash);
    }
  }
  quads.resize(stretch.cells.size / Quad().size());
  const Cell* cell = cells_.begin() + stretch.cells.first;
  for (Quad& quad : quads) {
    for (Id& id : quad) id = idIn(*cell++);
  }
}

void TermPack::clear() {
  text_.clear();
  terms_.clear();
  cells_.clear();
}

}  // namespace weir::engine
