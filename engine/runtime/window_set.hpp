#pragma once

#include <map>
#include <memory>

#include "engine/runtime/database.hpp"
#include "engine/runtime/rule.hpp"
#include "engine/time/window.hpp"

namespace weir::engine {

/// The windows of all rules, shared where they are alike, and when each rule is to report.
class WindowSet final : private Window::Holder {
 public:
  using Windows = std::vector<std::shared_ptr<Window>>;

  explicit WindowSet(Database& database) : database_(database) {}

  bool isEmpty() const { return windows_.empty(); }
  /// Throws SyntaxError.
  Windows windowsOf(const ast::Rule& rule, const RuleFile& file);
  void watch(Rule& rule, Windows windows, bool needsBounds);
  /// Forgets retired rules, and empties the windows that no rule has. A round must follow.
  void tidy();

  /// Gives the event to the windows on its channels. Returns whether one that counts has ended.
  bool add(const EventPtr& event, const std::optional<std::string>& channel);
  std::optional<Nanoseconds> nextReport(Nanoseconds clock);
  /// Moves the windows of time. Like add(), it needs a round and then report().
  void moveTo(Nanoseconds clock);
  void report();
  void mark(Marks& marks) const;
  /// What the windows hold. They must have been made by windowsOf() before they are read; a round must follow.
  void transferContents(Archive& archive);
  /// Whether each rule from number `firstRule` on had events at its last report.
  void transferReports(Archive& archive, std::size_t firstRule);

 private:
  struct Entry {
    std::shared_ptr<Window> window;
    bool needsBounds = false;
    bool hasJustEnded = false;
    std::array<Id, 2> bounds{};
  };
  struct Query {
    Rule* rule;
    Windows windows;
    std::vector<Entry*> entries;
    bool hadEvents = false;  ///< at its last report

    bool hasEvents() const;
  };

  RowId hold(const Quad& quad) override;
  void release(RowId row) override;
  Quad quadOf(RowId row) const override { return database_.store[row].quad; }
  void expect(const Quad& quad) override { database_.store.prefetch(QuadKey(quad, kWholeQuad).hash()); }
  void move(Entry& entry, Int128 position);
  void setBounds(Entry& entry, std::array<Id, 2> bounds);

  Database& database_;
  PagedArray<std::uint32_t, Density::Sparse> holders_;  ///< by row: the events that have it
  std::map<WindowShape, Entry> windows_;
  std::map<std::size_t, std::size_t> channelLengths_;
  std::vector<Query> queries_;
  std::optional<Nanoseconds> next_;
  bool isNextKnown_ = true;
};

}  // namespace weir::engine
