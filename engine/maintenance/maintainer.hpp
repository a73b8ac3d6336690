#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "engine/maintenance/firing_guard.hpp"
#include "engine/maintenance/linear_recursion.hpp"
#include "engine/maintenance/readership.hpp"
#include "engine/maintenance/strata.hpp"
#include "engine/maintenance/support_counts.hpp"
#include "engine/rete/network.hpp"
#include "engine/ruleset/rule_health.hpp"
#include "engine/store/touched_rows.hpp"

namespace weir::engine {

class Maintainer;

/// The row is there for maintained rules.
constexpr Flags kVisible = flag::after(View::Maintained);

/// A rule whose conclusions hold as long as they can be derived, or an @inconsistency rule.
class MaintainedRule final : public RowConsumer {
 public:
  MaintainedRule(Maintainer& maintainer, Dependencies needs, Branches plan, bool reports);

  void accept(unsigned port, const Id* row, Count count, Rank rank) override;
  const std::string& name() const { return dependencies.name; }

  Dependencies dependencies;
  Branches source;
  Branches needed = source;  ///< without what other rules of its file conclude anyway
  std::size_t width;
  std::unique_ptr<Table> findings;  ///< the premises that an @inconsistency rule has matched
  Feeds feeds;
  unsigned stratum = 0;
  std::uint64_t derivations = 0;
  std::string file;
  Origin origin;
  RuleHealth health;
  bool isSuspended = false;    ///< it did not settle, and is not in the network
  bool isAsleep = false;       ///< it is @lazy, and not in the network until something could see its conclusions
  bool warnsOfLosses = false;  ///< of a conclusion that only maintained rules can see; until the first

 private:
  Maintainer& maintainer_;
};

/// By a quad's hash, the place of the latest conclusion that may be of that quad.
using Recent = std::array<std::uint32_t, 1024>;

/// Truth maintenance. Each quad has a rank, and counts its derivations, and apart from that the founded ones: those
/// whose premises all rank lower, and so cannot depend on it. A quad that has lost the last of those leaves, with all
/// that follows from it. When nothing more leaves, those that still have a derivation come back at a new rank.
/// The work is thus in proportion to what depended on the change, and nothing is searched for backwards.
class Maintainer final : private BatchConsumer {
 public:
  Maintainer(Store& store, Evaluator& evaluator, Host& host, TouchedRows& touched, FiringGuard& guard);

  Network& network() { return network_; }
  const std::vector<std::unique_ptr<MaintainedRule>>& rules() const { return rules_; }
  /// Throws Error, and changes nothing, if the rules cannot be stratified together with those that are there.
  void add(std::vector<std::unique_ptr<MaintainedRule>> rules);
  /// Throws what add() would after remove(file).
  void checkInsteadOf(const std::string& file, const std::vector<std::unique_ptr<MaintainedRule>>& rules) const;
  void remove(const std::string& file);
  bool wouldWake(const Readership& readers) const;
  /// Connects the sleeping rules whose conclusions those could see. A round must follow.
  void wake(const Readership& readers);
  /// The rule's plan as the network gets it.
  Branches linearised(const MaintainedRule& rule) const {
    return rule.findings || rule.dependencies.isPerGraph ? rule.source : withLinearRecursion(rule.needed, links_);
  }
  /// Brings the conclusions up to date with the assertions of the touched rows.
  void settle() { settle(touched_.rows); }
  /// The same, if these are the only ones whose assertions have changed since the last call.
  void settle(const FlatBuffer<RowId>& changed);
  /// Reports the inconsistencies and warnings that have arisen since the last call.
  void report(Observer& observer);
  void mark(Marks& marks);

  /// A solution of a rule that concludes quads.
  void conclude(MaintainedRule& rule, unsigned port, const Id* row, Count count, Rank rank);
  Dictionary& terms() const { return network_.terms(); }
  bool hasFindings = false;
  bool suspendsRunaways = false;  ///< rather than cutting their conclusions off
  bool wasCutOff = false;         ///< by a limit, so that some conclusions are missing or miscounted

 private:
  static constexpr std::size_t kBatch = 512;
  static constexpr std::size_t kRound = 4096;

  void conclude(JoinBatch& batch) override;
  void absorb(JoinBatch& batch) override;
  void applySupports();
  void apply(const Conclusion& support, RowId row);
  void checkTerms(const Conclusion& support);
  void failToCount(const Conclusion& support);
  bool confirm(Row& row, const Conclusion& support);
  void countKind(Row& row, Supports& counted, const Conclusion& support);
  /// Where a row of the lowest stratum waits to enter.
  std::deque<RowId>& queueOf(const Row& row) {
    if (!row.has(flag::kTransitive)) return entering_[0];
    return counts_.of(row).shortcutsOf(row) > 0 ? shortcuts_ : newLinks_;
  }
  // asserted_copies.cpp
  void chooseCopiedPredicates();
  void copyAssertion(RowId row, Id working, bool isAsserted);
  void warnOfUnseenEntailments(std::size_t firstNew);
  void copyAssertions(const FlatBuffer<RowId>& changed);

  void connect(MaintainedRule& rule);
  void disconnect(MaintainedRule& rule);
  void suspendRunaway();
  bool enterLinks();
  bool leaveSome();
  bool enterDerived(std::deque<RowId>& queue, std::size_t most = kRound);
  void enter(RowId row);
  void show(RowId row, bool isVisible);
  void overlay(RowId row);
  void runRound();
  /// Asserts that a quad is visible exactly while it is asserted or derived, and that a derived one is founded.
  void verify() const;

  Store& store_;
  TouchedRows& touched_;
  FiringGuard& guard_;
  Network network_;
  SupportCounts counts_;
  LinkGraphs links_;
  std::vector<std::unique_ptr<MaintainedRule>> rules_;
  std::vector<MaintainedRule*> sleepers_;
  std::map<Id, Id> copied_;  ///< the working predicate that has the asserted triples of each of these
  MaintainedRule copier_{*this, {}, {}, false};
  bool hasOverlays_ = false;
  FlatBuffer<Conclusion> supports_;
  Recent recent_{};
  std::vector<std::string> warnings_;
  std::vector<RowId> leaving_;
  std::vector<std::deque<RowId>> entering_{1};  ///< by stratum
  std::deque<RowId> shortcuts_;
  std::deque<RowId> newLinks_;  ///< unless they become shortcuts while they wait
  std::size_t quota_ = 1;       ///< of those, for the next round
  FlatBuffer<RowId> round_;
  std::vector<RowId> twins_;  ///< rows of named graphs whose quad in the default graph changes in this round
};

}  // namespace weir::engine
