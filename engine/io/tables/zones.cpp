#include "engine/io/tables/zones.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace weir::engine::tables {
namespace {

cctz::civil_second civilTimeOf(std::string_view dateTime) {
  const auto field = [&](std::size_t offset, std::size_t length) {
    int value = 0;
    std::from_chars(dateTime.data() + offset, dateTime.data() + offset + length, value);
    return value;
  };
  return cctz::civil_second(field(0, 4), field(5, 2), field(8, 2), field(11, 2), field(14, 2), field(17, 2));
}

}  // namespace

LocalTimes::Instant LocalTimes::chooseBetween(Instant earlier, Instant later) const {
  // Rows of several sources are seldom in strict order.
  constexpr cctz::seconds kJitter{60};
  if (!last_) return earlier;
  const int direction = trend_ < 0 ? -1 : 1;
  const Instant first = direction > 0 ? earlier : later;
  const Instant second = direction > 0 ? later : earlier;
  const cctz::seconds shift = later - earlier;
  const bool startsAnotherSeries = direction * (*last_ - second) > shift;
  if (startsAnotherSeries) return first;
  const bool goesBack = direction * (*last_ - first) > kJitter;
  // An hourly log shows the second pass only by having this time more often than the time before.
  const bool isHourAgain = first == *last_ && lastStep_ == shift && run_ >= previousRun_;
  return goesBack || isHourAgain ? second : first;
}

void LocalTimes::follow(Instant instant) {
  constexpr int kFirmestTrend = 3;
  if (last_ && instant != *last_) {
    trend_ = std::clamp(trend_ + (instant > *last_ ? 1 : -1), -kFirmestTrend, kFirmestTrend);
    lastStep_ = std::chrono::abs(instant - *last_);
    previousRun_ = std::exchange(run_, 0);
  }
  ++run_;
  last_ = instant;
}

LocalTimes::Outcome LocalTimes::addOffset(std::string& dateTime, const cctz::time_zone& zone,
                                          std::string_view abbreviation) {
  using Lookup = cctz::time_zone::civil_lookup;
  const cctz::civil_second civil = civilTimeOf(dateTime);
  const Lookup found = zone.lookup(civil);
  Instant instant = found.pre;
  if (!abbreviation.empty()) {
    if (abbreviation != zone.lookup(instant).abbr) instant = found.post;
    if (abbreviation != zone.lookup(instant).abbr) return Outcome::OtherZone;
  } else if (found.kind == Lookup::REPEATED) {
    instant = chooseBetween(found.pre, found.post);
  }
  follow(instant);
  const std::int64_t offset = (civil - cctz::civil_second()) - instant.time_since_epoch().count();
  if (offset % 60 != 0 || std::abs(offset) > 14 * 3600) {
    // Local mean time, from before a zone was standardised, has offsets that xsd:dateTime cannot hold.
    constexpr std::size_t kFractionStart = 19;
    dateTime =
        cctz::format("%E4Y-%m-%dT%H:%M:%S", instant, cctz::utc_time_zone()) + dateTime.substr(kFractionStart) + 'Z';
  } else if (offset == 0) {
    dateTime += 'Z';
  } else {
    dateTime +=
        fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / 3600, std::abs(offset) / 60 % 60);
  }
  return found.kind == Lookup::SKIPPED ? Outcome::Skipped : Outcome::Placed;
}

std::optional<std::string> settleZone(Cell& cell, const std::optional<cctz::time_zone>& usual, LocalTimes& times) {
  const bool isAbbreviated = cell.doubt == Cell::Doubt::Zone;
  const std::optional<cctz::time_zone> zone = cell.zone.empty() || isAbbreviated ? usual : findZone(cell.zone);
  if (!zone) return {};
  const LocalTimes::Outcome outcome = times.addOffset(cell.text, *zone, isAbbreviated ? cell.zone : "");
  if (outcome == LocalTimes::Outcome::OtherZone) return {};
  cell.doubt = Cell::Doubt::None;
  if (outcome != LocalTimes::Outcome::Skipped) return {};
  return fmt::format("does not exist in {}, whose clocks went forward then, so it is read as {}", zone->name(),
                     cell.text);
}

}  // namespace weir::engine::tables
