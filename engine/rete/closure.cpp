#include "engine/base/checked.hpp"
#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"

namespace weir::engine {
namespace {

/// The paths `+` and `*`. Counting would keep a cycle alive after its way in has gone, so each start has a tree.
/// Invariant: each row (graph, start, node) has a parent, from which a present edge leads to the node, and the
/// parents lead back to the start. Losing an edge costs only the subtree that hung from it.
class ClosureNode final : public Node {
 public:
  ClosureNode(Network& network, bool isReflexive)
      : Node(network, 3), isReflexive_(isReflexive), starts_(network.terms(), 2), edges_(network.terms(), 3) {}

  std::string label() const override { return isReflexive_ ? "path *" : "path +"; }

  void accept(unsigned port, const Id* row, Count count, Rank /*rank*/) override {
    if ((port == 0 ? startTally_ : edgeTally_).add(row, count, network().overDeletes())) network().restoreLater(*this);
    touch();
  }

  void flush() override {
    const std::size_t earlier = candidates_.size();
    forEachChange(starts_, -1, [&](const Triple& start) {
      table.match(kFirstTwo, start.data(), [&](RowId row) { table.change(row).after = 0; });
    });
    forEachChange(edges_, -1, [&](const Triple& edge) { cut(edge); });
    if (network().overDeletes() && candidates_.size() > earlier) isWaiting_ = true;
    forEachChange(starts_, 1, [&](const Triple& start) { begin(start); });
    forEachChange(edges_, 1, [&](const Triple& edge) { link(edge); });
    starts_.commit();
    edges_.commit();
    if (isWaiting_) return network().restoreLater(*this);
    for (const Triple& candidate : candidates_) attach(candidate);
    candidates_.clear();
  }

  void restore() override {
    startTally_.restore();
    edgeTally_.restore();
    isWaiting_ = false;
    touch();
  }
  void mark(Marks& marks) const override {
    if (kIsChecked) table.forEachRow([&](RowId row) { verifyWayBack(row); });
    starts_.mark(marks);
    edges_.mark(marks);
  }
  std::size_t bytes() const override { return table.bytes() + starts_.bytes() + edges_.bytes(); }

 private:
  static inline const Columns kFirstTwo{0, 1};
  static inline const Columns kFirstAndLast{0, 2};
  /// The parent of a node that hangs from the start itself, which may also be reached again by a cycle.
  static constexpr Id kRoot = id::kUnbound;

  template <class Visit>
  static void forEachChange(const Table& input, Count change, const Visit& visit) {
    for (const RowId row : input.changed()) {
      const Table::Counts& counts = input.counts(row);
      if (counts.after - counts.before == change)
        visit(Triple{input[row][0], input[row][1], input[row][input.width() - 1]});
    }
  }
  static RowId present(const Table& in, const Triple& cells) {
    const RowId row = in.find(cells.data());
    return row != 0 && in.counts(row).after > 0 ? row : 0;
  }
  template <class Visit>
  void forEachSuccessor(Id graph, Id node, const Visit& visit) {
    edges_.match(kFirstTwo, Triple{graph, node, 0}.data(),
                 [&](RowId edge) { visit(edges_[edge][2], edges_.counts(edge).after > 0); });
  }
  /// The starts from which the edge's source is reached, or that are its source.
  template <class Visit>
  void forEachStartBefore(const Triple& edge, const Visit& visit) {
    if (present(starts_, edge) != 0) visit(edge[1]);
    table.match(kFirstAndLast, Triple{edge[0], 0, edge[1]}.data(), [&](RowId row) {
      if (table[row][1] != edge[1]) visit(table[row][1]);
    });
  }

  /// Asserts the invariant for one row.
  void verifyWayBack(RowId row) const {
    const auto [graph, start, node] = Triple{table[row][0], table[row][1], table[row][2]};
    assert(present(starts_, {graph, start, start}) != 0);
    if (isReflexive_ && start == node) return;
    for ([[maybe_unused]] std::size_t steps = 0; parents_[row] != kRoot; ++steps) {
      assert(steps < table.size() && present(edges_, {graph, parents_[row], table[row][2]}) != 0);
      row = present(table, {graph, start, parents_[row]});
      assert(row != 0);
    }
    assert(present(edges_, {graph, start, table[row][2]}) != 0);
  }

  void cut(const Triple& edge) {
    forEachStartBefore(edge, [&](Id start) { detach({edge[0], start, edge[2]}, start == edge[1] ? kRoot : edge[1]); });
  }
  void detach(const Triple& top, Id parent) {
    const auto drop = [&](const Triple& reach, Id from) {
      const RowId row = present(table, reach);
      if (row == 0 || parents_[row] != from || (isReflexive_ && reach[1] == reach[2])) return;
      table.change(row).after = 0;
      candidates_.push_back(reach);
    };
    std::size_t next = candidates_.size();
    for (drop(top, parent); next < candidates_.size(); ++next) {
      const Triple lost = candidates_[next];
      forEachSuccessor(lost[0], lost[2], [&](Id child, bool) { drop({lost[0], lost[1], child}, lost[2]); });
    }
  }

  void begin(const Triple& start) {
    if (isReflexive_) candidates_.push_back(start);
    forEachSuccessor(start[0], start[1], [&](Id node, bool) { candidates_.push_back({start[0], start[1], node}); });
  }
  void link(const Triple& edge) {
    forEachStartBefore(edge, [&](Id start) {
      const Triple reach{edge[0], start, edge[2]};
      if (present(table, reach) == 0) candidates_.push_back(reach);
    });
  }

  /// Puts a node into its start's tree if anything there leads to it, and then all that it leads to.
  void attach(const Triple& reach) {
    network().poll();
    const auto [graph, start, node] = reach;
    if (present(table, reach) != 0 || present(starts_, reach) == 0) return;
    if ((isReflexive_ && start == node) || present(edges_, reach) != 0) return grow(reach, kRoot);
    const ChainIndex& into = edges_.index(kFirstAndLast);
    for (RowId edge = into.find(Table::hashOf(reach.data(), kFirstAndLast)).value; edge != 0; edge = into.next(edge)) {
      const Id parent = edges_[edge][1];
      const bool leadsHere = edges_[edge][0] == graph && edges_[edge][2] == node && edges_.counts(edge).after > 0;
      if (leadsHere && present(table, {graph, start, parent}) != 0) return grow(reach, parent);
    }
  }
  void grow(const Triple& top, Id parent) {
    const auto add = [&](Id node, Id from) {
      const RowId row = table.obtain(Triple{top[0], top[1], node}.data());
      if (table.counts(row).after > 0) return;
      table.change(row).after = 1;
      parents_.resize(std::max(parents_.size(), table.extent()));
      parents_[row] = from == top[1] ? kRoot : from;
      frontier_.push_back(node);
    };
    add(top[2], parent);
    for (std::size_t next = 0; next < frontier_.size(); ++next) {
      network().poll();
      const Id node = frontier_[next];
      forEachSuccessor(top[0], node, [&](Id child, bool isPresent) {
        if (isPresent) add(child, node);
      });
    }
    frontier_.clear();
  }

  bool isReflexive_;
  Table starts_;
  Table edges_;
  Tally startTally_{starts_, true};
  Tally edgeTally_{edges_, true};
  std::vector<Id> parents_;
  std::vector<Triple> candidates_;  ///< rows that may hold, but are not in a tree
  std::vector<Id> frontier_;
  bool isWaiting_ = false;  ///< for restore(), since another way in may itself depend on what was lost
};

}  // namespace

std::shared_ptr<Node> makeClosure(Network& network, bool isReflexive) {
  return std::make_shared<ClosureNode>(network, isReflexive);
}

}  // namespace weir::engine
