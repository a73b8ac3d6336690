#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/io/tables/cell.hpp"
#include "engine/rdf/zones.hpp"

namespace weir::engine::tables {

/// Gives the local times of one column their offsets from UTC.
///
/// When clocks go back, an hour is repeated, and only the order of the rows tells the two passes apart:
///
///     01:40   02:10   02:40   02:10   02:40   03:10
///     +02:00  +02:00  +02:00  +01:00  +01:00  +01:00
///
/// So the second pass begins where the first would break the column's order, which may also be newest first.
class LocalTimes {
 public:
  enum class Outcome {
    Placed,
    Skipped,    ///< clocks went forward past this time, so it has the offset from before the change
    OtherZone,  ///< the abbreviation is not the zone's at this time, and the text is unchanged
  };

  /// Appends the offset to a valid xsd:dateTime that has none. `abbreviation`, such as CEST, may be empty.
  Outcome addOffset(std::string& dateTime, const cctz::time_zone& zone, std::string_view abbreviation);

 private:
  using Instant = cctz::time_point<cctz::seconds>;

  Instant chooseBetween(Instant earlier, Instant later) const;
  void follow(Instant instant);

  std::optional<Instant> last_;
  cctz::seconds lastStep_{0};      ///< between the last two times that differ
  int trend_ = 0;                  ///< negative while the column runs newest first
  std::uint64_t run_ = 0;          ///< rows in succession that have the last time
  std::uint64_t previousRun_ = 0;  ///< the same for the time before
};

/// Gives a local time the offset of the zone that it names, or else of `usual`, and lifts the cell's doubt if that
/// succeeds. Returns a remark if the zone's clocks skipped the time.
std::optional<std::string> settleZone(Cell& cell, const std::optional<cctz::time_zone>& usual, LocalTimes& times);

}  // namespace weir::engine::tables
