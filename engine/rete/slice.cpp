#include <fmt/core.h>

#include <set>

#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"
#include "engine/rete/ordering.hpp"
#include "engine/rete/row_heap.hpp"

namespace weir::engine {
namespace {

/// OFFSET and LIMIT. Ties under ORDER BY go by the terms, so that the result does not depend on the order of arrival;
/// without ORDER BY, earlier rows come first.
/// Invariant: a partition's rows are, in order, `skipped`, `kept` and `rest`, and the first two are as full as can be.
class SliceNode final : public Node {
 public:
  SliceNode(Network& network, std::size_t width, const operation::Slice& slice)
      : Node(network, width), slice_(slice), input_(network.terms(), width), keys_(network.terms(), slice.partition) {}

  std::string label() const override {
    return (slice_.order.empty() ? "slice" : "order") +
           (slice_.offset > 0 ? fmt::format(" offset {}", slice_.offset) : "") +
           (slice_.limit < UINT64_MAX ? fmt::format(" limit {}", slice_.limit) : "");
  }

  void accept(unsigned /*port*/, const Id* row, Count count, Rank /*rank*/) override {
    if (ignores(count)) return;
    input_.add(row, count);
    touch();
  }

  void flush() override {
    arrivals_.resize(std::max(arrivals_.size(), input_.extent()));
    for (const RowId row : slice_.order.empty() ? changesOf(input_) : input_.changed()) {
      const Table::Counts counts = input_.counts(row);
      if (counts.before == 0) arrivals_[row] = ++arrived_;
      const RowId key = keys_.obtain(input_[row]);
      keys_.change(key).after += counts.after - counts.before;
      while (parts_.size() <= key) parts_.push_back({Rows(Before{this}), Rows(Before{this}), {Before{this}, places_}});
      for (Count count = counts.before; count < counts.after; ++count) insert(parts_[key], row);
      for (Count count = counts.after; count < counts.before; ++count) erase(parts_[key], row);
    }
    for (const RowId key : keys_.changed()) balance(parts_[key]);
    input_.commit();
    keys_.commit();
  }

  bool hasHistory() const override { return !wantsRemovals() || slice_.order.empty(); }
  /// The rows are read in the order of their arrival, which the first flush takes over.
  void transfer(Archive& archive, const Layout& layout) override {
    std::vector<RowId> rows = rowsOf(input_);
    std::sort(rows.begin(), rows.end(), [&](RowId a, RowId b) { return arrivals_[a] < arrivals_[b]; });
    transferRows(archive, input_, layout, std::move(rows), [&](RowId row) {
      if (archive.isReading()) input_.change(row);
      if (!wantsRemovals()) transferCount(archive, input_, row);
    });
  }
  void mark(Marks& marks) const override { input_.mark(marks); }
  std::size_t bytes() const override { return table.bytes() + input_.bytes(); }

 private:
  struct Before {
    const SliceNode* slice;
    bool operator()(RowId a, RowId b) const { return a != b && slice->precedes(a, b); }
  };
  using Rows = std::multiset<RowId, Before>;
  struct Part {
    Rows skipped, kept;
    RowHeap<Before> rest;
  };

  bool precedes(RowId a, RowId b) const {
    if (slice_.order.empty()) return arrivals_[a] < arrivals_[b];
    const Dictionary& terms = this->terms();
    const Order order = compareRows(input_[a], input_[b], slice_.order, terms);
    return order == Order::Equal ? precedesByTerms(input_[a], input_[b], input_.width(), terms) : order == Order::Less;
  }

  void put(Part& part, Rows& into, RowId row) {
    network().poll();
    into.insert(row);
    if (&into == &part.kept) table.add(input_[row], 1);
  }
  RowId take(Part& part, Rows& from, Rows::iterator at) {
    const RowId row = *at;
    from.erase(at);
    if (&from == &part.kept) table.add(input_[row], -1);
    return row;
  }

  void insert(Part& part, RowId row) {
    network().poll();
    const auto belongsIn = [&](const Rows& rows) { return !rows.empty() && rows.key_comp()(row, *rows.rbegin()); };
    if (belongsIn(part.skipped)) return put(part, part.skipped, row);
    belongsIn(part.kept) ? put(part, part.kept, row) : part.rest.insert(row);
  }
  void erase(Part& part, RowId row) {
    if (part.rest.has(row)) return part.rest.erase(row);
    for (Rows* rows : {&part.kept, &part.skipped}) {
      if (const auto at = rows->find(row); at != rows->end()) return void(take(part, *rows, at));
    }
  }
  static bool isInOrder(const Rows& first, const Rows& second) {
    return first.empty() || second.empty() || !first.key_comp()(*second.begin(), *first.rbegin());
  }

  void balance(Part& part) {
    const auto takeLast = [&](Rows& from) { return take(part, from, std::prev(from.end())); };
    const auto fillFromRest = [&](Rows& into, std::uint64_t room) {
      while (into.size() < room && !part.rest.empty()) {
        put(part, into, part.rest.first());
        part.rest.erase(part.rest.first());
      }
    };
    while (part.skipped.size() > slice_.offset) put(part, part.kept, takeLast(part.skipped));
    while (part.skipped.size() < slice_.offset && !part.kept.empty())
      put(part, part.skipped, take(part, part.kept, part.kept.begin()));
    fillFromRest(part.skipped, slice_.offset);
    while (part.kept.size() > slice_.limit) part.rest.insert(takeLast(part.kept));
    fillFromRest(part.kept, slice_.limit);
    assert(part.kept.empty() || part.skipped.size() == slice_.offset);
    assert(part.rest.empty() || part.kept.size() == slice_.limit);
    assert(isInOrder(part.skipped, part.kept));
    assert(part.kept.empty() || part.rest.empty() || !Before{this}(part.rest.first(), *part.kept.rbegin()));
  }

  operation::Slice slice_;
  Table input_;
  Table keys_;
  RowHeap<Before>::Places places_;
  std::vector<Part> parts_;
  std::vector<std::uint64_t> arrivals_;
  std::uint64_t arrived_ = 0;
};

}  // namespace

std::shared_ptr<Node> makeSlice(Network& network, std::size_t width, const operation::Slice& slice) {
  return std::make_shared<SliceNode>(network, width, slice);
}

}  // namespace weir::engine
