#pragma once

#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {

/// A timed unit's part in one graph, with its entailments.
struct Event {
  Nanoseconds time = 0;
  std::uint64_t number = 0;  ///< its place in the order of events
  Id graph = id::kDefaultGraph;
  std::vector<Triple> triples;
  std::size_t own = 0;  ///< the first triples, which its graph had; the others are about it, or entailed
};

}  // namespace weir::engine
