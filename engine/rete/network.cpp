#include "engine/rete/network.hpp"

#include <chrono>

namespace weir::engine {
namespace {

template <class Work>
void timed(bool isTimed, Join& join, const Work& work) {
  if (!isTimed) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  join.nanoseconds += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

[[gnu::always_inline]] inline void pull(Trigger& trigger, RowId row, Count count) {
  trigger.isOnStore ? trigger.join->onQuad(trigger, row, count) : trigger.join->onRow(trigger, row, count);
}

}  // namespace

Network::Network(Store& store, Evaluator& evaluator, Host& host, Purpose purpose)
    : store_(store), evaluator_(evaluator), host_(host), purpose_(purpose), router_(evaluator.terms()) {}

std::uint64_t Network::enrol(Node& node) {
  nodes_.emplace_hint(nodes_.end(), ++serials_, &node);
  return serials_;
}

std::uint64_t Network::enrol(Join& join) {
  joins_.emplace_hint(joins_.end(), ++serials_, &join);
  return serials_;
}

void Network::withdraw(const Node& node) {
  nodes_.erase(node.serial);
  sharing_.forget(node);
  std::erase(toRestore_, &node);
  if (node.isDirty) std::erase(levels_[node.level].dirty, &node);
}

void Network::withdraw(const Join& join) {
  joins_.erase(join.serial);
  sharing_.forget(join);
}

[[gnu::always_inline]] inline Network::Level& Network::level(unsigned number) {
  levelsInUse_ = std::max(levelsInUse_, number + 1);
  if (number >= levels_.size()) [[unlikely]]
    addLevels(number + 1);
  levels_[number].hasWork = true;
  return levels_[number];
}

[[gnu::noinline]] void Network::addLevels(unsigned count) { levels_.resize(count); }

void Network::schedule(Node& node) {
  // A node that is being built has no consumers yet, and its builder flushes it.
  if (sharing_.isBuilding(node)) return;
  assert(!node.isDirty);
  node.isDirty = true;
  level(node.level).dirty.push_back(&node);
}

[[gnu::noinline]] void Network::runTimed(Trigger& trigger, RowId row, Count count) {
  timed(true, *trigger.join, [&] { pull(trigger, row, count); });
}

[[gnu::always_inline]] inline void Network::run(Trigger& trigger, RowId row, Count count) {
  isTimed ? runTimed(trigger, row, count) : pull(trigger, row, count);
}

[[gnu::always_inline]] inline void Network::activate(Trigger& trigger, RowId row, Count count) {
  Join& join = *trigger.join;
  if (count < 0 && (!join.wantsRemovals() || trigger.isWatch)) return;
  if (trigger.isWatch) {
    if (!std::exchange(join.isWaking, true)) level(join.level).waking.push_back(&join);
    return;
  }
  if (trigger.isGate && count > 0) router_.noteOpening(trigger, store_[row].quad);
  if (trigger.level > 0) return level(trigger.level).activations.push_back({&trigger, row, count});
  run(trigger, row, count);
}

void Network::publish(Node& node) {
  node.flush();
  node.isDirty = false;
  if (!node.identity.empty()) oldestChangedHistory = std::min(oldestChangedHistory, node.serial);
  flushed_.push_back(&node);
  assert(node.unsteady == 0);
  for (const RowId row : node.table.changed()) {
    const Table::Counts& counts = node.table.counts(row);
    assert(counts.after >= 0);
    if (counts.before == 0 || counts.after == 0) ++node.unsteady;
    if (counts.before == counts.after) continue;
    const Count absence = (counts.after == 0 ? 1 : 0) - (counts.before == 0 ? 1 : 0);
    for (Trigger* trigger : node.consumers) {
      const Count count = trigger->pattern->kind == Atom::Kind::Absent ? absence : counts.after - counts.before;
      assert(trigger->join->level > node.level);
      if (count != 0) activate(*trigger, row, count);
    }
  }
}

/// Work at one level only makes work at higher ones, but that may move the levels.
void Network::runLevel(unsigned number) {
  for (std::size_t i = 0; i < levels_[number].activations.size(); ++i) {
    const Activation next = levels_[number].activations[i];
    const Node* earlier = next.trigger->earlier;
    if (earlier == nullptr || earlier->hasSteadyRows()) run(*next.trigger, next.row, next.count);
  }
  for (std::size_t i = 0; i < levels_[number].waking.size(); ++i) {
    Join& join = *levels_[number].waking[i];
    timed(isTimed, join, [&] { join.wake(); });
  }
  for (std::size_t i = 0; i < levels_[number].dirty.size(); ++i) publish(*levels_[number].dirty[i]);
  levels_[number].activations.clear();
  levels_[number].waking.clear();
  levels_[number].dirty.clear();
  levels_[number].hasWork = false;
}

[[gnu::always_inline]] inline void Network::routeOrdinary(std::span<const RowId> changed, GraphRuns& runs) {
  for (const RowId& row : changed) {
    const Row& seen = store_[row];
    assert(seen.has(flag::after(View::Ordinary)) != seen.has(flag::before(View::Ordinary)));
    const Count count = seen.has(flag::after(View::Ordinary)) ? 1 : -1;
    if (count < 0 && wantingRemovals_[static_cast<unsigned>(seen.space())] == 0) continue;
    const ChannelSet::Bits channels = runs.channelsAt(&row);
    router_.forEachList(
        seen, [&](Router::List & list) __attribute__((always_inline)) {
          for (const Route& route : list.on(channels)) {
            if (route.takes(seen.quad, channels)) activate(*route.trigger, row, count);
          }
        });
  }
}

/// Here each route has a view of its own, and a join's conclusions may move the rows.
void Network::routeMaintained(std::span<const RowId> changed, GraphRuns& runs) {
  for (const RowId& row : changed) {
    // Field by field: a wide copy would have to wait for the narrow stores that have just changed the row.
    const Row& stored = store_[row];
    const Row seen{.quad = stored.quad, .flags = stored.flags};
    const ChannelSet::Bits channels = runs.channelsAt(&row);
    router_.forEachList(
        seen, [&](const Router::List& list) __attribute__((always_inline)) {
          for (const Route& route : list.routes) {
            const Count count = route.changeOf(seen, channels);
            if (count != 0 && !route.trigger->lacksLiteral(seen.quad, terms())) activate(*route.trigger, row, count);
          }
        });
  }
}

void Network::sketch(std::span<const RowId> changed, GraphRuns& runs, bool isOneRun) {
  for (const Bundle& bundle : partitioner_.sort(router_, store_, changed, runs)) {
    Trigger& trigger = *bundle.route.trigger;
    if (isOneRun && !bundle.route.takesGraph(store_[changed[0]].quad[kGraph], bundle.arrivals[0].channels)) continue;
    const auto changeOf = [&](Arrival arrival) { return bundle.route.changeOf(store_[arrival.row], arrival.channels); };
    if (trigger.isWatch || trigger.level > 0) {
      for (const Arrival arrival : bundle.arrivals) {
        if (const Count count = changeOf(arrival); count != 0) activate(trigger, arrival.row, count);
      }
      continue;
    }
    if (trigger.isGate) {
      for (const Arrival arrival : bundle.arrivals) {
        if (changeOf(arrival) > 0) router_.noteOpening(trigger, store_[arrival.row].quad);
      }
    }
    if (trigger.join->sketch(bundle)) batching_.push_back(trigger.join);
  }
}

void Network::runBatches() {
  std::stable_sort(batching_.begin(), batching_.end(),
                   [](Join* a, Join* b) { return a->batch().size > b->batch().size; });
  if (!worker_) worker_ = std::make_unique<BatchWorker>(evaluator_);
  if (store_.workers.hasHelper && !helper_) {
    helpersEvaluator_ = std::make_unique<Evaluator>(terms());
    helper_ = std::make_unique<BatchWorker>(*helpersEvaluator_);
  }
  store_.workers.run(batching_.size(), [&](std::size_t number, bool isOnHelper) {
    Join& join = *batching_[number];
    timed(isTimed, join, [&] {
      join.fillBatch(isOnHelper ? *helper_ : *worker_);
      if (batchConsumer != nullptr) batchConsumer->conclude(join.batch());
    });
  });
  std::size_t conclusions = 0;
  for (Join* join : batching_) conclusions += join->batch().conclusions.size();
  if (conclusions > 0) {
    store_.whileStaging(conclusions, [&] {
      for (Join* join : batching_) timed(isTimed, *join, [&] { batchConsumer->absorb(join->batch()); });
    });
  }
  for (Join* join : batching_) timed(isTimed, *join, [&] { join->deliverBatch(); });
  batching_.clear();
  host_.poll();
}

void Network::propagate(std::span<const RowId> changed) {
  constexpr std::size_t kFewestBatched = 256;
  constexpr std::size_t kMostBatched = 4096;
  GraphRuns runs(changed, view() == View::Ordinary, store_, router_.channels);
  while (changed.size() >= kFewestBatched) {
    // Several windows may have the same predicates. Taken one by one, each needs only its own joins.
    const std::size_t ofWindow = view() == View::Ordinary ? runs.ofWindowAt(changed.data()) : 0;
    const std::size_t count = std::min(ofWindow > 0 ? ofWindow : changed.size(), kMostBatched);
    if (count < kFewestBatched) {
      routeOrdinary(changed.first(count), runs);
    } else {
      sketch(changed.first(count), runs, ofWindow > 0);
      runBatches();
    }
    changed = changed.subspan(count);
  }
  view() == View::Ordinary ? routeOrdinary(changed, runs) : routeMaintained(changed, runs);
  for (unsigned number = 0; number < levelsInUse_; ++number) {
    if (levels_[number].hasWork) runLevel(number);
  }
  levelsInUse_ = 0;
  for (Node* node : flushed_) {
    node->table.commit();
    node->unsteady = 0;
  }
  flushed_.clear();
  router_.endRound();
}

void Network::restoreLater(Node& node) {
  if (std::find(toRestore_.begin(), toRestore_.end(), &node) == toRestore_.end()) toRestore_.push_back(&node);
}

bool Network::restore() {
  if (toRestore_.empty()) return false;
  for (Node* node : std::exchange(toRestore_, {})) node->restore();
  return true;
}

void Network::fail(const std::string& owner, const std::string& cause, Failure::Kind kind) {
  if (std::ranges::count(failures_, &owner, &Failure::source) == 0) failures_.emplace_back(owner, cause, kind);
}

void Network::mark(Marks& marks) {
  for (const auto& entry : nodes_) {
    const Node& node = *entry.second;
    marks.countVisit();
    node.isConstant ? marks.addSettled(connectedIn_, [&] { node.mark(marks); }) : node.mark(marks);
  }
  for (const auto& entry : joins_) {
    marks.countVisit();
    entry.second->forgetResults();
  }
  marks.addSettled(connectedIn_, [&] {
    for (const auto& entry : joins_) entry.second->mark(marks);
  });
}

}  // namespace weir::engine
