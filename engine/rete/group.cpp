#include <fmt/core.h>

#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"

namespace weir::engine {
namespace {

/// GROUP BY. Invariant: after a flush, the table has exactly one row for each key that some input row has.
class GroupNode final : public Node {
 public:
  GroupNode(Network& network, const operation::Group& group)
      : Node(network, group.keys + group.aggregates.size()),
        aggregates_(group.aggregates),
        keys_(network.terms(), group.keys),
        keepsValues_(std::ranges::any_of(aggregates_, &Aggregate::keepsValues)) {}

  std::string label() const override {
    std::string text = "group";
    for (const Aggregate& aggregate : aggregates_) text.append(" ").append(ast::spelling(aggregate.op));
    return text;
  }

  bool canGrow() const override { return keys_.width() > 0; }

  void accept(unsigned /*port*/, const Id* row, Count count, Rank /*rank*/) override {
    if (ignores(count)) return;
    const RowId key = keys_.obtain(row);
    keys_.change(key).after += count;
    touch();
    const Id* arguments = row + keys_.width();
    if (!keepsValues_ || keys_.counts(key).before <= kFewRows) return accumulate(key, arguments, count);
    if (count < 0) states_[key].removed -= count;
    deferred_.push_back({key, count});
    copyCells(arguments, aggregates_.size(), deferredArguments_.extend(aggregates_.size()));
  }

  void flush() override {
    if (!deferred_.empty()) accumulateDeferred();
    for (const RowId key : keys_.changed()) {
      network().poll();
      State& state = states_[key];
      assert(keys_.counts(key).after >= 0);
      assert(state.output == 0 || table.counts(state.output).after > 0);
      if (state.output != 0) --table.change(state.output).after;
      if (keys_.counts(key).after == 0) {
        state = {};
        continue;
      }
      Tuple cells(keys_.span(key).begin(), keys_.span(key).end());
      for (const auto& accumulator : state.accumulators) cells.push_back(resultOf(*accumulator));
      state.output = table.obtain(cells.data());
      ++table.change(state.output).after;
    }
    keys_.commit();
  }

  void transfer(Archive& archive, const Layout& layout) override {
    const Layout aggregates = layout.part(keys_.width(), table.width());
    transferRows(archive, keys_, layout.part(0, keys_.width()), rowsOf(keys_), [&](RowId key) {
      transferCount(archive, keys_, key);
      for (const std::uint32_t aggregate : aggregates.columns()) archive(*accumulatorsOf(key)[aggregate]);
    });
  }

  void mark(Marks& marks) const override {
    assert(table.size() == keys_.size());
    table.mark(marks);
    for (const State& state : states_) {
      for (const auto& accumulator : state.accumulators) accumulator->mark(marks);
    }
  }
  std::size_t bytes() const override { return table.bytes() + keys_.bytes() + states_.capacity() * sizeof(State); }

 private:
  struct State {
    std::vector<std::unique_ptr<Accumulator>> accumulators;
    RowId output = 0;
    Count removed = 0;  ///< in this round
  };
  struct Deferred {
    RowId key;
    Count count;
  };
  static constexpr Count kFewRows = 2;

  void accumulate(RowId key, const Id* arguments, Count count) {
    const auto& accumulators = accumulatorsOf(key);
    for (std::size_t i = 0; i < aggregates_.size(); ++i) {
      if (arguments[i] != operation::Group::kNothing) accumulators[i]->add(arguments[i], count);
    }
  }

  /// A group that loses all the rows that it had, as at the end of a tumbling window, starts anew with those that it
  /// gains. That costs less than to take each value back.
  void accumulateDeferred() {
    const auto isReplaced = [&](RowId key) { return states_[key].removed == keys_.counts(key).before; };
    for (const RowId key : keys_.changed()) {
      if (states_[key].removed > 0 && isReplaced(key)) states_[key].accumulators.clear();
    }
    const Id* arguments = deferredArguments_.data();
    for (const auto [key, count] : deferred_) {
      if (count > 0 || !isReplaced(key)) accumulate(key, arguments, count);
      arguments += aggregates_.size();
    }
    for (const RowId key : keys_.changed()) states_[key].removed = 0;
    deferred_.clear();
    deferredArguments_.clear();
  }

  std::vector<std::unique_ptr<Accumulator>>& accumulatorsOf(RowId key) {
    if (key >= states_.size()) states_.resize(key + 1);
    auto& made = states_[key].accumulators;
    while (made.size() < aggregates_.size()) made.push_back(Accumulator::make(aggregates_[made.size()], terms()));
    return made;
  }
  Id resultOf(const Accumulator& accumulator) {
    scratch_.reset();
    Accumulator::Room room{scratch_, network().evaluator().options().termSize};
    const Id result = terms().intern(accumulator.result(room));
    if (room.isTooLong) {
      network().fail(owner, fmt::format("GROUP_CONCAT is longer than {} bytes (--max-term-size)", room.longest));
    }
    return result;
  }

  std::vector<Aggregate> aggregates_;
  Table keys_;
  bool keepsValues_;
  std::vector<State> states_;
  FlatBuffer<Deferred> deferred_;  ///< the rows of this round for groups that may be replaced
  FlatBuffer<Id> deferredArguments_;
  Scratch scratch_;
};

}  // namespace

std::shared_ptr<Node> makeGroup(Network& network, const operation::Group& group) {
  return std::make_shared<GroupNode>(network, group);
}

}  // namespace weir::engine
