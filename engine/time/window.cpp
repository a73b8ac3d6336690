#include "engine/time/window.hpp"
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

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
  for (Kept& kept : rows_) show(kept, holder);
  return !rows_.empty();
}

void Window::add(const Event& event) {
  const Int128 position = shape_.counts() ? count_++ : event.time + shape_.lag;
  const bool isBetweenWindows =
      shape_.step > shape_.range && position - floorDivide(position, shape_.step) * shape_.step >= shape_.range;
  if (isBetweenWindows) return;
  waiting_.push_back({position, event.time, event.triples.size()});
  for (const Triple& triple : event.triples) coming_.emplace_back(Triple(triple));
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

bool Window::moveTo(Int128 position, Holder& holder) {
  // The present instant is part of a continuous window of time.
  const Int128 end =
      shape_.isContinuous() ? position + (shape_.counts() ? 0 : 1) : nextEndAfter(position) - shape_.step;
  if (end_ == end && !shape_.isContinuous()) return false;
  end_ = end;
  constexpr std::size_t kAhead = 16;
  for (; !waiting_.empty() && waiting_.front().position < end; waiting_.pop_front()) {
    const Entry event = held_.emplace_back(Entry(waiting_.front()));
    for (std::size_t left = event.rows; left > 0; --left, coming_.pop_front()) {
      if (coming_.size() > kAhead && shows(coming_[kAhead][kPredicate])) holder.expect(quadOf(coming_[kAhead]));
      show(rows_.emplace_back(Kept{coming_.front()}), holder);
      if (shape_.keepsTimes) holder.stamp(rows_.back().row, event.time);
    }
  }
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
  held_.pop_front();
}

void Window::clear(Holder& holder) {
  while (!held_.empty()) dropOldest(holder);
}

void Window::rewind(Holder& holder) {
  clear(holder);
  waiting_.clear();
  coming_.clear();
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
  [[maybe_unused]] const auto isInside = [&](const Entry& held) {
    return held.position >= *end_ - shape_.range && held.position < *end_;
  };
  assert(std::all_of(held_.begin(), held_.end(), isInside));
  assert(rows_.size() ==
         std::transform_reduce(held_.begin(), held_.end(), std::size_t{0}, std::plus(), std::mem_fn(&Entry::rows)));
  marks.add(graph_);
  read_.mark(marks);
  for (const Kept& kept : rows_) {
    if (kept.row == 0) marks.addAll(kept.triple);
  }
  for (const Triple& triple : coming_) marks.addAll(triple);
}

void Window::transfer(Archive& archive, Holder& holder) {
  archive(end_, count_);
  archive.list(held_, [&](Entry& held) { archive(held.position, held.time, held.rows); });
  archive.list(rows_, [&](Kept& kept) {
    archive.terms(kept.triple);
    if (archive.isReading()) show(kept, holder);
  });
  if (archive.isReading() && shape_.keepsTimes) {
    auto row = rows_.begin();
    for (const Entry& held : held_) {
      for (std::size_t i = 0; i < held.rows; ++i) holder.stamp(row++->row, held.time);
    }
  }
  std::size_t next = 0;
  archive.list(waiting_, [&](Entry& entry) {
    archive(entry.position, entry.time, entry.rows);
    for (std::size_t i = 0; i < entry.rows; ++i)
      archive.terms(archive.isReading() ? coming_.emplace_back() : coming_[next++]);
  });
}

}  // namespace weir::engine
