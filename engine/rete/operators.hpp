#pragma once

#include "engine/rete/node.hpp"

namespace weir::engine {

std::shared_ptr<Node> makeMemory(Network& network, std::size_t width, bool isSet);
std::shared_ptr<Node> makeValues(Network& network, std::size_t width, const std::vector<Tuple>& rows);
std::shared_ptr<Node> makeGroup(Network& network, const operation::Group& group);
std::shared_ptr<Node> makeSlice(Network& network, std::size_t width, const operation::Slice& slice);
std::shared_ptr<Node> makeClosure(Network& network, bool isReflexive);
std::shared_ptr<Node> makeThreshold(Network& network, std::size_t width, const operation::Threshold& threshold);
std::shared_ptr<Node> makeOnce(Network& network, std::size_t width);
std::shared_ptr<Node> makeService(Network& network, const operation::Service& service);

/// Counts rows into a table, as a set or as a multiset.
/// Invariant: `holds` is the true count. Under over-deletion, a row that has lost any of it is hidden until restore().
class Tally {
 public:
  Tally(Table& table, bool isSet) : table_(table), isSet_(isSet) {}

  /// Returns whether the row had to be hidden.
  bool add(const Id* cells, Count count, bool overDeletes) {
    const RowId row = table_.obtain(cells);
    Table::Counts& counts = table_.change(row);
    assert(counts.after == 0 || counts.after == shown(counts.holds));
    // A row may lose its last derivation and gain another in one round, and that one may rest on the row itself.
    const bool wasHidden = counts.after == 0 && (counts.holds > 0 || counts.before > 0);
    counts.holds += count;
    if (overDeletes && (count < 0 || wasHidden)) {
      counts.after = 0;
      if (!wasHidden) hidden_.push_back(row);
      return true;
    }
    counts.after = shown(counts.holds);
    return false;
  }
  void restore() {
    for (const RowId row : hidden_) {
      if (table_.has(row)) table_.change(row).after = shown(table_.counts(row).holds);
    }
    hidden_.clear();
  }

 private:
  Count shown(Count holds) const { return isSet_ ? std::min<Count>(holds, 1) : holds; }

  Table& table_;
  bool isSet_;
  std::vector<RowId> hidden_;
};

}  // namespace weir::engine
