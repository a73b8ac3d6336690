#include <cmath>
#include <numeric>
#include <set>

#include "engine/rete/network.hpp"
#include "engine/rete/operators.hpp"

namespace weir::engine {
namespace {

/// Roughly where a sum of numbers, instants and durations lies. Instants and durations count in seconds.
struct RoughSum {
  static constexpr double kNowhere = std::numeric_limits<double>::infinity();

  double position = 0;  ///< kNowhere if some term is of another kind, or an error
  double rounding = 0;  ///< how far arithmetic on its terms may be from that
  std::string kinds;    ///< a letter for each term
};

RoughSum roughSumOf(const std::vector<operation::Threshold::Term>& terms, const Id* values, Evaluator& evaluator) {
  constexpr double kLargest = 1e15;
  constexpr double kDoubleRounding = 1e-14;
  RoughSum sum;
  for (const auto& [expr, isNegative] : terms) {
    const Value value = evaluator.evaluate(expr, values);
    const bool isLinear = value.isNumeric() || value.type == Type::DateTime ||
                          (value.type == Type::Duration && durationOf(value).months == 0);
    const std::optional<SortKey> key = isLinear ? sortKeyOf(value) : std::nullopt;
    if (!key || std::abs(key->position) > kLargest) return {RoughSum::kNowhere};
    sum.position += isNegative ? -key->position : key->position;
    sum.rounding += std::abs(key->position) * kDoubleRounding;
    sum.kinds += value.type == Type::Float ? 'f' : static_cast<char>(key->scale);
  }
  return sum;
}

/// Keeps rows in the order of where they meet a limit, so that a move of the limit costs only the rows that it passes.
/// Invariant: after a flush, a row's count is its input's times that of the limits of its key with which it passes.
class ThresholdNode final : public Node {
 public:
  ThresholdNode(Network& network, std::size_t width, const operation::Threshold& threshold)
      : Node(network, width),
        comparisons_(threshold.comparisons),
        lines_(comparisons_.size()),
        keys_(threshold.keys),
        rows_(network.terms(), width),
        limits_(network.terms(), threshold.keys + threshold.values),
        values_(width + threshold.values),
        isSet_(threshold.isSet) {
    std::iota(keys_.begin(), keys_.end(), 0);
  }

  std::string label() const override { return isSet_ ? "distinct threshold" : "threshold"; }

  void accept(unsigned port, const Id* row, Count count, Rank /*rank*/) override {
    if ((port == 0 ? rowTally_ : limitTally_).add(row, count, network().overDeletes())) network().restoreLater(*this);
    touch();
  }

  void restore() override {
    rowTally_.restore();
    limitTally_.restore();
    touch();
  }

  void flush() override {
    for (const RowId limit : limits_.changed()) follow(limit);
    for (const RowId row : rows_.changed()) {
      const Table::Counts counts = rows_.counts(row);
      const bool comesOrGoes = (counts.before == 0) != (counts.after == 0);
      if (comesOrGoes) counts.after == 0 ? leave(row) : enter(row);
      if (comesOrGoes || !isSet_) retest(row);
    }
    rows_.commit();
    limits_.commit();
    if (std::optional<std::string>& failure = network().evaluator().failure)
      network().fail(owner, *std::exchange(failure, {}));
  }

  void mark(Marks& marks) const override {
    rows_.mark(marks);
    limits_.mark(marks);
    for (const Comparison& comparison : comparisons_) comparison.filter.mark(marks);
  }
  std::size_t size() const override { return rows_.size(); }
  std::size_t bytes() const override { return table.bytes() + rows_.bytes() + limits_.bytes(); }

 private:
  using Comparison = operation::Threshold::Comparison;

  /// The rows by their key and their position in one comparison.
  struct Line {
    std::set<std::tuple<Hash, double, RowId>> order;
    std::vector<double> positions;  ///< by row
    double rounding = 0;            ///< the most of any row so far
    bool hasFloats = false;
  };

  void loadRow(RowId row) { std::copy_n(rows_[row], rows_.width(), values_.data()); }
  void loadLimit(RowId limit) {
    std::copy(limits_[limit] + keys_.size(), limits_[limit] + limits_.width(), values_.data() + rows_.width());
  }

  void enter(RowId row) {
    loadRow(row);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      Line& line = lines_[i];
      const RoughSum sum = roughSumOf(comparisons_[i].ofRow, values_.data(), network().evaluator());
      line.positions.resize(std::max(line.positions.size(), rows_.extent()));
      line.positions[row] = sum.position;
      line.rounding = std::max(line.rounding, sum.rounding);
      line.hasFloats = line.hasFloats || sum.kinds.find('f') != std::string::npos;
      line.order.emplace(Table::hashOf(rows_[row], keys_), sum.position, row);
    }
  }

  void leave(RowId row) {
    for (Line& line : lines_) line.order.erase({Table::hashOf(rows_[row], keys_), line.positions[row], row});
  }

  void retest(RowId row) {
    ++examined;
    const auto holds = [&](const Comparison& comparison) {
      return network().evaluator().testNoting(comparison.filter, values_.data());
    };
    Count passed = 0;
    loadRow(row);
    if (rows_.counts(row).after > 0) {
      limits_.match(keys_, rows_[row], [&](RowId limit) {
        const Count count = limits_.counts(limit).after;
        loadLimit(limit);
        if (count > 0 && std::all_of(comparisons_.begin(), comparisons_.end(), holds)) passed += count;
      });
    }
    const RowId output = passed > 0 ? table.obtain(rows_[row]) : table.find(rows_[row]);
    const Count count = isSet_ ? std::min<Count>(passed, 1) : passed * rows_.counts(row).after;
    if (output != 0 && table.counts(output).after != count) table.change(output).after = count;
  }

  void retestBetween(const Line& line, Hash key, double low, double high) {
    const std::tuple last(key, high, ~RowId{0});
    for (auto at = line.order.lower_bound({key, low, 0}); at != line.order.end() && *at < last; ++at)
      retest(std::get<2>(*at));
  }

  /// Tests again the rows that the change of this limit's key may concern, unless an earlier limit has seen to that.
  void follow(RowId changed) {
    boost::container::small_vector<RowId, 2> moved;
    const Tuple key(limits_[changed], limits_[changed] + keys_.size());
    limits_.match(keys_, key.data(), [&](RowId limit) {
      if (limits_.counts(limit).before != limits_.counts(limit).after) moved.push_back(limit);
    });
    if (moved.empty() || moved[0] != changed) return;
    const auto changeOf = [&](RowId limit) { return limits_.counts(limit).after - limits_.counts(limit).before; };
    const Hash hash = Table::hashOf(key.data(), keys_);
    if (moved.size() != 2 || changeOf(moved[0]) != -changeOf(moved[1]))
      return retestBetween(lines_[0], hash, -RoughSum::kNowhere, RoughSum::kNowhere);
    for (std::size_t i = 0; i < lines_.size(); ++i) sweep(lines_[i], hash, sumOf(moved[0], i), sumOf(moved[1], i));
  }

  RoughSum sumOf(RowId limit, std::size_t comparison) {
    loadLimit(limit);
    return roughSumOf(comparisons_[comparison].ofLimit, values_.data(), network().evaluator());
  }

  void sweep(const Line& line, Hash key, const RoughSum& from, const RoughSum& to) {
    constexpr double kFloatOverDouble = 1e8;
    constexpr double kSmallestFloat = 1e-37;
    constexpr double kNowhere = RoughSum::kNowhere;
    if (from.position == kNowhere || to.position == kNowhere || from.kinds != to.kinds)
      return retestBetween(line, key, -kNowhere, kNowhere);
    const bool hasFloats = line.hasFloats || to.kinds.find('f') != std::string::npos;
    const double slack =
        (line.rounding + from.rounding + to.rounding) * (hasFloats ? kFloatOverDouble : 1) + kSmallestFloat;
    retestBetween(line, key, std::min(from.position, to.position) - slack,
                  std::max(from.position, to.position) + slack);
    retestBetween(line, key, kNowhere, kNowhere);
  }

  std::vector<Comparison> comparisons_;
  std::vector<Line> lines_;  ///< one for each comparison
  Columns keys_;
  Table rows_;
  Table limits_;
  Tally rowTally_{rows_, false};
  Tally limitTally_{limits_, false};
  std::vector<Id> values_;  ///< of the comparisons' variables
  bool isSet_;
};

}  // namespace

std::shared_ptr<Node> makeThreshold(Network& network, std::size_t width, const operation::Threshold& threshold) {
  assert(!threshold.comparisons.empty());
  return std::make_shared<ThresholdNode>(network, width, threshold);
}

}  // namespace weir::engine
