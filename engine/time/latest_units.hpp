#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <list>
#include <map>
#include <span>

#include "engine/rdf/archive.hpp"
#include "engine/time/timed_store.hpp"

namespace weir::engine {

/// --latest-by: the last unit with each value of some properties, and its claims on the store's rows.
///
/// A row stays asserted while it has a claim or a deadline. An assertion with no end and a retraction both void all
/// claims on the row, by clearing flag::kClaimed; a claim from before that is known by its generation.
class LatestUnits {
 public:
  /// A property and its value.
  using Key = std::pair<Id, Id>;
  using Keys = boost::container::small_vector<Key, 1>;

  explicit LatestUnits(TimedStore& database) : database_(database) {}

  void setProperties(std::vector<Id> properties) { properties_ = std::move(properties); }
  const std::vector<Id>& properties() const { return properties_; }
  bool hasHad(Id property) const { return std::ranges::find(seen_, property) != seen_.end(); }
  Keys keysOf(std::span<const Quad> quads) const;
  /// For hasHad().
  void note(const Keys& keys);
  /// Whether a unit of a later time has one of these keys.
  bool hasNewer(const Keys& keys, const std::optional<Nanoseconds>& time) const;
  /// Asserts a unit's quads, and takes back those of the units that had its keys.
  void replace(Keys keys, std::span<const Quad> quads, const std::optional<Nanoseconds>& time,
               const std::optional<Nanoseconds>& deadline);

  /// The rows that only the unit of this key keeps asserted.
  std::vector<RowId> rowsOf(const Key& key) const;
  /// The same for the units whose deadlines are after `from` and up to `to`.
  std::vector<RowId> rowsDue(std::optional<Nanoseconds> from, Nanoseconds to) const;

  std::optional<Nanoseconds> nextDeadline() const {
    return deadlines_.empty() ? std::nullopt : std::optional(deadlines_.begin()->first);
  }
  void expire(Nanoseconds now);
  /// When the clock goes back: no unit is newer than this.
  void rewind(Nanoseconds time);
  void mark(Marks& marks) const;
  /// To be read after the store's quads.
  void transfer(Archive& archive);

 private:
  struct Claim {
    RowId row;
    std::uint32_t generation;
  };
  struct Claims {
    std::uint32_t count;
    std::uint32_t generation;
  };
  struct Unit;
  using Units = std::list<Unit>;
  using Deadlines = std::multimap<Nanoseconds, Units::iterator>;
  struct Unit {
    Keys keys;
    std::vector<Claim> claims;
    std::optional<Nanoseconds> time;
    std::optional<Deadlines::iterator> deadline;
  };

  Claim claim(RowId row);
  bool isInForce(Claim claim) const;
  void hold(Unit unit, const std::optional<Nanoseconds>& deadline);
  void release(Units::iterator unit);
  void addLastClaims(const Unit& unit, std::vector<RowId>& out) const;

  TimedStore& database_;
  std::vector<Id> properties_;
  std::vector<Id> seen_;  ///< the properties that some unit has had
  Units units_;
  boost::unordered_flat_map<Key, Units::iterator> byKey_;
  Deadlines deadlines_;
  PagedArray<Claims, Density::Sparse> claims_;  ///< by row
};

}  // namespace weir::engine
