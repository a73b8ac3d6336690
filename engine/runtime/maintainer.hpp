#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/rete/network.hpp"
#include "engine/runtime/firing_guard.hpp"
#include "engine/runtime/strata.hpp"
#include "engine/runtime/touched_rows.hpp"

namespace weir::engine {

class Maintainer;

/// A rule whose conclusions hold as long as they can be derived, or an @inconsistency rule.
class MaintainedRule final : public Sink {
 public:
  MaintainedRule(Maintainer& maintainer, Dependencies needs, Source plan, bool reports);

  void accept(unsigned port, const Id* row, Count count, Rank rank) override;
  const std::string& name() const { return dependencies.name; }

  Dependencies dependencies;
  Source source;
  std::size_t width;
  std::unique_ptr<Table> findings;  ///< the premises that an @inconsistency rule has matched
  Feeds feeds;
  unsigned stratum = 0;
  std::uint64_t derivations = 0;
  std::string file;
  Origin origin;

 private:
  Maintainer& maintainer_;
};

/// Truth maintenance. Each quad has a rank, and counts its derivations, and apart from that the founded ones: those
/// whose premises all rank lower, and so cannot depend on it. A quad that has lost the last of those leaves, with all
/// that follows from it. When nothing more leaves, those that still have a derivation come back at a new rank.
/// The work is thus in proportion to what depended on the change, and nothing is searched for backwards.
class Maintainer {
 public:
  Maintainer(Store& store, Evaluator& evaluator, Host& host, TouchedRows& touched, FiringGuard& guard);

  Network& network() { return network_; }
  const std::vector<std::unique_ptr<MaintainedRule>>& rules() const { return rules_; }
  /// Throws Error, and changes nothing, if the rules cannot be stratified together with those that are there.
  void add(std::vector<std::unique_ptr<MaintainedRule>> rules);
  /// Returns how many rules the file had.
  std::size_t remove(const std::string& file);
  /// Brings the conclusions up to date with the assertions of the touched rows.
  void settle();
  /// Reports the inconsistencies that have arisen since the last call.
  void report(Listener& listener);
  void mark(Marks& marks);

  [[gnu::always_inline]] void support(const Quad& quad, Count count, Rank rank, const MaintainedRule& rule,
                                      bool isShortcut) {
    // Neighbouring quads often lead to the same conclusion, which is then counted once for all.
    const Hash hash = QuadKey(quad, kWholeQuad).hash();
    std::uint16_t& recent = recent_[hash % recent_.size()];
    if (recent < supports_.size()) {
      Support& earlier = supports_[recent];
      if (earlier.hash == hash && earlier.quad == quad && earlier.rank == rank && earlier.isShortcut == isShortcut &&
          (earlier.count > 0) == (count > 0) && earlier.rule->stratum == rule.stratum) {
        earlier.count += static_cast<std::int32_t>(count);
        return;
      }
    }
    recent = static_cast<std::uint16_t>(supports_.size());
    store_.prefetch(hash);
    supports_.emplace_back() = {quad, hash, static_cast<std::int32_t>(count), rank, isShortcut, &rule};
    if (supports_.size() == kBatch) applySupports();
  }
  Dictionary& terms() const { return network_.terms(); }
  bool hasFindings = false;

 private:
  static constexpr std::size_t kBatch = 512;
  static constexpr std::size_t kRound = 4096;

  struct Support {
    Quad quad;
    Hash hash;
    std::int32_t count;
    Rank rank;
    bool isShortcut;
    const MaintainedRule* rule;
  };

  void applySupports();
  void apply(const Support& support);
  bool leaveSome();
  bool enterDerived(std::deque<RowId>& queue);
  void enter(RowId row);
  void show(RowId row, bool isVisible);
  void overlay(RowId row);
  void runRound();

  Store& store_;
  TouchedRows& touched_;
  FiringGuard& guard_;
  Network network_;
  Id links_;
  std::vector<std::unique_ptr<MaintainedRule>> rules_;
  bool hasOverlays_ = false;
  std::vector<Support> supports_;
  std::array<std::uint16_t, 2 * kBatch> recent_{};
  std::vector<RowId> leaving_;
  std::vector<std::deque<RowId>> entering_{1};  ///< by stratum
  std::deque<RowId> shortcuts_;
  std::vector<RowId> round_;
  std::vector<RowId> twins_;  ///< rows of named graphs whose quad in the default graph changes in this round
};

}  // namespace weir::engine
