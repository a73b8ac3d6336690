#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "engine/rete/node.hpp"
#include "engine/rete/range_predicate.hpp"
#include "engine/store/store.hpp"

namespace weir::engine {

/// Where a join keeps a value while it runs: its variables first, then its constants.
using Slot = std::uint32_t;
using Slots = boost::container::small_vector<Slot, 4>;

/// An atom, ready to be read.
struct CompiledAtom {
  Atom::Kind kind;
  std::uint32_t index;
  Slots slots;
  Node* node = nullptr;
  Space space = Space::Default;  ///< an Overlay pattern is in the named space too
  View view = View::Ordinary;
  Flags needs = 0;  ///< what else a row must have
  bool hasRepeats = false;
};

/// A filter, an assignment or an Absent atom.
struct alignas(kCacheLine) Test {
  static constexpr std::uint64_t kNoKey = UINT64_MAX;

  const Expr* expr = nullptr;
  const CompiledAtom* absent = nullptr;
  std::optional<Slot> target;
  /// The last result, for up to two inputs: the quads of an event mostly repeat their graph and their subject.
  std::array<Slot, 2> memoSlots{};
  std::uint64_t memoKey = kNoKey;
  Id memoResult = id::kUnbound;
  bool hasMemo = false;
  bool asksIfDistinct = false;  ///< it is !sameTerm of those two, which most entailment rules have
  bool onlyReads = false;       ///< it makes no term and hits no limit, so any thread may evaluate it
  bool awaitsValue = false;     ///< its expression's Outcomes have yet to hear of one
  std::uint32_t misses = 0;     ///< of the memo, since the last collection
  std::vector<Slot> inputs = {};
  /// Further results, by a hash of their keys, once one step has needed many: a large input repeats its classes.
  std::vector<std::pair<std::uint64_t, Id>> earlier = {};
};

struct JoinState;

/// When a row must be there: after the present round, before it, or both.
enum Moment : unsigned { kAfter, kBefore, kSteady };

/// One way forward: a pattern, how it is looked up with what is known, and the tests that it makes possible.
/// What every match needs is copied from the pattern, into one cache line.
struct alignas(kCacheLine) Probe {
  std::array<Slot, 4> slots{};
  std::uint32_t position = 0;
  Mask mask = 0;
  std::array<Flags, 3> needed{};  ///< by Moment
  Space space = Space::Default;
  bool isPlain = false;  ///< on the store, and no variable is in it twice
  bool isOverlay = false;
  bool isConnected = false;
  bool isLast = false;
  JoinState* next = nullptr;  ///< null until the probe is first made
  std::vector<Test*> tests;

  const CompiledAtom* pattern = nullptr;
  const JoinState* from = nullptr;
  Columns known;
  const ChainIndex* index = nullptr;
  std::optional<RangePredicate> range;
  std::uint32_t rangeColumn = 0;
  std::uint32_t endColumn = 0;  ///< of a range of spans
  bool hasScanned = false;
  Mask read = kWholeQuad;  ///< of an entry on the store: the positions that the rest of the join depends on
};

/// A set of patterns that have been matched. The join takes whichever of the probes has the fewest rows just then, so
/// the order follows the data, row by row, and needs no statistics.
struct alignas(kCacheLine) JoinState {
  boost::container::small_vector<Probe*, 3> probes;  ///< empty at the end
  bool hasConnected = false;
  std::uint32_t failures = 0;
  std::vector<Test*> last;  ///< at the end: the assignments that no filter needed
  const std::vector<bool>* isDone = nullptr;
};

/// A filter that no index serves, so that each change of one atom is tried with all rows of another.
struct Scan {
  std::uint32_t changed;
  std::uint32_t scanned;
  const Expr* filter;
};

/// The states of one join, each worked out when it is first reached.
class JoinOrder {
 public:
  /// `nodes` has an entry for each atom. All must outlive the join order.
  JoinOrder(const Body& body, const std::vector<std::shared_ptr<Node>>& nodes, const Store& store, View view);

  const std::vector<CompiledAtom>& patterns() const { return patterns_; }
  /// The slots with the constants in place.
  const std::vector<Id>& initialSlots() const { return initial_; }
  bool isConstant(Slot slot) const { return slot >= body_.variables; }
  /// A slot that nothing reads.
  Slot spare() const { return body_.variables; }
  /// The graph that the Overlay patterns agree on, which is the default graph until one matches in another.
  std::optional<Slot> world() const { return world_; }
  /// The probe that starts from a row of `pattern`, or from nothing if that is null.
  Probe& entry(const CompiledAtom* pattern);
  /// Sets the probe's tests and next state.
  void complete(Probe& probe);
  void forgetResults();
  /// At most one for each filter. A product without one is no scan, since it gives every row that it reads.
  std::vector<Scan> scans() const;

 private:
  std::vector<bool> known(const std::vector<bool>& isDone) const;
  std::vector<bool> possibleTests(std::vector<bool> isKnown) const;
  JoinState& state(const std::vector<bool>& isDone);
  Probe probe(const CompiledAtom& pattern, const std::vector<bool>& isKnown) const;
  void findRange(Probe& probe, const std::vector<bool>& isKnown) const;
  void addTest(Test test);
  Mask positionsRead(const CompiledAtom& pattern) const;
  /// Adds the patterns that an index, or their small size, lets the join reach from those that are done.
  void reach(std::vector<bool>& isDone) const;
  bool reads(const Test& test, const std::vector<bool>& isKnown) const;

  const Body& body_;
  std::vector<CompiledAtom> patterns_;
  std::vector<Id> initial_;
  std::optional<Slot> world_;
  std::vector<Test> tests_;  ///< the assignments first
  std::vector<Expr> comparisons_;
  std::map<std::vector<bool>, JoinState> states_;
  std::deque<Probe> probes_;
};

}  // namespace weir::engine
