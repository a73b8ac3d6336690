#pragma once

#include <optional>

#include "engine/base/ring.hpp"
#include "engine/rdf/archive.hpp"
#include "engine/store/row.hpp"
#include "engine/time/event.hpp"
#include "engine/time/read_predicates.hpp"
#include "parser/sparql/ast.hpp"

namespace weir::engine {

struct WindowShape {
  using Measure = ast::Window::Measure;

  /// What names a window in a stored state: its channel, whether it counts, its range, its step, and the rest as text.
  struct Key {
    std::string channel;
    bool counts = false;
    Int128 range = 0;
    Int128 step = 0;
    std::string variant;

    auto operator<=>(const Key&) const = default;
    void transfer(Archive& archive) { archive(channel, counts, range, step, variant); }
  };

  std::string channel;
  Measure measure = Measure::Time;
  Int128 range = 0;         ///< nanoseconds, events or triples
  Int128 step = 0;          ///< 0 if the window moves with each event
  Nanoseconds lag = 0;      ///< how long after its time an event counts as arrived, in a window that lies in the past
  bool keepsTimes = false;  ///< of its triples, for C-SPARQL's timestamp function
  std::string owner;        ///< the rule file, if no other may share the window
  std::string keyProperty;  ///< of BY
  bool isSession = false;   ///< `range` is then the gap that ends one

  bool counts() const { return measure != Measure::Time; }
  bool isContinuous() const { return step == 0; }
  bool reportsInParts() const { return isSession || !keyProperty.empty(); }
  /// Empty for a window of time or of events that has no lag and keeps no times.
  std::string traits() const;
  Key key() const { return {channel, counts(), range, step, owner + traits()}; }
  auto operator<=>(const WindowShape&) const = default;
};

/// A window on a channel, as a graph of the store. Positions are times, or for a window that counts, how many events
/// or triples the channel has had before. Window k is [k·step, k·step + range); a continuous window always ends at the
/// present. Invariant: the graph holds the merged triples of the last window that has ended, as far as rules read their
/// predicates, and so changes only by the events that enter and leave.
class Window {
 public:
  /// Keeps a quad in the store for as long as anything holds it.
  class Holder {
   public:
    virtual ~Holder() = default;
    virtual RowId hold(const Quad& quad) = 0;
    virtual void release(RowId row) = 0;
    /// Records when a held quad last arrived, until it is released by all.
    virtual void stamp(RowId row, Nanoseconds time) = 0;
    /// A hint that hold() is about to be called.
    virtual void expect(const Quad& quad) = 0;
  };

  Window(WindowShape shape, Id graph, ReadPredicates read)
      : shape_(std::move(shape)), graph_(graph), read_(std::move(read)) {}

  const WindowShape& shape() const { return shape_; }
  Id graph() const { return graph_; }
  bool isEmpty() const { return held_ == 0; }
  bool isExpecting() const { return held_ < events_.size(); }
  /// Those that it holds, and those that wait for its next end.
  std::size_t events() const { return events_.size(); }
  /// The position after the last event, in a window that counts.
  Int128 count() const { return count_; }

  bool shows(Id predicate) const { return read_.has(predicate); }
  /// From now on the graph also has the triples that this plan reads. Returns whether a round must follow.
  bool showTo(const Branches& plan, Holder& holder);
  void add(const Event& event);
  bool endsAt(Int128 position) const;
  Int128 nextEndAfter(Int128 position) const;
  /// The next end at which the window gains an event.
  std::optional<Int128> nextGain() const;
  /// Returns whether a window has ended since the last move.
  bool moveTo(Int128 position, Holder& holder);
  /// Of a continuous window: drops what the next event at this time would push out. Returns whether there was any.
  bool makeRoom(Nanoseconds time, bool isForEvent, Holder& holder);
  void clear(Holder& holder);
  /// Makes a window of time as it was before its first event.
  void rewind(Holder& holder);
  /// The times of the start and the end. In a window that counts, those of its first and last events.
  std::pair<Nanoseconds, Nanoseconds> bounds() const;
  void mark(Marks& marks) const;
  void transfer(Archive& archive, Holder& holder);

 private:
  struct Entry {
    Int128 position;
    Nanoseconds time;
    std::uint32_t rows = 0;   ///< its share of rows_
    std::uint32_t aside = 0;  ///< and of aside_
  };
  struct Kept {
    Triple triple{};
    RowId row = 0;  ///< 0 while it waits
  };

  Quad quadOf(const Triple& triple) const { return {triple[0], triple[1], triple[2], graph_}; }
  void keep(Entry& event, const Triple& triple);
  void holdNext(Holder& holder);
  void write(Archive& archive);
  void read(Archive& archive, Holder& holder);
  bool dropBefore(Int128 position, Holder& holder);
  void dropOldest(Holder& holder);

  WindowShape shape_;
  Id graph_;
  ReadPredicates read_;
  Ring<Entry> events_;  ///< the held ones, and then those that wait
  Ring<Kept> rows_;     ///< their triples that rules read
  Ring<Triple> aside_;  ///< the others, for a rule that comes later
  std::size_t held_ = 0;
  std::size_t heldRows_ = 0;
  std::optional<Int128> end_;
  Int128 count_ = 0;
};

}  // namespace weir::engine
