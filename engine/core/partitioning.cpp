#include "engine/core/partitioning.hpp"

#include <zlib.h>

#include "engine/rdf/triple_terms.hpp"

namespace weir::engine {

std::uint32_t checksumOf(std::string_view text) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

std::optional<std::uint64_t> Partitioning::partitionOf(std::span<const Quad> quads, Id propertyId,
                                                       const Dictionary& terms) const {
  for (const Quad& quad : quads) {
    if (quad[kPredicate] != propertyId) continue;
    const Value& key = terms[quad[kObject]];
    return (key.isTriple() ? checksumOf(spellingOf(key, terms)) : checksumOf(key.text())) % count;
  }
  return {};
}

}  // namespace weir::engine
