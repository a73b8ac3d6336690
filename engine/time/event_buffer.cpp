#include "engine/time/event_buffer.hpp"

#include <boost/iterator/counting_iterator.hpp>

#include <algorithm>

namespace weir::engine {

template <class Visit>
void EventBuffer::forEachPresent(const Visit& visit) const {
  for (Number number = first_; number < first_ + solutions_.size(); ++number) {
    if (!isGone(number)) visit(number);
  }
}

void EventBuffer::enter(Hashed& hashed, Number number) {
  hashed.queues[Table::hashOf((*this)[number].values.data(), hashed.key)].numbers.push_back(number);
}

void EventBuffer::enter(Sorted& sorted, Number number) {
  const Id* values = (*this)[number].values.data();
  sorted.index.insert(Table::hashOf(values, sorted.key), (*terms_)[values[sorted.column]],
                      static_cast<RowId>(number & kRowBits));
}

void EventBuffer::push(Match&& solution) {
  assert(solution.events.size() == 1 && (solutions_.empty() || solutions_.back().events[0] <= solution.events[0]));
  const Number number = first_ + solutions_.size();
  solutions_.emplace_back(std::move(solution));
  ++size_;
  scanned_ -= std::min(scanned_, kTestsForASortedRow);
  if (scanned_ == 0 && !sorted_.empty()) sorted_.clear();
  for (Hashed& hashed : hashed_) enter(hashed, number);
  for (Sorted& sorted : sorted_) enter(sorted, number);
}

void EventBuffer::drop(Number number) {
  Match& solution = solutions_[number - first_];
  const Id* values = solution.values.data();
  for (auto& [key, queues] : hashed_) {
    const auto found = queues.find(Table::hashOf(values, key));
    auto& [numbers, head] = found->second;
    const auto start = numbers.begin() + static_cast<std::ptrdiff_t>(head);
    if (*start == number) {
      ++head;
    } else {
      numbers.erase(std::lower_bound(start, numbers.end(), number));
    }
    if (head == numbers.size()) {
      queues.erase(found);
    } else if (2 * head > numbers.size()) {
      numbers.erase(numbers.begin(), numbers.begin() + static_cast<std::ptrdiff_t>(std::exchange(head, 0)));
    }
  }
  for (auto& [key, column, index] : sorted_)
    index.erase(Table::hashOf(values, key), (*terms_)[values[column]], static_cast<RowId>(number & kRowBits));
  solution.deadline = kGone;
  --size_;
}

void EventBuffer::expire(Int128 now) {
  for (; !solutions_.empty() && solutions_.front().deadline <= now; solutions_.pop_front(), ++first_) {
    if (!isGone(first_)) drop(first_);
  }
}

void EventBuffer::consume(std::uint64_t event) {
  const auto isEarlier = [&](Number number) { return eventOf(number) < event; };
  Number number = std::partition_point(boost::counting_iterator<Number>(first_),
                                       boost::counting_iterator<Number>(first_ + solutions_.size()), isEarlier)
                      .base();
  for (; number < first_ + solutions_.size() && eventOf(number) == event; ++number) {
    if (!isGone(number)) drop(number);
  }
}

EventBuffer::Numbers EventBuffer::find(const Columns& key, Hash hash) {
  auto hashed = std::find_if(hashed_.begin(), hashed_.end(), [&](const Hashed& index) { return index.key == key; });
  if (hashed == hashed_.end()) {
    hashed = hashed_.insert(hashed, {key, {}});
    forEachPresent([&](Number number) { enter(*hashed, number); });
  }
  const auto found = hashed->queues.find(hash);
  if (found == hashed->queues.end()) return {};
  const auto& [numbers, head] = found->second;
  return {numbers.data() + head, numbers.size() - head};
}

EventBuffer::Numbers EventBuffer::between(Numbers numbers, std::uint64_t after, std::uint64_t before) const {
  auto first = numbers.begin();
  auto end = numbers.end();
  if (first != end && eventOf(*first) <= after)
    first = std::partition_point(first, end, [&](Number number) { return eventOf(number) <= after; });
  if (first != end && eventOf(end[-1]) >= before)
    end = std::partition_point(first, end, [&](Number number) { return eventOf(number) < before; });
  return {first, end};
}

bool EventBuffer::deservesSorting(std::size_t count) {
  constexpr std::size_t kLeastWaste = 1024;
  const std::size_t costOfBuilding = kLeastWaste + size_ * kTestsForASortedRow;
  scanned_ = std::min(scanned_ + count, 2 * costOfBuilding);
  return !sorted_.empty() || scanned_ > costOfBuilding;
}

const SortedIndex& EventBuffer::sorted(const Columns& key, std::uint32_t column, SortedIndex::Kind kind) {
  for (const Sorted& sorted : sorted_) {
    if (sorted.key == key && sorted.column == column && sorted.index.kind() == kind) return sorted.index;
  }
  sorted_.push_back({key, column, SortedIndex(kind)});
  forEachPresent([&](Number number) { enter(sorted_.back(), number); });
  return sorted_.back().index;
}

void EventBuffer::mark(Marks& marks) const {
  forEachPresent([&](Number number) { (*this)[number].mark(marks); });
}

void EventBuffer::transfer(Archive& archive, const Layout& layout, Numbering numbering) {
  std::vector<Match> present;
  forEachPresent([&](Number number) { present.push_back((*this)[number]); });
  archive.list(present, [&](Match& solution) {
    solution.transfer(archive, layout, numbering);
    if (archive.isReading()) push(Match(solution));
  });
}

}  // namespace weir::engine
