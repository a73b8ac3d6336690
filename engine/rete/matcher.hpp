#pragma once

#include <string>

#include "engine/rete/join_batch.hpp"
#include "engine/rete/join_order.hpp"
#include "engine/rete/solution_memo.hpp"

namespace weir::engine {

/// A consumer, and what a join tells it of each solution.
struct Outlet {
  RowConsumer* consumer;
  unsigned port;
  Operands output;
};
using Outlets = boost::container::small_vector<Outlet, 1>;

/// Finds the solutions of a join that a changed row takes part in.
///
/// The solutions that a round adds are, for each pattern i, those of its added rows with the rows that the patterns
/// before i have both before and after the round, and that the patterns after i have after it. The same goes for
/// removed rows and the state before. So each solution is found exactly once, and none that never held.
class Matcher {
 public:
  Matcher(Network& network, const Body& body, const std::vector<std::shared_ptr<Node>>& nodes,
          const std::string& owner);

  JoinOrder& joinOrder() { return joinOrder_; }
  const JoinOrder& joinOrder() const { return joinOrder_; }

  /// From a row of the entry's pattern whose count changes by `count`.
  void fromQuad(Probe& entry, RowId row, Count count) { start(entry, store_[row].quad, count, store_[row].rank); }
  void fromRow(Probe& entry, RowId row, Count count);
  /// The same for a batch's bundles, whose entries have been made.
  void fill(JoinBatch& batch, bool wantsRemovals);
  /// Gives the consumers what fill() has found.
  void deliver(JoinBatch& batch);
  /// All present solutions, or those of one member of a family, `sign` times, and to `only` if that is given.
  void all(Count sign, RowId member = 0, const Outlet* only = nullptr);

  /// By the row of the family's table, or all at 0.
  std::vector<Outlets> outlets{1};
  const Node* family = nullptr;
  std::uint64_t emitted = 0;
  std::uint64_t examined = 0;  ///< the rows that its probes have read

 private:
  struct Found {
    Candidates first;
    Candidates named;  ///< of an Overlay pattern
    std::uint32_t cost = 0;
  };
  struct Reading {
    Probe& probe;
    std::array<Slot, 4> slots;
    QuadKey key;
    Flags needed;
  };

  void start(Probe& entry, const Quad& quad, Count count, Rank rank);
  // matcher_batch.cpp
  template <class Work>
  bool attempt(const Work& work);
  bool fillFrom(Trigger& trigger, RowId row, Count count, Rank rank);
  void fillAndRemember(Trigger& trigger, RowId row, Count count, SolutionMemo::Entry& entry);
  void repeat(const SolutionMemo::Entry& entry, const Row& changed);
  bool suspend(JoinState& state, const Quad& quad, Count count, Rank rank);
  void resume(const Suspensions& all, std::size_t number);
  void resumeAll();
  // matcher_sieve.cpp
  bool makeSieve(Probe& entry, const Quad& quad, std::size_t rows);
  bool addQuestions(JoinState& state, Rank rank);
  bool addQuestionsAfter(Probe& probe, Rank rank);
  bool staysInDefaultGraph(const Probe& probe) const;
  void sift(RowId row);
  void suspendWhatPasses();
  /// The slots that a suspension keeps.
  std::size_t variables() const { return joinOrder_.spare(); }

  void descend(JoinState& start, Count count, Rank rank);
  void choose(JoinState& state, Count count, Rank rank, const Candidates* ofFirst = nullptr);
  void complete(Probe& probe);
  bool passesAll(Probe& probe);
  bool passesAllOutOfLine(Probe& probe);
  RowId wholeRowOf(const CompiledAtom& pattern) const;
  Hash hashOfKnown(const Probe& probe) const;
  bool isAbsent(const CompiledAtom& pattern);
  Flags neededOf(const Probe& probe) const {
    return probe.position < pivot_ ? probe.needed[kSteady] : probe.needed[readsBefore_ ? kBefore : kAfter];
  }
  void reportFailure();
  /// In a batch, gives up the activation and returns true.
  bool postpones() { return batch_ != nullptr && (hasStopped_ = true); }
  void poll();
  Id computeInBatch(Test& test, std::uint64_t key);
  void proceed(Probe& probe, Count count, Rank rank);
  bool passes(Test& test);
  Id compute(Test& test, std::uint64_t key);
  Id recall(Test& test, std::uint64_t key);
  void emit(const JoinState& state, Count count, Rank rank);

  [[gnu::always_inline]] Quad quadOf(const Probe& probe) const {
    return {slots_[probe.slots[0]], slots_[probe.slots[1]], slots_[probe.slots[2]], slots_[probe.slots[3]]};
  }
  [[gnu::always_inline]] void bind(std::array<Slot, 4> at, Quad quad) {
    Id* slots = slots_.data();
    slots[at[0]] = quad[0];
    slots[at[1]] = quad[1];
    slots[at[2]] = quad[2];
    slots[at[3]] = quad[3];
  }
  Found look(Probe& probe);
  Candidates lookInTable(Probe& probe);
  Mask namedMask(const Probe& probe) const;
  void chargeScans(const Probe& probe, const Found& found, std::uint32_t rows);
  void readStore(Probe& probe, const Candidates& first, const Candidates& named, Count count, Rank rank);
  void readQuads(Reading& reading, const Quad& quad, Mask mask, const Candidates& candidates, Count count, Rank rank);
  void takeQuad(const Reading& reading, RowId row, Count count, Rank rank);
  void readTable(Probe& probe, const Candidates& candidates, Count count, Rank rank);
  bool bindRow(const Probe& probe, RowId row);
  Count countOf(const CompiledAtom& pattern, Count before, Count after) const;

  JoinOrder joinOrder_;
  const std::string& owner_;
  Probe* root_ = nullptr;
  Probe* familyRoot_ = nullptr;
  PagedArray<Id> output_;
  Network& network_;
  Evaluator& evaluator_;
  alignas(kCacheLine) Store& store_;
  std::vector<Id> slots_;
  Slot world_;
  std::uint32_t pivot_ = 0;
  bool readsBefore_ = false;
  bool hasStopped_ = false;
  bool maySuspend_ = false;
  RowId member_ = 0;
  const Outlet* only_ = nullptr;
  JoinBatch* batch_ = nullptr;
};

}  // namespace weir::engine
