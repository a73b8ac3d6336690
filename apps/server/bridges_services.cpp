// The subscription manager of ACEIS: sources that come and go with the plans of the deployed requests.
#include <fmt/core.h>

#include "apps/durable/groundings.hpp"
#include "apps/server/bridges.hpp"

namespace weir::engine {

void Bridges::followRequests() {
  const auto hasEnded = [](Bridge& bridge) {
    if (!bridge.isDropped || bridge.isRunning) return false;
    bridge.thread.join();
    return true;
  };
  std::unique_lock lock(mutex_);
  if (std::erase_if(bridges_, hasEnded) > 0) reviewedCommits_.reset();
  lock.unlock();

  // Any commit may have changed a plan or a description. The reviews get a twentieth of the time at most.
  constexpr int kWorkForAReview = 20;
  const auto start = std::chrono::steady_clock::now();
  if (reviewedCommits_ == durable_.tallies.commits || start < nextReview_) return;
  reviewedCommits_ = durable_.tallies.commits;
  std::map<std::string, Address> wanted;
  for (const auto& [number, deployment] : durable_.machine().deployments().all()) {
    for (Grounding& grounding : groundingsOf(deployment.plan, durable_.engine())) {
      if (grounding.address) wanted.emplace(grounding.address->identity(), std::move(*grounding.address));
    }
  }
  for (Bridge& bridge : bridges_) {
    if (bridge.role == Role::Sink) continue;
    const auto found = wanted.find(bridge.address.identity());
    const bool isWanted = found != wanted.end() && found->second.format == bridge.address.format;
    if (found != wanted.end()) wanted.erase(found);
    if (bridge.role == Role::Service && !isWanted && !bridge.isDropped.exchange(true))
      durable_.say(fmt::format("weir: no request needs {} any more", bridge.address.shown()));
  }
  for (auto& [identity, address] : wanted) subscribe(std::move(address));
  const auto end = std::chrono::steady_clock::now();
  nextReview_ = end + kWorkForAReview * (end - start);
}

void Bridges::subscribe(Address address) {
  address.reading.limits = durable_.options().setup.settings.limits;
  address.reading.rows = durable_.rowOptionsOf(0);
  durable_.say(fmt::format("weir: subscribing to {}", address.shown()));
  Bridge& bridge = add(Role::Service, std::move(address));
  Bookmark bookmark = bookmarkOf(bridge);
  const bool isNew = bookmark.after == StreamPosition{};
  // A request is about what happens from now on, whatever a broker has kept.
  if (isNew) bookmark.after.storedAt = static_cast<std::int64_t>(wallClock());
  const auto note = [this, &bridge](StreamPosition position) {
    insist({JobQueue::Job::Kind::Grouped, [&](DurableEngine& durable) {
              durable.journal.setPosition(bridge.key(), static_cast<Journal::Number>(position.sequence),
                                          position.storedAt);
              return http::Response();
            }});
  };
  ++reading_;
  start(bridge, [this, &bridge, bookmark, isNew, note] {
    if (isNew) note(bookmark.after);
    follow(bridge, bookmark);
    note({});
  });
}

bool Bridges::isSubscribed(const Address& address) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(bridges_, [&](const Bridge& bridge) {
    return bridge.role != Role::Sink && bridge.isConnected && !bridge.isDropped &&
           bridge.address.identity() == address.identity();
  });
}

}  // namespace weir::engine
