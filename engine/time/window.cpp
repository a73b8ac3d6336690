#include "engine/time/window.hpp"

namespace weir::engine {

void Window::add(const EventPtr& event) {
  const Int128 position = shape_.countsEvents ? count_++ : event->time;
  const bool isBetweenWindows = position - floorDivide(position, shape_.step) * shape_.step >= shape_.range;
  if (!isBetweenWindows) waiting_.push_back({position, event});
}

Int128 Window::nextEndAfter(Int128 position) const {
  Int128 number = floorDivide(position - shape_.range, shape_.step) + 1;
  if (shape_.countsEvents) number = std::max<Int128>(number, 0);
  return number * shape_.step + shape_.range;
}

bool Window::endsAt(Int128 position) const { return nextEndAfter(position - 1) == position; }

std::optional<Int128> Window::nextGain() const {
  return waiting_.empty() ? std::nullopt : std::optional(nextEndAfter(waiting_.front().position));
}

bool Window::moveTo(Int128 position, const Change& change) {
  const Int128 end = nextEndAfter(position) - shape_.step;
  if (end_ == end) return false;
  end_ = end;
  for (; !waiting_.empty() && waiting_.front().position < end; waiting_.pop_front()) {
    for (const auto& [subject, predicate, object] : held_.emplace_back(std::move(waiting_.front())).event->triples) {
      const Quad quad{subject, predicate, object, graph_};
      if (holders_[quad]++ == 0) change(quad, true);
    }
  }
  while (!held_.empty() && held_.front().position < end - shape_.range) dropOldest(change);
  return true;
}

void Window::dropOldest(const Change& change) {
  for (const auto& [subject, predicate, object] : held_.front().event->triples) {
    const auto found = holders_.find({subject, predicate, object, graph_});
    if (--found->second > 0) continue;
    change(found->first, false);
    holders_.erase(found);
  }
  held_.pop_front();
}

void Window::clear(const Change& change) {
  while (!held_.empty()) dropOldest(change);
}

std::pair<Nanoseconds, Nanoseconds> Window::bounds() const {
  if (shape_.countsEvents) return {held_.front().event->time, held_.back().event->time};
  const Int128 end = end_.value_or(0);
  return {end - shape_.range, end};
}

void Window::mark(Marks& marks) const {
  marks.add(graph_);
  for (const Entry& entry : waiting_) {
    for (const Triple& triple : entry.event->triples) marks.addAll(triple);
  }
}

}  // namespace weir::engine
