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
    QuadKey key;
    Trigger* trigger;
    Flags before;
    Flags after;
  };

  void add(Trigger& trigger);
  void remove(const Trigger& trigger);
  /// After a gate has got a row.
  void reconsiderGates() { ++epoch_; }
  /// Gives up what is only cached for a predicate.
  void sweep(const Marks& marks);

  /// `visit` must not add or remove routes.
  template <class Visit>
  void forEachRoute(const Quad& quad, Space space, const Visit& visit) {
    Routes& routes = routesOf(quad[kPredicate], space);
    if (routes.epoch != epoch_) refresh(routes, quad[kPredicate], space);
    for (const Route& route : routes.current) {
      if (route.key.matches(quad)) visit(route);
    }
    if (!routes.masks.empty()) forEachKeyed(routes, quad, visit);
    const Routes& open = anyPredicate_[static_cast<unsigned>(space)];
    if (!open.masks.empty()) forEachKeyed(open, quad, visit);
  }

 private:
  struct Routes {
    std::vector<Route> current;  ///< `listed`, and those of any predicate that their gates admit
    std::uint64_t epoch = 0;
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
  static void forEachKeyed(const Routes& routes, const Quad& quad, const Visit& visit) {
    for (const Mask mask : routes.masks) {
      const auto found = routes.keyed.find(masked(quad, mask));
      if (found != routes.keyed.end()) std::for_each(found->second.begin(), found->second.end(), visit);
    }
  }
  Routes& routesOf(Id predicate, Space space) {
    const std::size_t slot = std::size_t{predicate} * kSpaces + static_cast<unsigned>(space);
    return slot < byPredicate_.size() && byPredicate_[slot].routes != nullptr ? *byPredicate_[slot].routes : make(slot);
  }
  Routes& make(std::size_t slot);
  void refresh(Routes& routes, Id predicate, Space space);
  template <class Visit>
  void forEachHome(const Trigger& trigger, const Visit& visit);

  static constexpr Id kAny = ~Id{0};

  PagedArray<RoutesSlot, Density::Sparse> byPredicate_;
  std::vector<std::pair<std::size_t, std::unique_ptr<Routes>>> all_;
  std::array<Routes, kSpaces> anyPredicate_;
  std::uint64_t epoch_ = 1;
};

}  // namespace weir::engine
