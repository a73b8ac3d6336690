#pragma once

#include <span>
#include <vector>

#include "engine/rete/channel_set.hpp"
#include "engine/rete/join_order.hpp"

namespace weir::engine {

class Join;

/// A join's interest in the changes of one of its patterns. What each change needs of it fills the first cache line.
struct alignas(kCacheLine) Trigger {
  Trigger(Join& owner, const CompiledAtom& watched, unsigned ownersLevel)
      : join(&owner), level(ownersLevel), isOnStore(watched.node == nullptr), pattern(&watched) {}

  /// Rules about literals read all triples, and want few of them.
  [[gnu::always_inline]] bool lacksLiteral(const Quad& quad, const Dictionary& terms) const {
    return literalAt != kNowhere && !terms[quad[literalAt]].isLiteral();
  }

  static constexpr std::uint8_t kNowhere = UINT8_MAX;

  Join* join;
  Probe* entry = nullptr;
  unsigned level;
  bool isOnStore;
  bool isGate = false;
  bool isWatch = false;
  std::uint8_t literalAt = kNowhere;  ///< a position at which a filter wants a literal
  QuadKey key;                        ///< the pattern's constants, less its predicate

  const CompiledAtom* pattern;
  /// An earlier pattern's memory. If a round leaves none of its rows unchanged, this trigger finds nothing.
  const Node* earlier = nullptr;
  /// For a pattern with a variable predicate or class: an earlier pattern, such as `?p rdfs:domain ?c`, that has that
  /// variable. Quads whose predicate or class it does not have are never routed here.
  const CompiledAtom* gate = nullptr;
  Position gated = kPredicate;
  Mask opens = 0;  ///< of a gate: where its rows have the predicates and classes that they let through
  /// The gate guards another gate, whose rows may have come while they were not routed.
  bool opensGates = false;
  /// The channels that the quad's graph must and must not be on. The router sees to those filters.
  ChannelSet::Bits on = 0;
  ChannelSet::Bits off = 0;
  std::vector<const Expr*> routed;
};

/// A trigger, with what is still to be tested of a row that the router has found it for.
struct Route {
  Trigger* trigger;
  ChannelSet::Bits tested;
  ChannelSet::Bits on;
  Flags before;
  Flags after;
  bool hasKey;

  /// `channels` are those of a row's graph.
  bool isOn(ChannelSet::Bits channels) const { return (channels & tested) == on; }
  [[gnu::always_inline]] bool takes(const Quad& quad, ChannelSet::Bits channels) const {
    return isOn(channels) && (!hasKey || trigger->key.matches(quad));
  }
  /// Whether it may take any row of the graph.
  bool takesGraph(Id graph, ChannelSet::Bits channels) const {
    return isOn(channels) && (!hasKey || trigger->key.allowsGraph(graph));
  }
  /// How the row's count changes for the trigger.
  [[gnu::always_inline]] Count changeOf(const Row& row, ChannelSet::Bits channels) const {
    if (!takes(row.quad, channels)) return 0;
    return (row.has(after) ? 1 : 0) - (row.has(before) ? 1 : 0);
  }
};

struct Arrival {
  RowId row;
  ChannelSet::Bits channels;
};

/// Changed rows that may take a route.
struct Bundle {
  Route route;
  std::span<const Arrival> arrivals;
};

}  // namespace weir::engine
