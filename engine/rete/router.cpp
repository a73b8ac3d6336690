#include "engine/rete/router.hpp"

namespace weir::engine {

const std::vector<Route>& Router::List::select(ChannelSet::Bits channels) {
  constexpr std::size_t kMostKept = 16;
  if (byChannels.size() == kMostKept) return routes;
  std::vector<Route>& some = byChannels.emplace_back(channels, std::vector<Route>()).second;
  std::ranges::copy_if(routes, std::back_inserter(some), [&](const Route& route) { return route.isOn(channels); });
  return some;
}

Router::Routes& Router::make(std::size_t slot) {
  byPredicate_.cover(slot + 1);
  return *(byPredicate_[slot].routes = all_.emplace_back(slot, std::make_unique<Routes>()).second.get());
}

template <class Visit>
void Router::forEachHome(const Trigger& trigger, const Visit& visit) {
  const auto [quad, constants] = trigger.join->constantsOf(*trigger.pattern);
  for (const Space space : {Space::Default, Space::Named, Space::System, Space::Event}) {
    if (space != trigger.pattern->space && (space != Space::Named || trigger.pattern->kind != Atom::Kind::Overlay))
      continue;
    const bool hasPredicate = (constants & bitOf(kPredicate)) != 0;
    Routes& routes = hasPredicate ? routesOf(quad[kPredicate], space) : anyPredicate_[static_cast<unsigned>(space)];
    visit(routes, quad, (space == Space::Default ? constants & kTriple : constants) & ~bitOf(kPredicate));
    routes.current.epoch = 0;
    if (!hasPredicate || quad[kPredicate] == id::kType) ++epoch_;
  }
}

void Router::add(Trigger& trigger) {
  constexpr std::size_t kFewRoutes = 12;
  forEachHome(trigger, [&](Routes& routes, const Quad& quad, Mask mask) {
    const View view = trigger.pattern->view;
    const Flags needs = trigger.pattern->needs;
    trigger.key = QuadKey(quad, mask);
    Route route{&trigger,
                trigger.on | trigger.off,
                trigger.on,
                static_cast<Flags>(flag::before(view) | needs),
                static_cast<Flags>(flag::after(view) | needs),
                mask != 0};
    const bool isByClass = quad[kPredicate] == id::kType && mask == bitOf(kObject);
    if (!isByClass && std::count(routes.masks.begin(), routes.masks.end(), mask) == 0) {
      if (mask == 0 || routes.listed.size() < kFewRoutes) return routes.listed.push_back(route);
      routes.masks.push_back(mask);
    }
    route.hasKey = false;
    List& list = routes.keyed[masked(quad, mask)];
    list.routes.push_back(route);
    list.byChannels.clear();
  });
}

void Router::remove(const Trigger& trigger) {
  forEachHome(trigger, [&](Routes& routes, const Quad& quad, Mask mask) {
    const auto isIt = [&](const Route& route) { return route.trigger == &trigger; };
    if (std::erase_if(routes.listed, isIt) > 0) return;
    const auto found = routes.keyed.find(masked(quad, mask));
    std::erase_if(found->second.routes, isIt);
    found->second.byChannels.clear();
    if (found->second.routes.empty()) routes.keyed.erase(found);
    if (routes.keyed.empty()) routes.masks.clear();
  });
}

void Router::noteOpening(const Trigger& gate, const Quad& quad) {
  constexpr std::size_t kMostOpened = 256;
  if (!opened_.empty() && opened_.front() == id::kType) return;
  for (unsigned i = 0; i < quad.size(); ++i) {
    if ((gate.opens & bitOf(i)) == 0) continue;
    if (gate.opensGates || quad[i] == id::kType || opened_.size() == kMostOpened) return opened_.assign(1, id::kType);
    if (opened_.empty() || opened_.back() != quad[i]) opened_.push_back(quad[i]);
  }
}

void Router::reconsiderOpened() {
  if (opened_.front() == id::kType) ++epoch_;
  for (const Id term : opened_) {
    for (std::size_t slot = std::size_t{term} * kSpaces, end = slot + kSpaces; slot < end; ++slot) {
      if (slot < byPredicate_.size() && byPredicate_[slot].routes != nullptr)
        byPredicate_[slot].routes->current.epoch = 0;
      if (const auto found = byClass_.find(slot); found != byClass_.end()) found->second.epoch = 0;
    }
  }
  opened_.clear();
}

void Router::refresh(Current& current, const Routes& routes, const Quad& quad, Space space) const {
  const auto ofClass =
      quad[kPredicate] == id::kType ? routes.keyed.find(masked(quad, bitOf(kObject))) : routes.keyed.end();
  current.list.routes.clear();
  current.list.byChannels.clear();
  if (ofClass != routes.keyed.end()) current.list.routes = ofClass->second.routes;
  for (const Routes* source : {&routes, &anyPredicate_[static_cast<unsigned>(space)]}) {
    for (const Route& route : source->listed) {
      if (route.trigger->join->admits(*route.trigger, quad)) current.list.routes.push_back(route);
    }
  }
  current.epoch = epoch_;
}

void Router::sweep(const Marks& marks) {
  channels.forget();
  boost::unordered::erase_if(byClass_,
                             [&](const auto& entry) { return !marks.has(static_cast<Id>(entry.first / kSpaces)); });
  std::erase_if(all_, [&](const auto& entry) {
    const auto predicate = static_cast<Id>(entry.first / kSpaces);
    if (predicate < id::kFirstFree || marks.has(predicate)) return false;
    byPredicate_[entry.first].routes = nullptr;
    return true;
  });
}

}  // namespace weir::engine
