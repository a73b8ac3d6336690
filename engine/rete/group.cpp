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
    State& state = stateOf(key);
    if (aggregates_.empty() ||
        (isNothing(*arguments) && std::all_of(arguments, arguments + aggregates_.size(), isNothing)))
      return;
    const bool mayBeReplaced = keepsValues_ && keys_.counts(key).before > kFewRows;
    if (!mayBeReplaced && !(isReport() && deferred_.size() < kMostPrefetched))
      return accumulate(state, arguments, count);
    if (count < 0) state.removed -= count;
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
        state.output = 0;
        clear(state);
        continue;
      }
      cells_.clear();
      copyCells(keys_[key], keys_.width(), cells_.extend(keys_.width()));
      for (const auto& accumulator : state.accumulators) cells_.push_back(resultOf(*accumulator));
      state.output = table.obtain(cells_.data());
      ++table.change(state.output).after;
    }
    keys_.commit();
  }

  void transfer(Archive& archive, const Layout& layout) override {
    const Layout aggregates = layout.part(keys_.width(), table.width());
    transferRows(archive, keys_, layout.part(0, keys_.width()), rowsOf(keys_), [&](RowId key) {
      transferCount(archive, keys_, key);
      State& state = stateOf(key);
      for (const std::uint32_t aggregate : aggregates.columns()) archive(*state.accumulators[aggregate]);
    });
  }

  void mark(Marks& marks) const override {
    assert(table.size() == keys_.size());
    table.mark(marks);
    keys_.forEachRow([&](RowId key) {
      for (const auto& accumulator : states_[key].accumulators) accumulator->mark(marks);
    });
  }
  std::size_t bytes() const override { return table.bytes() + keys_.bytes() + states_.capacity() * sizeof(State); }

 private:
  struct State {
    std::vector<std::unique_ptr<Accumulator>> accumulators;
    RowId output = 0;
    bool isReplaced = false;  ///< while the deferred rows are taken
    Count rows = 0;           ///< that the accumulators have; the row that keeps an empty group alive is none
    Count removed = 0;        ///< of those, in this round
  };
  struct Deferred {
    RowId key;
    Count count;
  };
  static constexpr Count kFewRows = 2;
  static constexpr std::size_t kMostPrefetched = 2048;

  static bool isNothing(Id argument) { return argument == operation::Group::kNothing; }

  void accumulate(State& state, const Id* arguments, Count count) {
    state.rows += count;
    for (const auto& accumulator : state.accumulators) {
      if (const Id argument = *arguments++; !isNothing(argument)) accumulator->add(argument, count);
    }
  }

  /// Small accumulators stay, for the next group that gets this key's number.
  void clear(State& state) {
    state.rows = 0;
    for (std::size_t i = 0; i < state.accumulators.size(); ++i) {
      if (!state.accumulators[i]->tryClear()) state.accumulators[i] = Accumulator::make(aggregates_[i], terms());
    }
  }

  /// Whether the round changes as many groups as a window's report does. Those have left the cache since the last one.
  bool isReport() const {
    constexpr std::size_t kFewest = 8;
    return keys_.changed().size() >= kFewest && keys_.changed().size() <= kMostPrefetched;
  }
  /// The accumulators are two steps away from their states, and the misses of each step can overlap.
  void prefetchChanged() const {
    for (const RowId key : keys_.changed()) prefetchLine(states_[key].accumulators.data());
    for (const RowId key : keys_.changed()) {
      for (const auto& accumulator : states_[key].accumulators) prefetchBytes(accumulator.get(), kCacheLine + 1);
    }
  }

  /// A group that loses all the rows that it had, as at the end of a tumbling window, starts anew with those that it
  /// gains. That costs less than to take each value back.
  void accumulateDeferred() {
    if (isReport()) prefetchChanged();
    for (const RowId key : keys_.changed()) {
      State& state = states_[key];
      const Count removed = std::exchange(state.removed, 0);
      state.isReplaced = removed > 0 && removed == state.rows;
      if (state.isReplaced) clear(state);
    }
    const Id* arguments = deferredArguments_.data();
    for (const auto [key, count] : deferred_) {
      if (count > 0 || !states_[key].isReplaced) accumulate(states_[key], arguments, count);
      arguments += aggregates_.size();
    }
    deferred_.clear();
    deferredArguments_.clear();
  }

  State& stateOf(RowId key) {
    if (key >= states_.size()) [[unlikely]]
      addStates(std::size_t{key} + 1);
    return states_[key];
  }
  [[gnu::noinline]] void addStates(std::size_t count) {
    while (states_.size() < count) {
      auto& made = states_.emplace_back().accumulators;
      made.reserve(aggregates_.size());
      for (const Aggregate& aggregate : aggregates_) made.push_back(Accumulator::make(aggregate, terms()));
    }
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
  FlatBuffer<Deferred> deferred_;  ///< rows of this round, whose groups may be replaced or are not in the cache
  FlatBuffer<Id> deferredArguments_;
  FlatBuffer<Id> cells_;
  Scratch scratch_;
};

}  // namespace

std::shared_ptr<Node> makeGroup(Network& network, const operation::Group& group) {
  return std::make_shared<GroupNode>(network, group);
}

}  // namespace weir::engine
