#pragma once

#include <optional>

#include "engine/time/hold_timers.hpp"
#include "engine/time/latest_units.hpp"
#include "engine/time/pattern_node.hpp"
#include "engine/time/stamps.hpp"
#include "engine/time/window_set.hpp"

namespace weir::engine {

/// The clock, and all that hangs on it: expiry, windows, patterns and holds. Its functions make steps, but fire
/// nothing.
class Timeline {
 public:
  explicit Timeline(TimedStore& database)
      : stamps(database.terms), windows(database), latest(database), database_(database) {}

  const std::optional<Nanoseconds>& clock() const { return clock_; }
  /// The clock as a number or an xsd:dateTime in UTC, as the stream's times are. Unbound before the first time.
  Id clockTerm();
  /// From now on the clock is in the store. A round must follow.
  void showClock();
  void hideClock();
  /// The quad that shows the clock, if there is one.
  std::optional<Quad> clockQuad() const {
    return shown_ == id::kUnbound ? std::nullopt : std::optional(clockQuadOf(shown_));
  }
  static Quad clockQuadOf(Id term) { return {id::kClock, id::kNow, term, id::kClock}; }
  /// The term that the clock would show for a time, which a unit gives as `given`.
  Id clockTermFor(Nanoseconds time, Id given, bool isNumeric);
  bool isClockShown() const { return isShown_; }
  /// The first instant, up to `limit`, at which a window is reported, something expires, a timeout fires or a
  /// row has held for long enough.
  std::optional<Nanoseconds> nextStop(Nanoseconds limit);
  void stopAt(Nanoseconds time);
  /// For a time with no stop up to it. `term` is the time as a unit gave it, if one did.
  void moveTo(Nanoseconds time, Id term);
  /// What has been dropped so that the clock could go back.
  struct Losses {
    std::size_t windowEvents = 0;
    std::size_t partialMatches = 0;
  };
  /// Sets the clock back, and empties the windows and patterns that go by time. A round must follow.
  Losses rewind(Nanoseconds time);
  /// The clock shows numbers or dates, as the stream does.
  void followStyleOf(Id term) { isNumeric_ = database_.terms[term].isNumeric(); }

  void showNumbers(bool isNumeric) { isNumeric_ = isNumeric; }
  bool hasDelivered() const { return board.nextEvent > PatternBoard{}.nextEvent; }
  bool wantsEvents() const { return !windows.isEmpty() || !board.patterns.empty(); }
  /// From now on, patterns are also shown those triples of an event that this plan reads.
  void showEventsTo(const Branches& plan) { readByPatterns_.add(plan, database_.timeTerms.event); }
  /// What a unit's events entail. To be called before it is added.
  std::vector<Quad> entailmentsOf(std::span<const Quad> quads);
  /// Gives windows and patterns the events of a unit that has just been added, in rounds of the same step.
  void deliver(std::span<const Quad> quads, std::span<const Quad> derived, const std::optional<std::string>& channel);
  /// For the warnings about empty windows: these quads were no events, since they were late or had no time.
  void noteMissed(std::span<const Quad> quads, const std::optional<std::string>& channel, bool hasTime);

  bool watchesRules() const { return clock_ && (wantsEvents() || stamps.hasTtl()); }
  /// Before a rule inserts the quad.
  void noteInsertion(const Quad& quad);
  /// When the agenda is empty: makes events of what rules have inserted. Returns whether there were any.
  bool closeMadeEvents() { return !made_.empty() && makeEvents(); }
  bool hasInsertions() const { return !made_.empty(); }
  void forgetInsertions() { made_.clear(); }
  void mark(Marks& marks) const;
  /// The clock, and the events that rules are making. After reading, a round must follow.
  void transfer(Archive& archive);

  Stamps stamps;
  WindowSet windows;
  PatternBoard board;
  HoldBoard holds;
  LatestUnits latest;
  bool showsEventTimes = false;  ///< for weir:eventTime()

 private:
  struct Insertion {
    Quad quad;
    bool wasLasting;  ///< asserted with no end
    std::optional<Nanoseconds> deadline;
  };

  void setClock(Nanoseconds time, Id term);
  /// It lasts until the next call.
  Event& eventOf(std::span<const Quad> quads);
  void deliver(Event& event, std::span<const Quad> derived, const std::optional<std::string>& channel);
  void match(const Event& event);
  void clearMatches();
  bool makeEvents();

  TimedStore& database_;
  ReadPredicates readByPatterns_;
  std::optional<Nanoseconds> clock_;
  Id shown_ = id::kUnbound;
  bool isShown_ = false;
  bool isNumeric_ = false;
  std::vector<Insertion> made_;
  Event event_;
  std::vector<RowId> shownRows_;  ///< to patterns, of the event in hand
};

}  // namespace weir::engine
