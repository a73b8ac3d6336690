#include "engine/time/latest_units.hpp"

#include <algorithm>

namespace weir::engine {

LatestUnits::Keys LatestUnits::keysOf(std::span<const Quad> quads) const {
  Keys keys;
  for (const Id property : properties_) {
    for (const Quad& quad : quads) {
      if (quad[kPredicate] == property) keys.emplace_back(property, quad[kObject]);
    }
  }
  if (keys.size() > 1) {
    std::sort(keys.begin(), keys.end());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  }
  return keys;
}

void LatestUnits::note(const Keys& keys) {
  for (const Key& key : keys) {
    if (!hasHad(key.first)) seen_.push_back(key.first);
  }
}

bool LatestUnits::hasNewer(const Keys& keys, const std::optional<Nanoseconds>& time) const {
  return time && std::ranges::any_of(keys, [&](const Key& key) {
           const auto found = byKey_.find(key);
           return found != byKey_.end() && found->second->time > time;
         });
}

LatestUnits::Claim LatestUnits::claim(RowId row) {
  claims_.cover(std::size_t{row} + 1);
  Claims& claims = claims_[row];
  if (!database_.store[row].has(flag::kClaimed)) claims = {0, claims.generation + 1};
  database_.store[row].set(flag::kClaimed, true);
  ++claims.count;
  return {row, claims.generation};
}

bool LatestUnits::isInForce(Claim claim) const {
  return database_.store[claim.row].has(flag::kClaimed) && claims_[claim.row].generation == claim.generation;
}

void LatestUnits::replace(Keys keys, std::span<const Quad> quads, const std::optional<Nanoseconds>& time,
                          const std::optional<Nanoseconds>& deadline) {
  Unit unit{std::move(keys), {}, time, {}};
  unit.claims.reserve(quads.size());
  for (const Quad& quad : quads) {
    const RowId row = database_.store.obtain(quad);
    const bool isLasting = database_.store[row].isLasting();
    database_.assertRow(row, true);
    if (!isLasting) unit.claims.push_back(claim(row));
  }
  hold(std::move(unit), deadline);
}

void LatestUnits::hold(Unit unit, const std::optional<Nanoseconds>& deadline) {
  const auto held = units_.insert(units_.end(), std::move(unit));
  if (deadline) held->deadline = deadlines_.emplace_hint(deadlines_.end(), *deadline, held);
  for (const Key& key : held->keys) {
    if (const auto older = byKey_.find(key); older != byKey_.end()) release(older->second);
    byKey_.emplace(key, held);
  }
}

void LatestUnits::release(Units::iterator unit) {
  for (const Claim claim : unit->claims) {
    if (!isInForce(claim) || --claims_[claim.row].count > 0) continue;
    Row& row = database_.store[claim.row];
    row.set(flag::kClaimed, false);
    if (!row.has(flag::kExpiring)) database_.retract(claim.row);
  }
  for (const Key& key : unit->keys) byKey_.erase(key);
  if (const std::optional<Deadlines::iterator>& entry = unit->deadline) deadlines_.erase(*entry);
  units_.erase(unit);
}

void LatestUnits::addLastClaims(const Unit& unit, std::vector<RowId>& out) const {
  // A unit may have a quad twice.
  std::map<RowId, std::uint32_t> own;
  for (const Claim claim : unit.claims) {
    if (isInForce(claim) && ++own[claim.row] == claims_[claim.row].count &&
        !database_.store[claim.row].has(flag::kExpiring))
      out.push_back(claim.row);
  }
}

std::vector<RowId> LatestUnits::rowsOf(const Key& key) const {
  std::vector<RowId> rows;
  if (const auto found = byKey_.find(key); found != byKey_.end()) addLastClaims(*found->second, rows);
  return rows;
}

std::vector<RowId> LatestUnits::rowsDue(std::optional<Nanoseconds> from, Nanoseconds to) const {
  std::vector<RowId> rows;
  auto at = from ? deadlines_.upper_bound(*from) : deadlines_.begin();
  for (; at != deadlines_.end() && at->first <= to; ++at) addLastClaims(*at->second, rows);
  return rows;
}

void LatestUnits::expire(Nanoseconds now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) release(deadlines_.begin()->second);
}

void LatestUnits::rewind(Nanoseconds time) {
  for (Unit& unit : units_) {
    if (unit.time > time) unit.time.reset();
  }
}

void LatestUnits::mark(Marks& marks) const {
  marks.addAll(properties_);
  marks.addAll(seen_);
  for (const auto& entry : byKey_) marks.add(entry.first.second);
}

void LatestUnits::transfer(Archive& archive) {
  auto next = units_.begin();
  for (std::size_t left = archive.pass(units_.size()); left > 0; --left) {
    Unit unit = archive.isReading() ? Unit{} : *next++;
    std::optional<Nanoseconds> deadline;
    if (unit.deadline) deadline = (*unit.deadline)->first;
    archive(unit.time, deadline);
    archive.list(unit.keys, [&](Key& key) {
      archive.term(key.first);
      archive.term(key.second);
      if (!hasHad(key.first)) seen_.push_back(key.first);
    });
    std::erase_if(unit.claims, [&](Claim own) { return !isInForce(own); });
    archive.list(unit.claims, [&](Claim& own) {
      Quad quad = archive.isReading() ? Quad{} : database_.store[own.row].quad;
      archive.terms(quad);
      if (!archive.isReading()) return;
      const RowId row = database_.store.find(quad);
      if (row == 0) failAsDamaged();
      own = claim(row);
    });
    if (archive.isReading()) hold(std::move(unit), deadline);
  }
}

}  // namespace weir::engine
