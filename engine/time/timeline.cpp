#include "engine/time/timeline.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include "engine/time/element.hpp"

namespace weir::engine {
namespace {

/// Calls `visit` with the items of each graph, in the order in which the graphs first appear.
template <class Item, class GraphOf, class Visit>
void forEachGraph(std::span<const Item> items, const GraphOf& graphOf, const Visit& visit) {
  if (items.empty()) return;
  if (std::all_of(items.begin(), items.end(), [&](const Item& item) { return graphOf(item) == graphOf(items[0]); })) {
    return visit(items);
  }
  boost::unordered_flat_map<Id, std::size_t> numbers;
  std::vector<std::vector<Item>> groups;
  for (const Item& item : items) {
    const auto [at, isNew] = numbers.try_emplace(graphOf(item), groups.size());
    if (isNew) groups.emplace_back();
    groups[at->second].push_back(item);
  }
  for (const std::vector<Item>& group : groups) visit(std::span<const Item>(group));
}

Triple tripleOf(const Quad& quad) { return {quad[kSubject], quad[kPredicate], quad[kObject]}; }

}  // namespace

void Timeline::showClock() {
  if (!std::exchange(isShown_, true) && clock_) setClock(*clock_, id::kUnbound);
}

void Timeline::hideClock() {
  if (shown_ != id::kUnbound) database_.remove(clockQuadOf(std::exchange(shown_, id::kUnbound)));
  isShown_ = false;
}

Id Timeline::clockTerm() { return clock_ ? clockTermFor(*clock_, id::kUnbound, isNumeric_) : id::kUnbound; }

Id Timeline::clockTermFor(Nanoseconds time, Id given, bool isNumeric) {
  const Value& value = database_.terms[given];
  if (value.isNumeric() || (value.type == Type::DateTime && value.zone == 0)) return given;
  Scratch scratch;
  return database_.terms.intern(isNumeric ? stamps.numberOf(time, scratch)
                                          : makeInstant(Type::DateTime, time, 0, scratch));
}

void Timeline::setClock(Nanoseconds time, Id term) {
  assert(!clock_ || time >= *clock_);
  clock_ = board.clock = time;
  holds.setClock(time);
  if (!isShown_) return;
  term = clockTermFor(time, term, isNumeric_);
  if (shown_ != id::kUnbound) database_.remove(clockQuadOf(shown_));
  shown_ = term;
  if (shown_ != id::kUnbound) database_.add(clockQuadOf(shown_));
}

std::optional<Nanoseconds> Timeline::nextStop(Nanoseconds limit) {
  if (!clock_) return {};
  Nanoseconds first = limit;
  bool hasStop = false;
  const auto consider = [&](const std::optional<Nanoseconds>& time) __attribute__((always_inline)) {
    if (!time || *time > first) return;
    first = *time;
    hasStop = true;
  };
  consider(database_.expiry.next(limit));
  consider(windows.nextReport(*clock_));
  consider(latest.nextDeadline());
  consider(holds.next(first));
  for (PatternNode* pattern : board.withTimeouts) {
    if (!pattern->matcher().countsEvents()) consider(pattern->matcher().nextTimeout());
  }
  return hasStop ? std::optional(std::max(first, *clock_)) : std::nullopt;
}

void Timeline::stopAt(Nanoseconds time) {
  assert(clock_);
  if (time > *clock_) {
    setClock(time, id::kUnbound);
    windows.moveTo(time);
  }
  holds.fireDue();
  latest.expire(time);
  database_.expiry.expire(time, [&](RowId row) { database_.retract(row); });
  for (PatternNode* pattern : board.withTimeouts) pattern->wakeIfDue();
  database_.endRound();
  windows.report();
  clearMatches();
  windows.endSessions(time);
  database_.endStep();
}

void Timeline::moveTo(Nanoseconds time, Id term) {
  if (clock_ && time <= *clock_) return;
  setClock(time, term);
  if (!isShown_) return;
  database_.endRound();
  database_.endStep();
}

Timeline::Losses Timeline::rewind(Nanoseconds time) {
  Losses losses{windows.rewind()};
  for (PatternNode* pattern : board.patterns) {
    if (pattern->matcher().countsEvents()) continue;
    losses.partialMatches += pattern->size();
    pattern->forget();
  }
  latest.rewind(time);
  clock_.reset();
  setClock(time, id::kUnbound);
  return losses;
}

void Timeline::clearMatches() {
  if (board.showing.empty()) return;
  for (PatternNode* pattern : board.showing) pattern->clear();
  board.showing.clear();
  database_.endRound();
}

void Timeline::match(const Event& event) {
  const TimeTerms& time = database_.timeTerms;
  Scratch scratch;
  const Id instant =
      showsEventTimes ? database_.terms.intern(makeInstant(Type::DateTime, event.time, 0, scratch)) : id::kUnbound;
  const auto show = [&](const Quad& quad) {
    database_.assertRow(shownRows_.emplace_back(database_.store.obtain(quad)));
  };
  shownRows_.clear();
  if (instant != id::kUnbound) show({time.event, time.time, instant, time.facts});
  for (const auto& [subject, predicate, object] : event.triples) {
    if (readByPatterns_.has(predicate)) show({subject, predicate, object, time.event});
  }
  show({time.event, time.name, event.graph, time.facts});
  board.event = &event;
  for (PatternNode* pattern : board.withTimeouts) {
    if (pattern->matcher().countsEvents()) pattern->wakeIfDue();
  }
  database_.endRound();
  board.event = nullptr;
  for (const RowId row : shownRows_) database_.retract(row);
  board.showing.empty() ? database_.endRound() : clearMatches();
}

/// Each event is tried by itself, since its graph may hold earlier events too, or what follows from it already.
std::vector<Quad> Timeline::entailmentsOf(std::span<const Quad> quads) {
  std::vector<Quad> entailed;
  if (!database_.hasMaintainedRules()) return entailed;
  Store& store = database_.store;
  const auto graphOf = [](const Quad& quad) { return quad[kGraph]; };
  forEachGraph(quads, graphOf,
               [&](std::span<const Quad> part) { database_.addConsequences(part, part[0][kGraph], entailed); });
  // A trial leaves out what the default graph has. For a statement that it has already, its subject's classes stand in.
  for (const Quad& quad : quads) {
    if (quad[kGraph] != id::kDefaultGraph || store.find(quad) == 0) continue;
    store.match(Space::Default, bitOf(kSubject) | bitOf(kPredicate), {quad[kSubject], id::kType, 0, id::kDefaultGraph},
                [&](RowId row) {
                  if (store[row].has(flag::after(View::Ordinary)) && store[row].isDerived())
                    entailed.push_back(store[row].quad);
                });
  }
  return entailed;
}

Event& Timeline::eventOf(std::span<const Quad> quads) {
  event_.graph = quads[0][kGraph];
  event_.own = quads.size();
  event_.triples.resize(quads.size());
  std::ranges::transform(quads, event_.triples.begin(), tripleOf);
  return event_;
}

void Timeline::deliver(Event& event, std::span<const Quad> derived, const std::optional<std::string>& channel) {
  event.time = *clock_;
  event.number = board.nextEvent++;
  for (const Quad& quad : derived) {
    if (quad[kGraph] == event.graph) event.triples.push_back(tripleOf(quad));
  }
  if (!board.patterns.empty()) match(event);
  if (!windows.isEmpty()) windows.add(event, channel);
}

void Timeline::deliver(std::span<const Quad> quads, std::span<const Quad> derived,
                       const std::optional<std::string>& channel) {
  if (const std::span<const Quad> about = statementsAboutElement(quads, database_.terms); !about.empty()) {
    Event& event = eventOf(quads.subspan(about.size()));
    std::transform(about.begin(), about.end(), std::back_inserter(event.triples), tripleOf);
    return deliver(event, derived, channel);
  }
  forEachGraph(
      quads, [](const Quad& quad) { return quad[kGraph]; },
      [&](std::span<const Quad> part) { deliver(eventOf(part), derived, channel); });
}

void Timeline::noteMissed(std::span<const Quad> quads, const std::optional<std::string>& channel, bool hasTime) {
  if (windows.isEmpty()) return;
  Id last = id::kUnbound;
  for (const Quad& quad : quads) {
    if (std::exchange(last, quad[kGraph]) != quad[kGraph]) windows.noteMissed(last, channel, hasTime);
  }
}

void Timeline::noteInsertion(const Quad& quad) {
  if (quad[kGraph] == id::kDefaultGraph) return;
  const RowId row = database_.store.find(quad);
  const std::optional<Nanoseconds> deadline = row != 0 ? database_.expiry.deadlineOf(row) : std::nullopt;
  made_.push_back({quad, row != 0 && database_.store[row].isLasting(), deadline});
}

bool Timeline::makeEvents() {
  const std::vector<Insertion> made = std::exchange(made_, {});
  bool hasEvents = false;
  const auto graphOf = [](const Insertion& insertion) { return insertion.quad[kGraph]; };
  forEachGraph(std::span(made), graphOf, [&](std::span<const Insertion> part) {
    std::vector<Quad> quads;
    for (const Insertion& insertion : part) quads.push_back(insertion.quad);
    if (!stamps.stampOf(quads).time) return noteMissed(quads, {}, false);
    hasEvents = true;
    if (const std::optional<Nanoseconds> deadline = stamps.expiryOf(quads, *clock_)) {
      for (const Insertion& insertion : part) {
        const RowId row = database_.store.find(insertion.quad);
        if (insertion.wasLasting || row == 0 || !database_.store[row].has(flag::kAsserted)) continue;
        database_.expiry.set(row, std::max(*deadline, insertion.deadline.value_or(*deadline)));
      }
    }
    if (wantsEvents()) deliver(eventOf(quads), entailmentsOf(quads), {});
  });
  database_.endStep();
  return hasEvents;
}

void Timeline::mark(Marks& marks) const {
  stamps.mark(marks);
  readByPatterns_.mark(marks);
  windows.mark(marks);
  latest.mark(marks);
  for (const Insertion& insertion : made_) marks.addAll(insertion.quad);
}

void Timeline::transfer(Archive& archive) {
  Id shown = shown_;
  archive(clock_, isShown_, isNumeric_);
  archive.term(shown);
  if (archive.isReading() && clock_) setClock(*clock_, shown);
  archive.list(made_, [&](Insertion& insertion) {
    archive.terms(insertion.quad);
    archive(insertion.wasLasting, insertion.deadline);
  });
  if (archive.version() > 1) archive(latest);
}

}  // namespace weir::engine
