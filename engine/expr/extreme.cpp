#include "engine/expr/extreme.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/expr/term_counts.hpp"

namespace weir::engine {
namespace {

/// Keeps the changes themselves in a heap, with their signs. A value that has come and gone cancels when it reaches the
/// top, or when the heap has tripled. So a change costs about two comparisons, where a tree would cost ten.
class Extreme final : public Accumulator {
 public:
  Extreme(const Dictionary& terms, bool isHighest) : isWorse_{{&terms}, isHighest} {}

  void add(Id term, std::int64_t count) override {
    if (term == id::kUnbound) {
      errors_ += count;
      return;
    }
    changes_.emplace_back(term, count);
    if (changes_.size() > mostChanges_) cancelAll();
  }

  Value result(Room& /*room*/) const override {
    while (heaped_ < changes_.size()) push();
    cancelAtTop();
    return changes_.empty() ? Value{} : (*isWorse_.isLower.terms)[changes_.front().first];
  }

  void mark(Marks& marks) const override {
    for (const Change& change : changes_) marks.add(change.first);
  }
  void transfer(Archive& archive) override {
    cancelAll();
    std::ranges::sort(changes_, isWorse_.isLower, &Change::first);
    transferCounts(archive, changes_, [&](Id term, std::int64_t count) { changes_.emplace_back(term, count); });
    archive(errors_);
  }

 private:
  static constexpr std::size_t kFew = 64;
  static constexpr std::size_t kGrowth = 3;

  using Change = std::pair<Id, std::int64_t>;
  struct IsWorse {
    ByTerm isLower;
    bool isHighest;
    bool operator()(const Change& a, const Change& b) const {
      return isHighest ? isLower(a.first, b.first) : isLower(b.first, a.first);
    }
  };

  void push() const {
    std::push_heap(changes_.begin(), changes_.begin() + static_cast<std::ptrdiff_t>(++heaped_), isWorse_);
  }
  bool isTopAlone() const {
    const auto isTop = [&](std::size_t index) { return index < heaped_ && changes_[index].first == changes_[0].first; };
    return !isTop(1) && !isTop(2);
  }
  void cancelAtTop() const {
    while (!isTopAlone()) {
      Change sum{changes_.front().first, 0};
      for (; !changes_.empty() && changes_.front().first == sum.first; changes_.pop_back(), --heaped_) {
        sum.second += changes_.front().second;
        std::pop_heap(changes_.begin(), changes_.end(), isWorse_);
      }
      assert(sum.second >= 0);
      if (sum.second == 0) continue;
      changes_.push_back(sum);
      push();
    }
  }
  void cancelAll() {
    boost::unordered_flat_map<Id, std::int64_t> counts(changes_.size());
    for (const auto& [term, count] : changes_) counts[term] += count;
    changes_.clear();
    std::ranges::copy_if(counts, std::back_inserter(changes_), [](const auto& entry) { return entry.second != 0; });
    mostChanges_ = kFew + kGrowth * changes_.size();
    heaped_ = 0;
  }

  IsWorse isWorse_;
  mutable boost::container::small_vector<Change, 2> changes_;
  mutable std::size_t heaped_ = 0;  ///< the first changes, which form the heap
  std::size_t mostChanges_ = kFew;
  std::int64_t errors_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> makeExtreme(const Aggregate& aggregate, const Dictionary& terms) {
  return std::make_unique<Extreme>(terms, aggregate.op == Op::Max);
}

}  // namespace weir::engine
