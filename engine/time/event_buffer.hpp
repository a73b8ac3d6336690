#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <list>

#include "engine/base/ring.hpp"
#include "engine/store/sorted_index.hpp"
#include "engine/time/match.hpp"

namespace weir::engine {

/// The solutions that one EVENT of a pattern has had, oldest first, until their windows run out or their events are
/// consumed. Each is a Match of one event. A hashed index is built at its first use, and a sorted one is kept
/// for as long as it saves more than it costs.
class EventBuffer {
 public:
  /// A solution's place in the order of arrival.
  using Number = std::uint64_t;
  using Numbers = std::span<const Number>;

  explicit EventBuffer(const Dictionary& terms) : terms_(&terms) {}

  std::size_t size() const { return size_; }
  const Match& operator[](Number number) const { return solutions_[number - first_]; }
  std::uint64_t eventOf(Number number) const { return (*this)[number].events[0]; }

  void push(Match&& solution);
  void expire(Int128 now);
  void consume(std::uint64_t event);

  /// In ascending order, those whose `key` has this Table::hashOf(). They last until the buffer changes.
  Numbers find(const Columns& key, Hash hash);
  /// Of some numbers in ascending order, those whose events lie strictly between these two.
  Numbers between(Numbers numbers, std::uint64_t after, std::uint64_t before) const;
  /// Whether a sorted index is worth its upkeep, if it would now save a scan of `count` solutions.
  bool deservesSorting(std::size_t count);
  /// Its rows are numbers as numberOf() takes them.
  const SortedIndex& sorted(const Columns& key, std::uint32_t column, SortedIndex::Kind kind);
  Number numberOf(RowId row) const { return first_ + ((row - first_) & kRowBits); }

  void mark(Marks& marks) const;
  void transfer(Archive& archive, const Layout& layout, Numbering numbering);

 private:
  static constexpr Number kRowBits = 0x7fffffff;
  static constexpr std::size_t kTestsForASortedRow = 4;

  /// The numbers with one hash. Those before `head` have gone, and so have any below `first_`.
  struct Queue {
    boost::container::small_vector<Number, 2> numbers;
    std::size_t head = 0;
  };
  struct Hashed {
    Columns key;
    boost::unordered_flat_map<Hash, Queue> queues;
  };
  struct Sorted {
    Columns key;
    std::uint32_t column;
    SortedIndex index;
  };

  /// A solution that has gone keeps its place and its event, and has no deadline.
  bool isGone(Number number) const { return (*this)[number].deadline == kGone; }
  static constexpr Int128 kGone = -(Int128{1} << 126U);
  template <class Visit>
  void forEachPresent(const Visit& visit) const;
  void enter(Hashed& hashed, Number number);
  void enter(Sorted& sorted, Number number);
  void leave(Hashed& hashed, Number number);
  void drop(Number number);
  /// Passes over the numbers that have expired, and returns whether any are left.
  bool trim(Queue& queue) const;

  const Dictionary* terms_;
  Ring<Match> solutions_;
  Number first_ = 0;
  Number trimmed_ = 0;  ///< no queue has a lower number after its head
  std::size_t size_ = 0;
  std::size_t scanned_ = 0;  ///< beyond what the upkeep of a sorted index would have cost
  std::list<Hashed> hashed_;
  std::list<Sorted> sorted_;
};

}  // namespace weir::engine
