#pragma once

#include <memory>

#include "engine/plan/planner.hpp"
#include "engine/rete/network.hpp"
#include "engine/ruleset/rule_file.hpp"
#include "engine/ruleset/rule_health.hpp"
#include "engine/runtime/agenda.hpp"
#include "engine/runtime/graph_update.hpp"
#include "engine/runtime/instans_order.hpp"
#include "engine/time/hold_timers.hpp"
#include "engine/time/pattern_node.hpp"
#include "engine/time/window_set.hpp"

namespace weir::engine {

/// The end of the network for one rule: turns changes in its solutions into instances.
class Rule final : public RowConsumer, public WindowedRule {
 public:
  /// `reportsChanges` is --changes.
  Rule(const ast::Rule& syntax, RulePlan rulePlan, const parser::SourceText& source, Agenda& agenda,
       bool reportsChanges);

  /// Queues the solutions that there are now. The round and the step are the caller's to end.
  void connect(Network& network) { connect(network, {}); }
  /// Instead of that, goes on from what save() wrote. When the round has ended, dropQueue() must follow.
  void restore(Network& network, Archive& archive);
  void save(Archive& archive);
  /// Before connect(): the instances of a step are to fire in the order that INSTANS would give them.
  void followInstans(const ast::Rule& syntax, Arrivals& arrivals, Dictionary& terms);
  /// Before connect(), if the plan has a hold: a row fires when it has held that long on this board's clock.
  void holdRows(HoldBoard& board);
  /// The row of an instance, after save() or restore().
  void transferInstance(Archive& archive, Tuple& row) const {
    layout_.part(0, plan.identity).transferRow(archive, row);
  }
  void dropQueue();
  /// Puts back an instance that was taken off the agenda.
  void requeue(const Instance& instance) {
    noteNewRows();
    push(instance.row.data(), 1, instance.isAdded);
  }
  /// Takes the name, the number and the places in the text of a rule with the same meaning, which is not connected.
  void takePlaceOf(Rule& twin);
  /// It fires no more, and lets go of its nodes.
  void retire();
  std::size_t number() const override { return info.number; }
  bool isRetired() const override { return isRetired_; }

  void accept(unsigned port, const Id* row, Count count, Rank rank) override;
  void endRound();
  InstanceQueue::Number endStep() {
    if (holds_) settleHolds();
    isInStep_ = false;
    return queue_.end();
  }
  void report() override;
  void reportPart(Id graph) override;
  bool pop(InstanceQueue::Number limit, Instance& instance) {
    if (!queue_.pop(limit, instance.row, instance.isAdded)) return false;
    if (!pending_) setWantsRemovals(withdraws() && queue_.size() > 0);
    return true;
  }
  /// Counts a firing against OFFSET and LIMIT, and returns whether it takes effect.
  bool admit();

  const InstanceQueue& queue() const { return queue_; }
  /// Null unless it has @for.
  const HoldTimers* holds() const { return holds_.get(); }
  const Feeds& feeds() const { return feeds_; }
  /// Its nodes that have a history.
  const std::vector<std::shared_ptr<Node>>& historic() const { return historic_; }
  bool modifies() const { return !plan.deletes.empty() || !plan.inserts.empty() || update; }
  void mark(Marks& marks) const;

  RuleInfo info;
  RulePlan plan;
  std::int64_t priority;
  std::uint64_t turn = 0;  ///< among the rules of a step, before the order of loading; only INSTANS's rules have one
  std::unique_ptr<GraphUpdate> update;
  Origin origin;
  RuleHealth health;
  bool warnsOfLosses = false;  ///< of a quad to an illegal term; until the first
  bool hasNewRows = false;     ///< since the last collection
  std::uint64_t firings = 0;
  std::uint64_t nanoseconds = 0;

 private:
  struct Change {
    const Id* row;
    Count count;
  };

  void connect(Network& network, const std::function<void(Node&)>& restoreNode);
  void transferLayout(Archive& archive);
  void transferCounts(Archive& archive);
  void noteNewRows() {
    if (!std::exchange(hasNewRows, true)) agenda_.noteNewRows(*this);
  }
  void joinRound();
  void joinStep() {
    if (!std::exchange(isInStep_, true)) agenda_.awaitStep(*this);
  }
  void noteLastingChange() { agenda_.oldestChangedRule = std::min(agenda_.oldestChangedRule, info.number); }
  bool withdraws() const { return agenda_.withdraws && !plan.matchesEvents && !holds_; }
  bool mayCancel() const;
  void push(const Id* row, Count count, bool isAdded);
  void remove(const Id* row, Count count);
  void choose(std::vector<Change>& changes) const;
  void pushInOrder(std::vector<Change>& changes);
  // rule_reports.cpp
  Count gainOf(RowId row) const;
  void forgetDeparted();
  void gatherUnreported();
  void transferReport(Archive& archive);
  // rule_holds.cpp
  void settleHolds();
  void fireHeld(std::span<const RowId> rows);
  void transferHolds(Archive& archive);

  Agenda& agenda_;
  Network* network_ = nullptr;
  const Dictionary* terms_ = nullptr;
  InstanceQueue queue_;
  /// The changes of this round, if they may cancel or must be ordered. For ASK, windows and @for, all present
  /// solutions.
  std::unique_ptr<Table> pending_;
  std::vector<Id> wholeRows_;  ///< by row of pending_, where ORDER BY has columns that are no part of the identity
  std::vector<Change> changes_;
  std::vector<RowId> departed_;  ///< the rows of pending_ that have lost solutions in this round
  /// With a window by key: how each row's count has changed since its key's last report, up to the last commit.
  std::unique_ptr<Table> unreported_;
  std::unique_ptr<HoldTimers> holds_;  ///< by row of pending_
  std::unique_ptr<InstansOrder> instansOrder_;
  Layout layout_;  ///< in the archive that was last written or read
  Feeds feeds_;
  PatternNode* chooser_ = nullptr;
  std::vector<std::shared_ptr<Node>> historic_;
  InstanceQueue::Number roundStart_ = 0;
  ast::Rule::Stream stream_;
  bool hasWindows_;  ///< and fires at their reports
  bool reportsRemovals_;
  bool isRepeatable_ = false;
  bool isInRound_ = false;
  bool isInStep_ = false;
  bool isRetired_ = false;
};

}  // namespace weir::engine
