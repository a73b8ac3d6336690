#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include <boost/unordered/unordered_flat_map.hpp>
#include <list>
#include "engine/ruleset/rule_file.hpp"
#include "engine/time/sessions.hpp"
#include "engine/time/timed_store.hpp"
#include "engine/time/window.hpp"

namespace weir::engine {

/// A rule with windows, as the windows see it.
class WindowedRule {
 public:
  virtual ~WindowedRule() = default;
  virtual std::size_t number() const = 0;
  virtual bool isRetired() const = 0;
  /// Queues the rows of one report.
  virtual void report() = 0;
  /// The same for a rule with a window by key, and the key that has this graph.
  virtual void reportPart(Id graph) = 0;
};

/// The windows of all rules, shared where they are alike, and when each rule is to report.
class WindowSet final : private Window::Holder {
 public:
  using Windows = std::vector<std::shared_ptr<Window>>;

  /// What a channel has had: nothing, only graphs without a time, or events.
  enum class Traffic { None, Untimed, Events };

  explicit WindowSet(TimedStore& database);

  bool isEmpty() const { return windows_.empty(); }
  /// Throws SyntaxError.
  Windows windowsOf(const ast::Rule& rule, const RuleFile& file);
  void watch(WindowedRule& rule, Windows windows, bool needsBounds);
  /// Forgets retired rules, puts the others in order, and empties the windows that no rule has. A round must follow.
  void tidy();
  /// Empties the windows of time, so that the clock can go back. Returns the events that they had. A round must follow.
  std::size_t rewind();
  /// By the number of each rule that has any.
  std::map<std::size_t, Windows> windowsByRule() const;
  /// Has a rule's windows show what its plan reads, in a round of its own if they hold such triples already.
  void showTo(const Branches& plan, const Windows& windows);
  /// The windows whose bounds are in the store.
  std::size_t countWithBounds() const;

  /// Gives the event to the windows on its channels. Those that it completes are reported, in rounds of their own.
  void add(const Event& event, const std::optional<std::string>& channel);
  /// Records that a graph would have been an event, had it not been late or without a time.
  void noteMissed(Id graph, const std::optional<std::string>& channel, bool hasTime);
  /// Of the windows on exactly this channel.
  Traffic trafficOn(const std::string& channel) const;
  /// The graph name of the first event that no window got. It is empty for an event in the default graph.
  const std::optional<std::string>& firstStray() const { return firstStray_; }
  std::optional<Nanoseconds> nextReport(Nanoseconds clock);
  /// Moves the windows of time. A round and report() must follow.
  void moveTo(Nanoseconds clock);
  void report();
  /// Reports the sessions that have ended by now, each in a round of its own.
  void endSessions(Nanoseconds clock);
  /// The numbers of the rules that have a session which has not ended.
  std::set<std::size_t> rulesWithOpenSessions() const;
  /// Whether a window on this channel has had events, but none with the property that it goes by.
  bool lacksKeys(const std::string& channel, const std::string& property) const;
  void mark(Marks& marks) const;
  /// What the windows hold that only the rules with these numbers have. They must have been made by windowsOf() before
  /// they are read; a round must follow.
  void transferContents(Archive& archive, const std::set<std::size_t>& rules);
  /// Whether each of these rules had events at its last report.
  void transferReports(Archive& archive, const std::set<std::size_t>& rules);

 private:
  struct Query;
  struct ShorterFirst {
    using is_transparent = void;
    bool operator()(std::string_view a, std::string_view b) const {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    }
  };
  using Bounds = std::array<Id, 2>;
  /// The window of one key.
  struct Part {
    Window window;
    Bounds bounds{};
  };
  /// A session or a window by key has its events in `sessions` or `parts`, and not in `window`.
  struct Entry {
    std::shared_ptr<Window> window;
    std::vector<Query*> queries;
    bool needsBounds = false;
    Traffic traffic = Traffic::None;
    Bounds bounds{};
    Id keyProperty = id::kUnbound;
    bool hasHadEvents = false;
    bool hasHadKey = false;
    std::optional<Sessions> sessions;
    std::unordered_map<Id, Part> parts;  ///< by key
  };
  struct Query {
    WindowedRule* rule;
    Windows windows;
    std::vector<Entry*> entries;
    bool hadEvents = false;  ///< at its last report
    bool isDue = false;
    bool reportsInParts = false;  ///< so the ends of its other windows bring no report

    bool hasEvents() const;
  };

  RowId hold(const Quad& quad) override;
  void release(RowId row) override;
  void stamp(RowId row, Nanoseconds time) override;
  void expect(const Quad& quad) override;
  void findTargets(Id graph, const std::optional<std::string>& channel);
  void listChannel(const std::string& channel);
  std::span<Entry* const> entriesOn(std::string_view channel) const;
  void addTargetsOn(std::string_view channel);
  void feed(std::span<Entry* const> entries, const Event& event);
  bool makeRoom(Entry& target, Nanoseconds time);
  void findNextEnd(Nanoseconds clock);
  void markDue(const Entry& entry);
  void move(Entry& entry, Int128 position);
  Bounds boundsAt(std::pair<Nanoseconds, Nanoseconds> times);
  void setBounds(Id graph, Bounds& shown, Bounds bounds);
  void setBounds(Entry& entry, Bounds bounds) { setBounds(entry.window->graph(), entry.bounds, bounds); }
  // window_set_parts.cpp
  void feedParts(Entry& entry, const Event& event);
  Part& partOf(Entry& entry, Id key);
  Quad membershipOf(const Entry& entry, const Part& part) const;
  void clearParts(Entry& entry);
  void transferParts(Archive& archive, Entry& entry);

  TimedStore& database_;
  PagedArray<std::uint32_t, Density::Sparse> holders_;  ///< by row: the events that have it
  std::map<WindowShape, Entry> windows_;
  std::map<std::string, std::vector<Entry*>, ShorterFirst> byChannel_;
  std::map<std::size_t, std::size_t> channelLengths_;
  std::list<Query> queries_;
  std::vector<Entry*> withSessions_;
  std::vector<Query*> due_;                         ///< to be reported after this round
  std::vector<Entry*> targets_;                     ///< the windows on the channels of the event in hand
  boost::unordered_flat_map<RowId, RowId> stamps_;  ///< from a row of a window that keeps times to the fact of its time
  Id streamProperty_;                               ///< PLAY's, by which an event names its channel
  std::optional<std::string> firstStray_;
  std::optional<Nanoseconds> next_;
  bool isNextKnown_ = true;
};

}  // namespace weir::engine
