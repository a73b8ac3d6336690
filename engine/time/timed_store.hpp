#pragma once

#include "engine/plan/time_terms.hpp"
#include "engine/store/touched_rows.hpp"
#include "engine/time/expiry.hpp"

namespace weir::engine {

/// The asserted quads with their deadlines: all that the clock, windows and patterns need of the database. Changes
/// gather until the round ends. A step is one round, or a few when it has events for patterns.
class TimedStore {
 public:
  virtual ~TimedStore() = default;

  /// Returns whether the quad was asserted already. With `keepsExpiry`, one that was still runs out as before.
  bool add(const Quad& quad, bool keepsExpiry = false) { return assertRow(store.obtain(quad), keepsExpiry); }
  bool assertRow(RowId id, bool keepsExpiry = false) {
    Row& row = touched_.touch(id);
    const bool wasAsserted = row.has(flag::kAsserted);
    row.set(flag::kAsserted, true);
    if (!keepsExpiry) row.set(flag::kExpiring | flag::kClaimed, false);
    return wasAsserted;
  }
  /// Of several deadlines for one quad the latest counts, and an assertion without one outlasts them all.
  bool addUntil(const Quad& quad, Nanoseconds deadline) { return assertUntil(store.obtain(quad), deadline); }
  bool assertUntil(RowId row, Nanoseconds deadline) {
    if (!store[row].isLasting() && expiry.deadlineOf(row) < deadline) expiry.set(row, deadline);
    return assertRow(row, true);
  }
  void remove(const Quad& quad) {
    if (const RowId row = store.find(quad); row != 0) retract(row);
  }
  void retract(RowId row) {
    if (store[row].has(flag::kAsserted))
      touched_.touch(row).set(flag::kAsserted | flag::kExpiring | flag::kClaimed, false);
  }
  void change(const Quad& quad, bool isAdded) { isAdded ? void(add(quad)) : remove(quad); }

  virtual bool hasMaintainedRules() const = 0;
  /// Adds to `out` what maintained rules would conclude in a named graph that had just these triples, as quads of
  /// `graph`. To be called between rounds; ordinary rules notice nothing.
  virtual void addConsequences(std::span<const Quad> triples, Id graph, std::vector<Quad>& out) = 0;
  /// Passes the gathered changes through the networks.
  virtual void endRound() = 0;
  /// Throws the Error of a rule that has failed in the step, which is complete all the same.
  virtual void endStep() = 0;

  Dictionary terms;
  Store store{terms};
  TimeTerms timeTerms{terms};
  Expiry expiry{store};

 protected:
  TouchedRows touched_{store};
};

}  // namespace weir::engine
