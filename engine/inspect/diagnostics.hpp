#pragma once

#include "engine/inspect/alarm_watch.hpp"
#include "engine/inspect/event_watch.hpp"
#include "engine/inspect/geometry_watch.hpp"
#include "engine/inspect/name_watch.hpp"
#include "engine/inspect/shape_watch.hpp"

namespace weir::engine {

/// The warnings that take both rules and data: the likely causes of an empty or short result. Those that a rule's text
/// alone gives rise to are Lint's.
class Diagnostics {
 public:
  explicit Diagnostics(Runtime& runtime) : runtime_(runtime), names_(runtime), events_(runtime), alarms_(runtime) {}

  /// For standing rules, or for queries that are only checked.
  void watch(const ast::Rule& rule, const RuleFile& file);
  /// For the file of such rules.
  void watch(const RuleFile& file) { shapes_.watch(file); }
  void forget(const std::string& file);
  void noteUnit(std::span<const Quad> quads, bool isBackground) {
    hasUnits_ = true;
    names_.noteUnit(quads);
    geometries_.noteUnit(quads);
    events_.noteGraphs(quads);
    if (isBackground) return;
    events_.noteUnit(quads);
    alarms_.noteUnit();
  }
  /// Each warning is given once. Before the end of the input, what may simply be yet to come gets none.
  std::vector<std::string> review(bool isAtEnd);
  /// For a query that has just been run on the store.
  std::vector<std::string> reviewQuery(const RuleFile& file, std::uint64_t solutions);

  bool seesAllEvents = true;  ///< unlike a worker, which has one partition

 private:
  Runtime& runtime_;
  NameWatch names_;
  EventWatch events_;
  AlarmWatch alarms_;
  GeometryWatch geometries_{runtime_};
  ShapeWatch shapes_{runtime_};
  bool hasUnits_ = false;
};

}  // namespace weir::engine
