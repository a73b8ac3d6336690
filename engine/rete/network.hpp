#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/rete/delta_partitioner.hpp"
#include "engine/rete/failure.hpp"
#include "engine/rete/router.hpp"
#include "engine/rete/sharing.hpp"
#include "engine/rete/solution_memo.hpp"

namespace weir::engine {

/// What a network needs from the layers above it.
class Host {
 public:
  virtual ~Host() = default;
  /// NOW(), which is the same throughout a step.
  virtual Id now() = 0;
  /// The values of `call.received` in each answer. Throws Error.
  virtual std::vector<Tuple> callService(const operation::Service& call, std::span<const Id> request) = 0;
  virtual std::shared_ptr<Node> makeEventNode(Network& network, const Plan& plan) = 0;
  virtual void onExpressionError(const std::string& rule, const Expr& expr, const Id* row) = 0;
  /// Called now and then during long work. It may throw, after which the network is only good for destroying.
  virtual void poll() = 0;

  /// Any thread may set this to have poll() called soon, however little the work that is counted.
  std::atomic<bool> isPollDue = false;
};

/// A Rete network over one view of the store. A change goes through it in one round, level by level, so that each
/// node sees all of its input's change at once and what cancels goes no further.
class Network {
 public:
  /// Inspection is one query on what maintained rules see.
  enum class Purpose { Rules, Maintenance, OneQuery, Inspection };

  Network(Store& store, Evaluator& evaluator, Host& host, Purpose purpose);

  /// Builds what `source` needs, sharing what is there, and gives `consumer` its present rows.
  Feeds connect(const Branches& source, RowConsumer& consumer, const std::string& owner, Wiring* wiring = nullptr) {
    connectedIn_ = terms().epoch();
    return sharing_.connect(source, consumer, owner, wiring);
  }
  /// One round: `changed` are the rows whose visibility differs before and after. Nodes that were touched since the
  /// last round are part of it. The caller then makes the store's state after the state before.
  void propagate(std::span<const RowId> changed);

  /// Maintained rules can be recursive, so what is left of a row's count may itself depend on that row. There, nodes
  /// give up a row as soon as it loses anything, and bring it back when all consequences of that are gone.
  bool overDeletes() const { return purpose_ == Purpose::Maintenance; }
  void restoreLater(Node& node);
  /// Returns whether there was anything to bring back. A round must follow.
  bool restore();

  /// Records the first failure of each join and node. The round goes on, so that the network stays consistent.
  void fail(const std::string& owner, const std::string& cause, Failure::Kind kind = Failure::Kind::Error);
  /// Throws the first of the recorded failures, if there is one.
  void throwIfFailed() {
    if (hasFailed()) throw Error(takeFailures().front().message());
  }
  bool hasFailed() const { return !failures_.empty(); }
  std::vector<Failure> takeFailures() { return std::exchange(failures_, {}); }
  void mark(Marks& marks);
  void sweep(const Marks& marks) { router_.sweep(marks); }

  Store& store() const { return store_; }
  Evaluator& evaluator() const { return evaluator_; }
  Dictionary& terms() const { return evaluator_.terms(); }
  Host& host() const { return host_; }
  Router& router() { return router_; }
  View view() const { return overDeletes() || purpose_ == Purpose::Inspection ? View::Maintained : View::Ordinary; }
  bool isStanding() const { return purpose_ < Purpose::OneQuery; }
  const std::map<std::uint64_t, Node*>& nodes() const { return nodes_; }
  const std::map<std::uint64_t, Join*>& joins() const { return joins_; }
  [[gnu::always_inline]] void poll() {
    if (++work_ % kWorkBetweenPolls == 0 || isPollDue()) host_.poll();
  }
  bool isPollDue() const { return host_.isPollDue.load(std::memory_order_relaxed); }
  /// The serial of the latest join or node.
  std::uint64_t lastSerial() const { return serials_; }
  /// Counts a little work, and tells whether much has been done since it last said so.
  bool hasWorkedLong() {
    if (++work_ - rested_ < kWorkBetweenPolls) return false;
    rested_ = work_;
    return true;
  }
  /// Whether each join's time is measured.
  bool isTimed = false;
  /// Whether all that the semantics leave to chance goes by the order of terms. What a network then does follows from
  /// its quads and the history of its nodes, however those are laid out, so a log can be replayed on a checkpoint.
  bool isRepeatable = false;
  BatchConsumer* batchConsumer = nullptr;
  /// The lowest serial of a node whose history has changed since this was last reset.
  std::uint64_t oldestChangedHistory = UINT64_MAX;

  // For nodes and joins.
  std::uint64_t enrol(Node& node);
  std::uint64_t enrol(Join& join);
  void withdraw(const Node& node);
  void withdraw(const Join& join);
  void schedule(Node& node);
  /// A join with patterns in these spaces has begun or ceased to want them.
  void noteWantsRemovals(const SpaceCounts& spaces, bool wants) {
    for (unsigned space = 0; space < kSpaces; ++space)
      wantingRemovals_[space] += wants ? spaces[space] : -spaces[space];
  }

 private:
  static constexpr std::uint32_t kWorkBetweenPolls = 1024;

  struct Level {
    FlatBuffer<Activation> activations;
    std::vector<Join*> waking;
    std::vector<Node*> dirty;
    bool hasWork = false;
  };

  Level& level(unsigned number);
  void addLevels(unsigned count);
  void routeOrdinary(std::span<const RowId> changed, GraphRuns& runs);
  void routeMaintained(std::span<const RowId> changed, GraphRuns& runs);
  void activate(Trigger& trigger, RowId row, Count count);
  void sketch(std::span<const RowId> changed, GraphRuns& runs, bool isOneRun);
  void runBatches();
  void run(Trigger& trigger, RowId row, Count count);
  void runTimed(Trigger& trigger, RowId row, Count count);
  void runLevel(unsigned number);
  void publish(Node& node);

  Store& store_;
  Evaluator& evaluator_;
  Host& host_;
  Purpose purpose_;
  SpaceCounts wantingRemovals_{};  ///< joins
  Router router_;
  Sharing sharing_{*this};
  std::map<std::uint64_t, Node*> nodes_;
  std::map<std::uint64_t, Join*> joins_;
  std::uint64_t serials_ = 0;
  Epoch connectedIn_ = 0;  ///< joins and constant nodes get terms only then
  std::vector<Level> levels_;
  unsigned levelsInUse_ = 0;
  std::vector<Join*> batching_;
  DeltaPartitioner partitioner_;
  std::unique_ptr<Evaluator> helpersEvaluator_;
  std::unique_ptr<BatchWorker> worker_, helper_;
  std::vector<Node*> flushed_;
  std::vector<Node*> toRestore_;
  std::uint32_t work_ = 0;
  std::uint32_t rested_ = 0;
  std::vector<Failure> failures_;
};

}  // namespace weir::engine
