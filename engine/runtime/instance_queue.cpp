#include "engine/runtime/instance_queue.hpp"

#include <algorithm>

#include "engine/rete/ordering.hpp"

namespace weir::engine {
namespace {

constexpr std::size_t kShort = 16;

RowId rowOf(std::size_t index) { return static_cast<RowId>(index + 1); }

}  // namespace

void InstanceQueue::push(const Id* row, bool isAdded) {
  if (index_ && isAdded) index_->insert(hashRow(row, width_), rowOf(states_.size()));
  const std::size_t start = cells_.size();
  cells_.resize(start + width_, boost::container::default_init);
  copyCells(row, width_, cells_.data() + start);
  states_.push_back(isAdded ? State::Added : State::Removed);
  ++waiting_;
}

void InstanceQueue::clear() {
  constexpr std::size_t kKeptCapacity = 4096;
  base_ = end();
  head_ = waiting_ = 0;
  cells_.clear();
  states_.clear();
  index_.reset();
  if (cells_.capacity() > kKeptCapacity) cells_.shrink_to_fit();
}

void InstanceQueue::drop(std::size_t index) {
  if (--waiting_ == 0) return clear();
  if (index_ && states_[index] == State::Added) index_->erase(hashRow(at(index), width_), rowOf(index));
  states_[index] = State::Gone;
  while (states_[head_] == State::Gone) ++head_;
  if (head_ <= kShort || head_ <= states_.size() / 2) return;
  cells_.erase(cells_.begin(), cells_.begin() + static_cast<std::ptrdiff_t>(head_ * width_));
  states_.erase(states_.begin(), states_.begin() + static_cast<std::ptrdiff_t>(head_));
  base_ += std::exchange(head_, 0);
  index_.reset();
}

bool InstanceQueue::withdraw(const Id* row) {
  const auto takes = [&](std::size_t index) {
    if (states_[index] != State::Added || !std::equal(row, row + width_, at(index))) return false;
    drop(index);
    return true;
  };
  if (states_.size() - head_ <= kShort) {
    for (std::size_t index = head_; index < states_.size(); ++index) {
      if (takes(index)) return true;
    }
    return false;
  }
  if (!index_) {
    index_ = std::make_unique<ChainIndex>();
    for (std::size_t index = head_; index < states_.size(); ++index) {
      if (states_[index] == State::Added) index_->insert(hashRow(at(index), width_), rowOf(index));
    }
  }
  for (RowId found = index_->find(hashRow(row, width_)).value; found != 0; found = index_->next(found)) {
    if (takes(found - 1)) return true;
  }
  return false;
}

bool InstanceQueue::pop(Number limit, Tuple& row, bool& isAdded) {
  if (!hasBefore(limit)) return false;
  row.resize(width_, boost::container::default_init);
  copyCells(at(head_), width_, row.data());
  isAdded = states_[head_] == State::Added;
  drop(head_);
  return true;
}

void InstanceQueue::sortFrom(Number first, const Dictionary& terms) {
  reorder(indexOf(first), [&](std::size_t a, std::size_t b) { return precedesByTerms(at(a), at(b), width_, terms); });
}

void InstanceQueue::sortFrom(Number first, std::size_t keyWidth, const KeyOf& keyOf) {
  const std::size_t start = indexOf(first);
  if (start >= states_.size()) return;
  std::vector<std::uint64_t> keys((states_.size() - start) * keyWidth);
  const auto keyAt = [&](std::size_t index) { return keys.data() + (index - start) * keyWidth; };
  for (std::size_t index = start; index < states_.size(); ++index) keyOf(at(index), keyAt(index));
  reorder(start, [&](std::size_t a, std::size_t b) {
    const auto [inA, inB] = std::mismatch(keyAt(a), keyAt(a + 1), keyAt(b));
    return inA == keyAt(a + 1) ? a < b : *inA < *inB;
  });
}

template <class Precedes>
void InstanceQueue::reorder(std::size_t start, const Precedes& precedes) {
  if (start + 1 >= states_.size()) return;
  std::vector<std::size_t> places;
  for (std::size_t index = start; index < states_.size(); ++index) {
    if (states_[index] != State::Gone) places.push_back(index);
  }
  std::vector<std::size_t> sources = places;
  for (auto run = sources.begin(); run != sources.end();) {
    const auto end =
        std::find_if(run, sources.end(), [&](std::size_t index) { return states_[index] != states_[*run]; });
    std::sort(run, end, precedes);
    run = end;
  }
  const std::vector<Id> old(at(start), at(states_.size()));
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (index_ && states_[places[i]] == State::Added) index_->erase(hashRow(at(places[i]), width_), rowOf(places[i]));
    std::copy_n(old.data() + (sources[i] - start) * width_, width_, cells_.data() + places[i] * width_);
  }
  for (const std::size_t index : places) {
    if (index_ && states_[index] == State::Added) index_->insert(hashRow(at(index), width_), rowOf(index));
  }
}

}  // namespace weir::engine
