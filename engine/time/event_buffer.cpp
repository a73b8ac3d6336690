#include "engine/time/event_buffer.hpp"

#include <boost/iterator/counting_iterator.hpp>

#include <algorithm>

#include "engine/base/prefetch.hpp"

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

void EventBuffer::leave(Hashed& hashed, Number number) {
  Queue& queue = hashed.queues.find(Table::hashOf((*this)[number].values.data(), hashed.key))->second;
  trim(queue);
  const auto start = queue.numbers.begin() + static_cast<std::ptrdiff_t>(queue.head);
  if (*start == number) {
    ++queue.head;
  } else {
    queue.numbers.erase(std::lower_bound(start, queue.numbers.end(), number));
  }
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
  prefetchBytes(&solutions_[solutions_.size()], sizeof(Match));
  ++size_;
  scanned_ -= std::min(scanned_, kTestsForASortedRow);
  if (scanned_ == 0 && !sorted_.empty()) sorted_.clear();
  for (Hashed& hashed : hashed_) enter(hashed, number);
  for (Sorted& sorted : sorted_) enter(sorted, number);
}

/// From all but the hashed indexes.
void EventBuffer::drop(Number number) {
  Match& solution = solutions_[number - first_];
  for (auto& [key, column, index] : sorted_) {
    const Id* values = solution.values.data();
    index.erase(Table::hashOf(values, key), (*terms_)[values[column]], static_cast<RowId>(number & kRowBits));
  }
  solution.deadline = kGone;
  --size_;
}

bool EventBuffer::trim(Queue& queue) const {
  auto& [numbers, head] = queue;
  while (head < numbers.size() && numbers[head] < first_) ++head;
  if (2 * head > numbers.size())
    numbers.erase(numbers.begin(), numbers.begin() + static_cast<std::ptrdiff_t>(std::exchange(head, 0)));
  return !numbers.empty();
}

/// The queue of an old solution has left the cache, so the hashed indexes lose many such solutions in one pass.
void EventBuffer::expire(Int128 now) {
  constexpr std::size_t kAhead = 4;
  constexpr std::size_t kFew = 64;
  constexpr std::size_t kSparse = 16;
  for (; !solutions_.empty() && solutions_.front().deadline <= now; solutions_.pop_front(), ++first_) {
    prefetchLine(&solutions_[kAhead].deadline);
    if (!isGone(first_)) drop(first_);
  }
  if (first_ - trimmed_ <= kFew + solutions_.size() / 2) return;
  trimmed_ = first_;
  for (auto& [key, queues] : hashed_) {
    boost::unordered::erase_if(queues, [&](auto& entry) { return !trim(entry.second); });
    // Else each pass would cost as much as in the largest burst that there has been.
    if (queues.bucket_count() > kSparse * (kFew + queues.size())) queues.rehash(0);
  }
}

void EventBuffer::consume(std::uint64_t event) {
  const auto isEarlier = [&](Number number) { return eventOf(number) < event; };
  Number number = std::partition_point(boost::counting_iterator<Number>(first_),
                                       boost::counting_iterator<Number>(first_ + solutions_.size()), isEarlier)
                      .base();
  for (; number < first_ + solutions_.size() && eventOf(number) == event; ++number) {
    if (isGone(number)) continue;
    for (Hashed& hashed : hashed_) leave(hashed, number);
    drop(number);
  }
}

EventBuffer::Numbers EventBuffer::find(const Columns& key, Hash hash) {
  auto hashed = std::find_if(hashed_.begin(), hashed_.end(), [&](const Hashed& index) { return index.key == key; });
  if (hashed == hashed_.end()) {
    hashed = hashed_.insert(hashed, {key, {}});
    forEachPresent([&](Number number) { enter(*hashed, number); });
  }
  const auto found = hashed->queues.find(hash);
  if (found == hashed->queues.end() || !trim(found->second)) return {};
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
