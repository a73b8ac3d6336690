#include "engine/store/sorted_index.hpp"

#include "engine/rdf/dictionary.hpp"

namespace weir::engine {

double SortedIndex::positionOf(std::string_view text) {
  constexpr unsigned kHashBits = 28;
  return static_cast<double>(std::uint64_t{text.size()} << kHashBits | Dictionary::hashText(text) >> (32 - kHashBits));
}

std::optional<SortKey> SortedIndex::keyOf(Kind kind, const Value& value) {
  const bool goesByText = value.isText() || (kind == Kind::Equality && value.isResource());
  if (kind != Kind::Order && goesByText) return SortKey{Type::String, positionOf(value.text())};
  // Durations with months are only partly ordered.
  if (kind == Kind::Prefix || value.type == Type::Duration) return {};
  return sortKeyOf(value);
}

void SortedIndex::insert(Hash group, const Value& value, RowId row) {
  const std::optional<SortKey> key = keyOf(kind_, value);
  if (!key) return;
  entries_.emplace(group, key->scale, key->position, row);
  if (value.type == Type::Float) ++floats_;
  if (kind_ == Kind::Prefix) ++lengths_[value.size];
}

void SortedIndex::erase(Hash group, const Value& value, RowId row) {
  const std::optional<SortKey> key = keyOf(kind_, value);
  if (!key) return;
  entries_.erase({group, key->scale, key->position, row});
  if (value.type == Type::Float) --floats_;
  if (kind_ == Kind::Prefix && --lengths_[value.size] == 0) lengths_.erase(value.size);
}

}  // namespace weir::engine
