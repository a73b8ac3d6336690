#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <vector>

#include "engine/rete/join.hpp"

namespace weir::engine {

/// Finds the triggers whose constants a quad has: by its predicate, and by hashing the rest where there are many.
class Router {
 public:
  /// Routes that many rows have in common.
  struct List {
    std::vector<Route> routes;
    std::uint32_t number = 0;                                                 ///< for the DeltaPartitioner
    std::vector<std::pair<ChannelSet::Bits, std::vector<Route>>> byChannels;  ///< emptied when `routes` change

    /// At least those that a graph on these channels may take.
    [[gnu::always_inline]] const std::vector<Route>& on(ChannelSet::Bits channels) {
      constexpr std::size_t kFew = 3;
      if (routes.size() <= kFew) return routes;
      for (const auto& [bits, some] : byChannels) {
        if (bits == channels) return some;
      }
      return select(channels);
    }
    const std::vector<Route>& select(ChannelSet::Bits channels);
  };

  explicit Router(const Dictionary& terms) : channels(terms) {}

  void add(Trigger& trigger);
  void remove(const Trigger& trigger);
  /// A gate has got this row.
  void noteOpening(const Trigger& gate, const Quad& quad);
  /// After a round. A gate comes before the pattern that it guards, so its new rows matter to that only from now on.
  void endRound() {
    if (!opened_.empty()) reconsiderOpened();
  }
  /// Gives up what is only cached for a predicate.
  void sweep(const Marks& marks);

  /// Visits the lists whose routes the row may take. `visit` must not add or remove routes, and a list may move after
  /// it.
  template <class Visit>
  [[gnu::always_inline]] void forEachList(const Row& row, const Visit& visit) {
    const Quad& quad = row.quad;
    const auto space = static_cast<unsigned>(row.space());
    Routes& routes = routesOf(quad[kPredicate], row.space());
    Current& current =
        quad[kPredicate] == id::kType ? byClass_[std::uint64_t{quad[kObject]} * kSpaces + space] : routes.current;
    if (current.epoch != epoch_) refresh(current, routes, quad, row.space());
    visit(current.list);
    if (!routes.masks.empty()) forEachKeyed(routes, quad, visit);
    if (!anyPredicate_[space].masks.empty()) forEachKeyed(anyPredicate_[space], quad, visit);
  }
  ChannelSet channels;

 private:
  /// The listed routes of a predicate, and those of any predicate, as far as their gates admit it. For a class, also
  /// those that ask for just that class.
  struct Current {
    List list;
    std::uint64_t epoch = 0;
  };
  struct Routes {
    Current current;
    std::vector<Mask> masks;
    std::vector<Route> listed;
    boost::unordered_flat_map<Quad, List, QuadHash> keyed;
  };
  struct RoutesSlot {
    Routes* routes;
  };

  static Quad masked(Quad quad, Mask mask) {
    for (unsigned i = 0; i < quad.size(); ++i) quad[i] = (mask & bitOf(i)) != 0 ? quad[i] : kAny;
    return quad;
  }
  template <class Visit>
  [[gnu::always_inline]] static void forEachKeyed(Routes& routes, const Quad& quad, const Visit& visit) {
    for (const Mask mask : routes.masks) {
      if (const auto found = routes.keyed.find(masked(quad, mask)); found != routes.keyed.end()) visit(found->second);
    }
  }
  Routes& routesOf(Id predicate, Space space) {
    const std::size_t slot = std::size_t{predicate} * kSpaces + static_cast<unsigned>(space);
    return slot < byPredicate_.size() && byPredicate_[slot].routes != nullptr ? *byPredicate_[slot].routes : make(slot);
  }
  Routes& make(std::size_t slot);
  void reconsiderOpened();
  void refresh(Current& current, const Routes& routes, const Quad& quad, Space space) const;
  template <class Visit>
  void forEachHome(const Trigger& trigger, const Visit& visit);

  static constexpr Id kAny = ~Id{0};

  PagedArray<RoutesSlot, Density::Sparse> byPredicate_;
  std::vector<std::pair<std::size_t, std::unique_ptr<Routes>>> all_;
  std::array<Routes, kSpaces> anyPredicate_;
  boost::unordered_flat_map<std::uint64_t, Current> byClass_;  ///< rdf:type goes by its object
  std::uint64_t epoch_ = 1;
  /// The predicates and classes that gates have opened for in this round. rdf:type stands for all.
  std::vector<Id> opened_;
};

}  // namespace weir::engine
