#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/rete/matcher.hpp"

namespace weir::engine {

using SpaceCounts = std::array<std::uint32_t, kSpaces>;

/// A join of any number of patterns, with its filters and assignments. It stores nothing: it reads the store and the
/// nodes through their indexes.
///
/// While some pattern has no rows at all, the join sleeps and watches only that pattern, so a library of a hundred
/// rules costs only those that the ontology uses.
class Join {
 public:
  Join(Network& network, Branch branch, std::vector<std::shared_ptr<Node>> nodes, std::string owner, bool isFamily);
  Join(const Join&) = delete;
  Join& operator=(const Join&) = delete;
  ~Join();

  /// The member of a family with these constants; 0 if this is no family.
  RowId member(const Tuple& constants);
  /// Gives the consumer the present solutions, and all changes from now on.
  void attach(RowId member, Outlet outlet);
  void detach(RowId member, RowConsumer& consumer);
  /// Takes all present solutions back from a consumer.
  void retract(RowId member, const RowConsumer& consumer);

  bool wantsRemovals() const { return wantingRemovals_ > 0; }
  /// The consumer of one outlet has begun or ceased to want them.
  void noteWantsRemovals(bool wants);
  [[gnu::always_inline]] void onQuad(Trigger& trigger, RowId row, Count count) {
    matcher_.fromQuad(entry(trigger), row, count);
  }
  void onRow(Trigger& trigger, RowId row, Count count) { matcher_.fromRow(entry(trigger), row, count); }
  /// Adds to the batch, and returns whether that was empty.
  bool sketch(const Bundle& bundle) {
    entry(*bundle.route.trigger);
    batch_.bundles.push_back(bundle);
    batch_.size += bundle.arrivals.size();
    return batch_.bundles.size() == 1;
  }
  void fillBatch(BatchWorker& worker) {
    batch_.worker = &worker;
    matcher_.fill(batch_, wantsRemovals());
  }
  void deliverBatch() { matcher_.deliver(batch_); }
  JoinBatch& batch() { return batch_; }
  /// After the watched pattern has got a row.
  void wake();
  /// Whether the trigger's gate lets quads with this predicate, or class, through.
  bool admits(const Trigger& trigger, const Quad& quad) const;
  /// The constants of a pattern on the store, and where they are.
  std::pair<Quad, Mask> constantsOf(const CompiledAtom& pattern) const;
  void mark(Marks& marks) const;
  /// Before ids are used again.
  void forgetResults() { matcher_.joinOrder().forgetResults(); }

  const std::string& owner() const { return owner_; }
  const Body& body() const { return body_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::shared_ptr<Node>>& nodes() const { return nodes_; }
  std::uint64_t emitted() const { return matcher_.emitted; }
  std::uint64_t examined() const { return matcher_.examined; }
  std::vector<Scan> scans() const { return matcher_.joinOrder().scans(); }
  bool isAsleep() const { return isAsleep_; }

  std::string signature;
  std::shared_ptr<void> family;  ///< keeps alive the record of the joins that have the same shape
  std::uint64_t serial;
  std::uint64_t nanoseconds = 0;
  unsigned level = 0;
  bool isWaking = false;

 private:
  Probe& entry(Trigger& trigger) { return trigger.entry != nullptr ? *trigger.entry : makeEntry(trigger); }
  Probe& makeEntry(Trigger& trigger);
  void findChannels(Trigger& trigger);
  void findGate(Trigger& trigger);
  void findLiteral(Trigger& trigger) const;
  bool passesOwnFilters(const CompiledAtom& pattern, const Quad& quad) const;
  bool mayHaveRows(const CompiledAtom& pattern, Quad quad, Mask mask, bool isGate = false) const;
  bool fallAsleep();
  void requireSteadyRows();
  void listen();
  void subscribe();
  void unsubscribe();

  std::size_t wantingRemovals_ = 0;  ///< outlets
  SpaceCounts spaces_{};             ///< 1 for each space that a pattern is in
  Network& network_;
  Body body_;
  std::vector<std::string> names_;
  std::vector<std::shared_ptr<Node>> nodes_;
  std::string owner_;
  Matcher matcher_;
  JoinBatch batch_;
  std::vector<Trigger> triggers_;
  std::size_t tried_ = 0;  ///< the patterns that have been looked at for a watch; each is tried once
  bool isAsleep_ = false;
};

}  // namespace weir::engine
