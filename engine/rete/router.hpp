#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <vector>

#include "engine/rete/join.hpp"

namespace weir::engine {

/// Finds the triggers whose constants a quad has: by its predicate, and by hashing the rest where there are many.
class Router {
 public:
  struct Route {
    Trigger* trigger;
    ChannelSet::Bits tested;
    ChannelSet::Bits on;
    Flags before;
    Flags after;
    bool hasKey;
  };

  explicit Router(const Dictionary& terms) : channels(terms) {}

  void add(Trigger& trigger);
  void remove(const Trigger& trigger);
  /// After a gate has got a row.
  void reconsiderGates() { ++epoch_; }
  /// Gives up what is only cached for a predicate.
  void sweep(const Marks& marks);

  /// `visit` must not add or remove routes.
  template <class Visit>
  [[gnu::always_inline]] void forEachRoute(const Quad& quad, Space space, const Visit& visit) {
    Routes& routes = routesOf(quad[kPredicate], space);
    Current& current = quad[kPredicate] == id::kType
                           ? byClass_[std::uint64_t{quad[kObject]} * kSpaces + static_cast<unsigned>(space)]
                           : routes.current;
    if (current.epoch != epoch_) refresh(current, routes, quad, space);
    const ChannelSet::Bits on = space == Space::Named ? channels.of(quad[kGraph]) : 0;
    for (const Route& route : current.routes) {
      if ((on & route.tested) == route.on && (!route.hasKey || route.trigger->key.matches(quad))) visit(route);
    }
    if (!routes.masks.empty()) forEachKeyed(routes, quad, on, visit);
    const Routes& open = anyPredicate_[static_cast<unsigned>(space)];
    if (!open.masks.empty()) forEachKeyed(open, quad, on, visit);
  }

  ChannelSet channels;

 private:
  /// The listed routes of a predicate, and those of any predicate, as far as their gates admit it.
  struct Current {
    std::vector<Route> routes;
    std::uint64_t epoch = 0;
  };
  struct Routes {
    Current current;
    std::vector<Mask> masks;
    std::vector<Route> listed;
    boost::unordered_flat_map<Quad, std::vector<Route>, QuadHash> keyed;
  };
  struct RoutesSlot {
    Routes* routes;
  };

  static Quad masked(Quad quad, Mask mask) {
    for (unsigned i = 0; i < quad.size(); ++i) quad[i] = (mask & bitOf(i)) != 0 ? quad[i] : kAny;
    return quad;
  }
  template <class Visit>
  static void forEachKeyed(const Routes& routes, const Quad& quad, ChannelSet::Bits on, const Visit& visit) {
    for (const Mask mask : routes.masks) {
      const auto found = routes.keyed.find(masked(quad, mask));
      if (found == routes.keyed.end()) continue;
      for (const Route& route : found->second) {
        if ((on & route.tested) == route.on) visit(route);
      }
    }
  }
  Routes& routesOf(Id predicate, Space space) {
    const std::size_t slot = std::size_t{predicate} * kSpaces + static_cast<unsigned>(space);
    return slot < byPredicate_.size() && byPredicate_[slot].routes != nullptr ? *byPredicate_[slot].routes : make(slot);
  }
  Routes& make(std::size_t slot);
  void refresh(Current& current, const Routes& routes, const Quad& quad, Space space) const;
  template <class Visit>
  void forEachHome(const Trigger& trigger, const Visit& visit);

  static constexpr Id kAny = ~Id{0};

  PagedArray<RoutesSlot, Density::Sparse> byPredicate_;
  std::vector<std::pair<std::size_t, std::unique_ptr<Routes>>> all_;
  std::array<Routes, kSpaces> anyPredicate_;
  boost::unordered_flat_map<std::uint64_t, Current> byClass_;  ///< rdf:type goes by its object
  std::uint64_t epoch_ = 1;
};

}  // namespace weir::engine
