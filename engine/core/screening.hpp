#pragma once

#include <map>
#include <set>

#include "engine/runtime/runtime.hpp"

namespace weir::engine {

/// A unit that --on-violation=reject refuses. The engine is as it was.
class Rejection : public parser::SyntaxError {
 public:
  using SyntaxError::SyntaxError;
};

/// Tries units on the maintained rules alone. Ordinary rules, the clock and the outputs notice nothing, because the
/// assertions are put back before the round ends.
class Screening {
 public:
  /// Between steps.
  Screening(Runtime& runtime, const Prefixes& prefixes);

  /// Tries a unit at its time, after the earlier and the held ones, and without what will have expired by its time or
  /// what it replaces. Throws Rejection, after finish(), if it brings a result of severity sh:Violation. Only a patch
  /// has `deletes`.
  void admit(std::span<const Quad> quads, const std::vector<Quad>* deletes, const UnitPolicy& policy,
             const parser::Place& place);
  /// Puts the store back. Throws Error if a maintained rule has not settled; the engine cannot go on then.
  void finish();

 private:
  /// Whether a row is asserted for the trial: by the store, or by units that have been tried.
  struct Assertion {
    bool wasAsserted;
    bool isAsserted;
    std::size_t units = 0;
  };
  using Rows = std::vector<RowId>;

  Assertion& assertionOf(RowId row);
  void dropStored(const Rows& rows);
  void dropUnit(std::size_t unit);
  void addHeldUnits(std::span<const Quad> next);
  /// Returns the unit's number. It is a patch if it has `deletes`.
  std::size_t add(std::span<const Quad> quads, const std::vector<Quad>* deletes, bool replaces);
  void keepUntilExpiry(std::size_t unit, std::span<const Quad> quads, std::optional<Nanoseconds> time);
  void showClock(const Stamps::Stamp& stamp);
  void expireBy(Nanoseconds time);
  /// Returns the results that have become violations.
  std::vector<Id> settle();
  std::string describe(const std::vector<Id>& results) const;

  Runtime& runtime_;
  Database& database_ = runtime_.database;
  Store& store_ = database_.store;
  TermWriter writer_{database_.terms};
  Id severity_;
  Id violation_;
  std::map<RowId, Assertion> assertions_;
  FlatBuffer<RowId> changed_;
  std::vector<Rows> units_;  ///< empty once they have gone
  std::multimap<Nanoseconds, std::size_t> deadlines_;
  std::map<LatestUnits::Key, std::size_t> latest_;
  std::set<const Quad*> held_;  ///< the first quads of the held units that have been added
  std::optional<Quad> clock_ = runtime_.timeline.clockQuad();
  std::optional<Nanoseconds> time_;
  std::size_t scanned_ = 0;        ///< of the touched rows
  std::map<RowId, bool> watched_;  ///< whether each severity among those has held
};

}  // namespace weir::engine
