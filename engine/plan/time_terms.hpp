#pragma once

#include "engine/rdf/dictionary.hpp"

namespace weir::engine {

/// The engine's own graphs and properties, through which windows and event patterns read the store.
struct TimeTerms {
  explicit TimeTerms(Dictionary& terms)
      : name(terms.iri("urn:weir:eventName")),
        time(terms.iri("urn:weir:eventTime")),
        start(terms.iri("urn:weir:windowStart")),
        end(terms.iri("urn:weir:windowEnd")),
        part(terms.iri("urn:weir:windowPart")) {}

  void mark(Marks& marks) const { marks.addAll(std::array{name, time, start, end, part}); }

  Id event = id::kEvent;  ///< holds the triples of the event that is being matched
  /// Holds (event, name, its graph), (event, time, its time), and (a window's graph, start or end, the bound).
  Id facts = id::kFacts;
  Id name;
  Id time;
  Id start;
  Id end;
  Id part;  ///< among the facts: from the graph that names a window by key to the graph of each key
};

}  // namespace weir::engine
