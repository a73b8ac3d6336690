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
    ++unseen_;
    if (changes_.size() <= kSearched && merge(term, count)) return;
    if (changes_.size() == kSearched) changes_.reserve(kFew / 2);
    changes_.push_back(changeOf(term, count));
    if (changes_.size() > mostChanges_) cancelAll();
  }

  bool tryClear() override {
    changes_.clear();
    heaped_ = unseen_ = 0;
    mostChanges_ = kFew;
    errors_ = 0;
    return changes_.capacity() <= kFew;
  }

  Value result(Room& /*room*/) const override {
    const Dictionary& terms = *isWorse_.isLower.terms;
    // After many changes, a look at each value costs less than a heap that the next many will undo.
    if (std::exchange(unseen_, 0) * kShareToScan > changes_.size()) {
      if (std::ranges::any_of(changes_, [](const Change& change) { return change.count < 0; })) cancelAll();
      return changes_.empty() ? Value{} : terms[std::ranges::max_element(changes_, isWorse_)->term];
    }
    while (heaped_ < changes_.size()) push();
    cancelAtTop();
    return changes_.empty() ? Value{} : terms[changes_.front().term];
  }

  void mark(Marks& marks) const override {
    for (const Change& change : changes_) marks.add(change.term);
  }
  void transfer(Archive& archive) override {
    TermCounts counts(isWorse_.isLower);
    for (const Change& change : changes_) counts[change.term] += change.count;
    std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
    transferCounts(archive, counts, [&](Id term, std::int64_t count) { add(term, count); });
    archive(errors_);
  }

 private:
  static constexpr std::size_t kSearched = 4;
  static constexpr std::size_t kShareToScan = 4;
  static constexpr std::size_t kFew = 64;
  static constexpr std::size_t kGrowth = 3;

  struct Change {
    static constexpr std::int32_t kNoNumber = -1;
    static constexpr std::int32_t kInstant = -2;  ///< `digits` are its whole seconds
    Id term;
    std::int32_t places;  ///< with `digits`, an exact number's value, so that most comparisons need not read the term
    std::int64_t digits;
    std::int64_t count;
  };
  struct IsWorse {
    ByTerm isLower;
    bool isHighest;
    bool operator()(const Change& a, const Change& b) const {
      if (a.places == b.places && a.digits != b.digits) return (a.digits < b.digits) == isHighest;
      return isHighest ? isLower(a.term, b.term) : isLower(b.term, a.term);
    }
  };

  Change changeOf(Id term, std::int64_t count) const {
    const Value& value = (*isWorse_.isLower.terms)[term];
    if (value.type == Type::DateTime) return {term, Change::kInstant, value.whole, count};
    return areAlikeInWords(value, value) ? Change{term, value.fraction, value.whole, count}
                                         : Change{term, Change::kNoNumber, 0, count};
  }
  /// Adds to an earlier change of the term, if there is one.
  bool merge(Id term, std::int64_t count) {
    const auto found = std::ranges::find(changes_, term, &Change::term);
    if (found == changes_.end()) return false;
    if ((found->count += count) != 0) return true;
    *found = changes_.back();
    changes_.pop_back();
    heaped_ = 0;
    return true;
  }
  void push() const {
    std::push_heap(changes_.begin(), changes_.begin() + static_cast<std::ptrdiff_t>(++heaped_), isWorse_);
  }
  bool isTopAlone() const {
    const auto isTop = [&](std::size_t index) { return index < heaped_ && changes_[index].term == changes_[0].term; };
    return !isTop(1) && !isTop(2);
  }
  void cancelAtTop() const {
    while (!isTopAlone()) {
      Change sum = changes_.front();
      sum.count = 0;
      for (; !changes_.empty() && changes_.front().term == sum.term; changes_.pop_back(), --heaped_) {
        sum.count += changes_.front().count;
        std::pop_heap(changes_.begin(), changes_.end(), isWorse_);
      }
      assert(sum.count >= 0);
      if (sum.count == 0) continue;
      changes_.push_back(sum);
      push();
    }
  }
  void cancelAll() const {
    boost::unordered_flat_map<Id, std::int64_t> counts(changes_.size());
    for (const Change& change : changes_) counts[change.term] += change.count;
    for (Change& change : changes_) change.count = std::exchange(counts[change.term], 0);
    const auto isCancelled = [](const Change& change) { return change.count == 0; };
    changes_.erase(std::remove_if(changes_.begin(), changes_.end(), isCancelled), changes_.end());
    mostChanges_ = kFew + kGrowth * changes_.size();
    heaped_ = 0;
  }

  IsWorse isWorse_;
  mutable boost::container::small_vector<Change, 1> changes_;
  mutable std::size_t heaped_ = 0;  ///< the first changes, which form the heap
  mutable std::size_t unseen_ = 0;  ///< the changes since the last result
  mutable std::size_t mostChanges_ = kFew;
  std::int64_t errors_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> makeExtreme(const Aggregate& aggregate, const Dictionary& terms) {
  return std::make_unique<Extreme>(terms, aggregate.op == Op::Max);
}

}  // namespace weir::engine
