#include "engine/core/screening.hpp"

#include <fmt/format.h>

#include "engine/shapes/shapes_graph.hpp"

namespace weir::engine {

Screening::Screening(Runtime& runtime, const Prefixes& prefixes)
    : runtime_(runtime),
      severity_(runtime.terms().iri("http://www.w3.org/ns/shacl#resultSeverity")),
      violation_(runtime.terms().iri("http://www.w3.org/ns/shacl#Violation")) {
  writer_.usePrefixes(&prefixes);
  if (!database_.touched().rows.empty()) database_.endRound();
}

Screening::Assertion& Screening::assertionOf(RowId row) {
  const bool isAsserted = store_[row].has(flag::kAsserted);
  changed_.push_back(row);
  return assertions_.try_emplace(row, Assertion{isAsserted, isAsserted}).first->second;
}

void Screening::dropStored(const Rows& rows) {
  for (const RowId row : rows) assertionOf(row).isAsserted = false;
}

void Screening::dropUnit(std::size_t unit) {
  for (const RowId row : std::exchange(units_[unit], {})) --assertionOf(row).units;
}

void Screening::expireBy(Nanoseconds time) {
  for (; !deadlines_.empty() && deadlines_.begin()->first <= time; deadlines_.erase(deadlines_.begin()))
    dropUnit(deadlines_.begin()->second);
  if (time <= time_) return;
  database_.expiry.forEachDue(time_, time, [this](RowId row) { assertionOf(row).isAsserted = false; });
  dropStored(runtime_.timeline.latest.rowsDue(time_, time));
  time_ = time;
}

void Screening::showClock(const Stamps::Stamp& stamp) {
  Timeline& timeline = runtime_.timeline;
  if (!timeline.isClockShown() || !stamp.time || stamp.time <= std::max(time_, timeline.clock())) return;
  if (clock_) assertionOf(store_.obtain(*clock_)).isAsserted = false;
  clock_ = Timeline::clockQuadOf(timeline.clockTermFor(*stamp.time, stamp.term, false));
  assertionOf(store_.obtain(*clock_)).isAsserted = true;
}

/// Named graphs are validated apart, so a held unit in another one than the next unit's need not be tried.
void Screening::addHeldUnits(std::span<const Quad> next) {
  std::set<Id> graphs;
  for (const Quad& quad : next) graphs.insert(quad[kGraph]);
  const bool needsAll = graphs.empty() || graphs.contains(id::kDefaultGraph);
  const auto isSeen = [&](const Quad& quad) {
    return quad[kGraph] == id::kDefaultGraph || graphs.contains(quad[kGraph]);
  };
  runtime_.forEachHeldUnit([&](std::span<const Quad> quads, const UnitPolicy& policy, std::optional<Nanoseconds> time) {
    const bool stays = policy.policy.has(Policy::Operation::Add) && !policy.policy.has(Policy::Operation::Remove);
    if (stays && (needsAll || std::ranges::any_of(quads, isSeen)) && held_.insert(quads.data()).second)
      keepUntilExpiry(add(quads, nullptr, true), quads, time);
  });
}

void Screening::keepUntilExpiry(std::size_t unit, std::span<const Quad> quads, std::optional<Nanoseconds> time) {
  if (const auto deadline = time ? runtime_.timeline.stamps.expiryOf(quads, *time) : std::nullopt)
    deadlines_.emplace(*deadline, unit);
}

std::vector<Id> Screening::settle() {
  TouchedRows& touched = database_.touched();
  std::ranges::sort(changed_);
  changed_.truncate(std::unique(changed_.begin(), changed_.end()) - changed_.begin());
  for (const RowId row : changed_) {
    const Assertion& assertion = assertions_.at(row);
    touched.touch(row).set(flag::kAsserted, assertion.isAsserted || assertion.units > 0);
  }
  database_.guard.reset(store_.size());
  database_.isInRound = true;
  database_.maintainer().settle(changed_);
  database_.isInRound = false;
  changed_.clear();
  for (; scanned_ < touched.rows.size(); ++scanned_) {
    const Row& row = store_[touched.rows[scanned_]];
    if (row.quad[kGraph] == id::kViolations && row.quad[kPredicate] == severity_ && row.quad[kObject] == violation_)
      watched_.emplace(touched.rows[scanned_], row.has(flag::before(View::Ordinary)));
  }
  std::vector<Id> results;
  for (auto& [row, hasHeld] : watched_) {
    const bool holds = store_[row].has(kVisible);
    if (holds && !hasHeld) results.push_back(store_[row].quad[kSubject]);
    hasHeld = holds;
  }
  return results;
}

std::string Screening::describe(const std::vector<Id>& results) const {
  constexpr std::size_t kMostShown = 5;
  std::vector<std::string> lines;
  for (const Id result : results) {
    const auto valueOf = [&](std::string_view space, std::string_view property) {
      std::set<std::string> values;
      const Quad pattern{result, database_.terms.iri(std::string(space).append(property)), 0, id::kViolations};
      store_.match(Space::System, kWholeQuad & ~bitOf(kObject), pattern, [&](RowId row) {
        const Id value = store_[row].quad[kObject];
        const bool isProse = space != shapes::kSh || property == "resultMessage";
        if (store_[row].has(kVisible))
          values.insert(isProse ? std::string(database_.terms[value].text()) : parser::excerpt(writer_.text(value)));
      });
      return values.empty() ? "" : *values.begin();
    };
    std::string& line = lines.emplace_back(valueOf(shapes::kSh, "focusNode"));
    const std::string steps = valueOf(parser::iri::kWeir, "path");
    const std::string path = steps.empty() ? valueOf(shapes::kSh, "resultPath") : steps;
    const std::string value = path.empty() ? "" : valueOf(shapes::kSh, "value");
    for (const std::string& part : {path, value}) line += part.empty() ? "" : " " + part;
    line += ": expected " + valueOf(parser::iri::kWeir, "expected");
    if (const std::string message = valueOf(shapes::kSh, "resultMessage"); !message.empty())
      line += " (" + message + ")";
  }
  std::ranges::sort(lines);
  if (lines.size() > kMostShown) {
    lines.resize(kMostShown);
    lines.push_back(fmt::format("and {} more", results.size() - kMostShown));
  }
  return fmt::format("{}", fmt::join(lines, "\n    "));
}

std::size_t Screening::add(std::span<const Quad> quads, const std::vector<Quad>* deletes, bool replaces) {
  const LatestUnits& latest = runtime_.timeline.latest;
  const std::size_t unit = units_.size();
  for (const LatestUnits::Key& key : replaces ? latest.keysOf(quads) : LatestUnits::Keys()) {
    const auto [entry, isNew] = latest_.try_emplace(key, unit);
    isNew ? dropStored(latest.rowsOf(key)) : dropUnit(std::exchange(entry->second, unit));
  }
  for (const Quad& quad : deletes != nullptr ? std::span(*deletes) : std::span<const Quad>()) {
    if (const RowId row = store_.find(quad); row != 0) assertionOf(row).isAsserted = false;
  }
  Rows& rows = units_.emplace_back();
  for (const Quad& quad : quads) {
    const RowId row = store_.obtain(quad);
    if (deletes != nullptr) {
      assertionOf(row).isAsserted = true;
    } else {
      ++assertionOf(rows.emplace_back(row)).units;
    }
  }
  return unit;
}

void Screening::admit(std::span<const Quad> quads, const std::vector<Quad>* deletes, const UnitPolicy& policy,
                      const parser::Place& place) {
  const bool isPatch = deletes != nullptr;
  if (!isPatch && !policy.policy.has(Policy::Operation::Add)) return;
  const bool isEvent = !isPatch && !policy.isBackground;
  const Stamps::Stamp stamp =
      isEvent && runtime_.time.isUsed ? runtime_.timeline.stamps.stampOf(quads) : Stamps::Stamp{};
  addHeldUnits(quads);
  showClock(stamp);
  if (stamp.time) expireBy(*stamp.time);
  if (!changed_.empty()) settle();

  const bool stays = isPatch || !policy.policy.has(Policy::Operation::Remove);
  const std::size_t unit = add(quads, deletes, isEvent && stays);
  if (const std::vector<Id> results = settle(); !results.empty()) {
    const std::string causes = describe(results);
    finish();
    throw Rejection(
        place, fmt::format("{}: this unit violates the shapes (--on-violation=reject):\n    {}", place.text(), causes));
  }
  stays ? keepUntilExpiry(unit, quads, stamp.time) : dropUnit(unit);
}

void Screening::finish() {
  for (const auto& [row, assertion] : std::exchange(assertions_, {}))
    database_.touched().touch(row).set(flag::kAsserted, assertion.wasAsserted);
  database_.guard.reset(store_.size());
  database_.endRound();
  Maintainer& maintainer = database_.maintainer();
  if (!maintainer.network().hasFailed()) return;
  // A rule that has been suspended for a unit that never came would be missing from the log.
  const std::vector<Failure> failures = maintainer.network().takeFailures();
  const auto suspension = std::ranges::find(failures, Failure::Kind::Suspension, &Failure::kind);
  if (suspension == failures.end()) return;
  maintainer.wasCutOff = true;
  throw Error(suspension->message());
}

}  // namespace weir::engine
