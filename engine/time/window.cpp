#include "engine/time/window.hpp"
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/base/checked.hpp"

namespace weir::engine {

std::string WindowShape::traits() const {
  std::string text = measure == Measure::Triples ? ";triples" : "";
  if (lag != 0) text += fmt::format(";lag={}ns", lag);
  if (isSession) text += ";session";
  if (!keyProperty.empty()) text += ";by=" + keyProperty;
  return keepsTimes ? text + ";times" : text;
}

[[gnu::always_inline]] inline void Window::keep(Entry& event, const Triple& triple) {
  if (shows(triple[kPredicate])) {
    rows_.emplace_back({triple});
    ++event.rows;
  } else {
    aside_.emplace_back(Triple(triple));
    ++event.aside;
  }
}

bool Window::showTo(const Branches& plan, Holder& holder) {
  const ReadPredicates before = read_;
  read_.add(plan, graph_);
  if (read_ == before) return false;
  Ring<Kept> rows = std::exchange(rows_, {});
  Ring<Triple> aside = std::exchange(aside_, {});
  for (std::size_t i = 0; i < events_.size(); ++i) {
    Entry& event = events_[i];
    for (std::uint32_t left = event.rows; left > 0; --left, rows.pop_front()) rows_.emplace_back(Kept(rows.front()));
    for (std::uint32_t left = std::exchange(event.aside, 0); left > 0; --left, aside.pop_front())
      keep(event, aside.front());
    if (i < held_) heldRows_ = rows_.size();
  }
  for (std::size_t i = 0; i < heldRows_; ++i) {
    if (rows_[i].row == 0) rows_[i].row = holder.hold(quadOf(rows_[i].triple));
  }
  return heldRows_ > 0;
}

void Window::add(const Event& event) {
  const Int128 position = shape_.counts() ? count_++ : event.time + shape_.lag;
  const bool isBetweenWindows =
      shape_.step > shape_.range && position - floorDivide(position, shape_.step) * shape_.step >= shape_.range;
  if (isBetweenWindows) return;
  Entry& entry = events_.emplace_back({position, event.time});
  for (const Triple& triple : event.triples) keep(entry, triple);
  events_.prefetchAhead();
  rows_.prefetchAhead();
  aside_.prefetchAhead();
}

Int128 Window::nextEndAfter(Int128 position) const {
  Int128 number = floorDivide(position - shape_.range, shape_.step) + 1;
  if (shape_.counts()) number = std::max<Int128>(number, 0);
  return number * shape_.step + shape_.range;
}

bool Window::endsAt(Int128 position) const { return nextEndAfter(position - 1) == position; }

std::optional<Int128> Window::nextGain() const {
  return isExpecting() ? std::optional(nextEndAfter(events_[held_].position)) : std::nullopt;
}

void Window::holdNext(Holder& holder) {
  constexpr std::size_t kAhead = 12;
  const Entry& event = events_[held_++];
  for (const std::size_t end = heldRows_ + event.rows; heldRows_ < end; ++heldRows_) {
    if (heldRows_ + kAhead < rows_.size()) holder.expect(quadOf(rows_[heldRows_ + kAhead].triple));
    Kept& kept = rows_[heldRows_];
    kept.row = holder.hold(quadOf(kept.triple));
    if (shape_.keepsTimes) holder.stamp(kept.row, event.time);
  }
}

bool Window::moveTo(Int128 position, Holder& holder) {
  // The present instant is part of a continuous window of time.
  const Int128 end =
      shape_.isContinuous() ? position + (shape_.counts() ? 0 : 1) : nextEndAfter(position) - shape_.step;
  if (end_ == end && !shape_.isContinuous()) return false;
  end_ = end;
  while (isExpecting() && events_[held_].position < end) holdNext(holder);
  dropBefore(end - shape_.range, holder);
  return true;
}

bool Window::makeRoom(Nanoseconds time, bool isForEvent, Holder& holder) {
  if (shape_.counts()) return isForEvent && dropBefore(count_ + 1 - shape_.range, holder);
  return dropBefore(time + 1 - shape_.range, holder);
}

bool Window::dropBefore(Int128 position, Holder& holder) {
  const std::size_t before = held_;
  while (!isEmpty() && events_.front().position < position) dropOldest(holder);
  return held_ < before;
}

void Window::dropOldest(Holder& holder) {
  const Entry& event = events_.front();
  for (std::size_t left = event.rows; left > 0; --left, rows_.pop_front()) holder.release(rows_.front().row);
  heldRows_ -= event.rows;
  aside_.pop_front(event.aside);
  events_.pop_front();
  --held_;
}

void Window::clear(Holder& holder) {
  while (!isEmpty()) dropOldest(holder);
}

void Window::rewind(Holder& holder) {
  clear(holder);
  events_.clear();
  rows_.clear();
  aside_.clear();
  end_.reset();
}

std::pair<Nanoseconds, Nanoseconds> Window::bounds() const {
  if (shape_.counts()) return {events_.front().time, events_[held_ - 1].time};
  const Int128 end = end_.value_or(0) - shape_.lag;
  // [NOW] holds one nanosecond, and both its bounds are that instant.
  if (shape_.isContinuous()) return {shape_.range == 1 ? end - 1 : end - 1 - shape_.range, end - 1};
  return {end - shape_.range, end};
}

void Window::mark(Marks& marks) const {
  [[maybe_unused]] std::size_t rows = 0;
  for (std::size_t i = 0; kIsChecked && i < held_; ++i) {
    assert(events_[i].position >= *end_ - shape_.range && events_[i].position < *end_);
    rows += events_[i].rows;
  }
  assert(!kIsChecked || rows == heldRows_);
  marks.add(graph_);
  read_.mark(marks);
  for (std::size_t i = heldRows_; i < rows_.size(); ++i) marks.addAll(rows_[i].triple);
  for (std::size_t i = 0; i < aside_.size(); ++i) marks.addAll(aside_[i]);
}

void Window::transfer(Archive& archive, Holder& holder) {
  archive(end_, count_);
  archive.isReading() ? read(archive, holder) : write(archive);
}

/// The held events come before all their triples, and each waiting one before its own.
void Window::write(Archive& archive) {
  std::size_t row = 0;
  std::size_t aside = 0;
  const auto writeEvent = [&](Entry& event) {
    archive(event.position, event.time);
    return archive.pass(std::size_t{event.rows} + event.aside);
  };
  const auto writeTriples = [&](const Entry& event) {
    for (const std::size_t end = row + event.rows; row < end; ++row) archive.terms(rows_[row].triple);
    for (const std::size_t end = aside + event.aside; aside < end; ++aside) archive.terms(aside_[aside]);
  };
  std::size_t triples = 0;
  archive.pass(held_);
  for (std::size_t i = 0; i < held_; ++i) triples += writeEvent(events_[i]);
  archive.pass(triples);
  for (std::size_t i = 0; i < held_; ++i) writeTriples(events_[i]);
  archive.pass(events_.size() - held_);
  for (std::size_t i = held_; i < events_.size(); ++i) {
    writeEvent(events_[i]);
    writeTriples(events_[i]);
  }
}

void Window::read(Archive& archive, Holder& holder) {
  assert(events_.empty());
  const auto readSize = [&] { return archive.pass(std::size_t{0}); };
  const auto readEvent = [&] {
    Entry& event = events_.emplace_back();
    archive(event.position, event.time);
    return readSize();
  };
  const auto readTriples = [&](std::size_t number, std::size_t count) {
    for (Triple triple{}; count > 0; --count) {
      archive.terms(triple);
      keep(events_[number], triple);
    }
  };
  std::vector<std::size_t> sizes;
  for (std::size_t left = readSize(); left > 0; --left) sizes.push_back(readEvent());
  if (readSize() != std::reduce(sizes.begin(), sizes.end())) failAsDamaged();
  for (const std::size_t size : sizes) {
    readTriples(held_, size);
    holdNext(holder);
  }
  for (std::size_t left = readSize(); left > 0; --left) {
    const std::size_t size = readEvent();
    readTriples(events_.size() - 1, size);
  }
}

}  // namespace weir::engine
