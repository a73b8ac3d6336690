#include "engine/time/window.hpp"
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "engine/base/checked.hpp"

namespace weir::engine {

std::string WindowShape::traits() const {
  std::string text = measure == Measure::Triples ? ";triples" : "";
  if (lag != 0) text += fmt::format(";lag={}ns", lag);
  if (isSession) text += ";session";
  if (!keyProperty.empty()) text += ";by=" + keyProperty;
  return keepsTimes ? text + ";times" : text;
}

bool Window::showTo(const Branches& plan, Holder& holder) {
  const ReadPredicates before = read_;
  read_.add(plan, graph_);
  if (read_ == before) return false;
  for (std::size_t i = 0; i < heldRows_; ++i) show(rows_[i], holder);
  return heldRows_ > 0;
}

void Window::add(const Event& event) {
  const Int128 position = shape_.counts() ? count_++ : event.time + shape_.lag;
  const bool isBetweenWindows =
      shape_.step > shape_.range && position - floorDivide(position, shape_.step) * shape_.step >= shape_.range;
  if (isBetweenWindows) return;
  waiting_.emplace_back({position, event.time, event.triples.size()});
  for (const Triple& triple : event.triples) rows_.emplace_back({triple});
}

Int128 Window::nextEndAfter(Int128 position) const {
  Int128 number = floorDivide(position - shape_.range, shape_.step) + 1;
  if (shape_.counts()) number = std::max<Int128>(number, 0);
  return number * shape_.step + shape_.range;
}

bool Window::endsAt(Int128 position) const { return nextEndAfter(position - 1) == position; }

std::optional<Int128> Window::nextGain() const {
  return waiting_.empty() ? std::nullopt : std::optional(nextEndAfter(waiting_.front().position));
}

/// Of the event that has just come to be held.
void Window::showRows(const Entry& event, Holder& holder) {
  constexpr std::size_t kAhead = 16;
  for (const std::size_t end = heldRows_ + event.rows; heldRows_ < end; ++heldRows_) {
    if (heldRows_ + kAhead < rows_.size()) {
      if (const Triple& later = rows_[heldRows_ + kAhead].triple; shows(later[kPredicate]))
        holder.expect(quadOf(later));
    }
    show(rows_[heldRows_], holder);
    if (shape_.keepsTimes) holder.stamp(rows_[heldRows_].row, event.time);
  }
}

bool Window::moveTo(Int128 position, Holder& holder) {
  // The present instant is part of a continuous window of time.
  const Int128 end =
      shape_.isContinuous() ? position + (shape_.counts() ? 0 : 1) : nextEndAfter(position) - shape_.step;
  if (end_ == end && !shape_.isContinuous()) return false;
  end_ = end;
  for (; !waiting_.empty() && waiting_.front().position < end; waiting_.pop_front())
    showRows(held_.emplace_back(Entry(waiting_.front())), holder);
  dropBefore(end - shape_.range, holder);
  return true;
}

bool Window::makeRoom(Nanoseconds time, bool isForEvent, Holder& holder) {
  if (shape_.counts()) return isForEvent && dropBefore(count_ + 1 - shape_.range, holder);
  return dropBefore(time + 1 - shape_.range, holder);
}

bool Window::dropBefore(Int128 position, Holder& holder) {
  const std::size_t before = held_.size();
  while (!held_.empty() && held_.front().position < position) dropOldest(holder);
  return held_.size() < before;
}

void Window::dropOldest(Holder& holder) {
  for (std::size_t left = held_.front().rows; left > 0; --left, rows_.pop_front()) {
    if (rows_.front().row != 0) holder.release(rows_.front().row);
  }
  heldRows_ -= held_.front().rows;
  held_.pop_front();
}

void Window::clear(Holder& holder) {
  while (!held_.empty()) dropOldest(holder);
}

void Window::rewind(Holder& holder) {
  clear(holder);
  waiting_.clear();
  rows_.clear();
  end_.reset();
}

std::pair<Nanoseconds, Nanoseconds> Window::bounds() const {
  if (shape_.counts()) return {held_.front().time, held_.back().time};
  const Int128 end = end_.value_or(0) - shape_.lag;
  // [NOW] holds one nanosecond, and both its bounds are that instant.
  if (shape_.isContinuous()) return {shape_.range == 1 ? end - 1 : end - 1 - shape_.range, end - 1};
  return {end - shape_.range, end};
}

void Window::mark(Marks& marks) const {
  [[maybe_unused]] std::size_t rows = 0;
  for (std::size_t i = 0; kIsChecked && i < held_.size(); ++i) {
    assert(held_[i].position >= *end_ - shape_.range && held_[i].position < *end_);
    rows += held_[i].rows;
  }
  assert(!kIsChecked || rows == heldRows_);
  marks.add(graph_);
  read_.mark(marks);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].row == 0) marks.addAll(rows_[i].triple);
  }
}

void Window::transferTriples(Archive& archive, std::size_t first, std::size_t count) {
  for (std::size_t i = first; i < first + count; ++i)
    archive.terms((archive.isReading() ? rows_.emplace_back() : rows_[i]).triple);
}

void Window::transfer(Archive& archive, Holder& holder) {
  archive(end_, count_);
  archive.list(held_, [&](Entry& held) { archive(held.position, held.time, held.rows); });
  transferTriples(archive, 0, archive.pass(heldRows_));
  for (std::size_t i = 0; archive.isReading() && i < held_.size(); ++i) {
    if (held_[i].rows > rows_.size() - heldRows_) failAsDamaged();
    showRows(held_[i], holder);
  }
  std::size_t next = heldRows_;
  archive.list(waiting_, [&](Entry& entry) {
    archive(entry.position, entry.time, entry.rows);
    transferTriples(archive, std::exchange(next, next + entry.rows), entry.rows);
  });
}

}  // namespace weir::engine
