#include "engine/runtime/database.hpp"

namespace weir::engine {

Database::Database(Host& host, Observer& output)
    : network(store, evaluator, host, Network::Purpose::Rules), observer(output) {}

Maintainer& Database::maintainer() {
  if (!maintainer_) {
    maintainer_ = std::make_unique<Maintainer>(store, evaluator, network.host(), touched_, guard);
    maintainer_->network().isTimed = network.isTimed;
    maintainer_->suspendsRunaways = network.isRepeatable;
  }
  return *maintainer_;
}

Arrivals& Database::arrivals() {
  if (!arrivals_) arrivals_ = std::make_unique<Arrivals>(store);
  return *arrivals_;
}

void Database::startTiming() {
  network.isTimed = true;
  if (maintainer_) maintainer_->network().isTimed = true;
}

void Database::wakeFor(const Readership& readers) {
  if (!maintainer_ || !maintainer_->wouldWake(readers)) return;
  isInRound = true;
  guard.reset(store.size());
  maintainer_->wake(readers);
  endRound();
}

void Database::addReaders(const Readership& readers) {
  wakeFor(readers);
  if (!network.isRepeatable) readers_.add(readers);
}

inline bool Database::isOrdinary(const Row& row) const {
  if (row.has(flag::kAsserted)) return true;
  if (!row.has(flag::after(View::Maintained) | flag::kPlain)) return false;
  if (isEnginesOwn(row.space())) return row.quad[kGraph] == id::kViolations;
  return terms[row.quad[kPredicate]].type == Type::Iri && terms[row.quad[kSubject]].isResource();
}

void Database::addConsequences(std::span<const Quad> triples, Id graph, std::vector<Quad>& out) {
  // No input and no rule can make a blank node with this label.
  const Id trial = terms.blank("trial");
  const auto show = [&](bool isShown) {
    for (const Quad& quad : triples) change({quad[kSubject], quad[kPredicate], quad[kObject], trial}, isShown);
  };
  isInRound = true;
  show(true);
  maintainer_->settle();
  for (const RowId id : touched_.rows) {
    const Row& row = store[id];
    if (row.quad[kGraph] != trial || row.has(flag::kAsserted) || !isOrdinary(row)) continue;
    out.emplace_back(row.quad)[kGraph] = graph;
  }
  show(false);
  endRound();
}

[[gnu::noinline]] void Database::announce(std::span<const RowId> changed) {
  for (const RowId id : changed) {
    if (arrivals_) arrivals_->note(id);
    const Row& row = store[id];
    if (isEnginesOwn(row.space())) continue;
    const bool isVisible = row.has(flag::after(View::Ordinary));
    if (derived != nullptr && isVisible && !row.has(flag::kAsserted)) derived->push_back(row.quad);
    if (agenda.tracer != nullptr) agenda.tracer->onChange(row.quad, isVisible);
    if (reportsSteps) changes_.push_back({row.quad, isVisible});
  }
}

void Database::endRound() {
  constexpr Flags kBefore = flag::before(View::Ordinary);
  constexpr Flags kAfter = flag::after(View::Ordinary);
  isInRound = true;
  if (maintainer_) maintainer_->settle();
  RowId* endOfChanged = touched_.rows.begin();
  for (RowId& id : touched_.rows) {
    Row& row = store[id];
    assert(row.has(kBefore) == row.has(kAfter));
    if (isOrdinary(row) == row.has(kBefore)) continue;
    row.flags ^= kAfter;
    if (&id != endOfChanged) std::swap(id, *endOfChanged);
    ++endOfChanged;
  }
  const std::span<const RowId> changed(touched_.rows.begin(), endOfChanged);
  if ((maintainer_ && derived != nullptr) || agenda.tracer != nullptr || arrivals_ || reportsSteps) announce(changed);
  network.propagate(changed);
  for (const RowId id : touched_.rows) {
    Row& row = store[id];
    if (row.has(flag::kAsserted) || row.isDerived()) {
      row.flags = static_cast<Flags>((row.flags & ~(flag::kTouched | kBefore)) | (row.has(kAfter) ? kBefore : 0));
    } else {
      store.erase(id);
    }
  }
  touched_.rows.clear();
  agenda.endRound();
  isInRound = false;
}

void Database::endStep() {
  ++steps;
  agenda.endStep();
  if (!changes_.empty()) observer.onStep(std::exchange(changes_, {}));
  // No failure may be left over for the next step.
  std::vector<Failure> failures;
  if (maintainer_ && maintainer_->network().hasFailed()) failures = maintainer_->network().takeFailures();
  if (network.hasFailed()) std::ranges::move(network.takeFailures(), std::back_inserter(failures));
  if (maintainer_ && maintainer_->hasFindings) maintainer_->report(observer);
  if (!failures.empty()) onFailures(std::move(failures));
}

void Database::mark(Marks& marks) {
  store.mark(marks);
  network.mark(marks);
  timeTerms.mark(marks);
  for (const Change& change : changes_) marks.addAll(change.quad);
  if (maintainer_) maintainer_->mark(marks);
}

void Database::sweep(Marks& marks) {
  store.sweep(marks);
  network.sweep(marks);
  if (maintainer_) maintainer_->network().sweep(marks);
  terms.sweep(marks);
  agenda.tidy();
}

void Database::transferQuads(Archive& archive) {
  if (archive.isReading()) {
    for (Quad quad{}; archive.pass(false);) {
      archive.terms(quad);
      const auto deadline = archive.pass(std::optional<Nanoseconds>());
      deadline ? addUntil(quad, *deadline) : add(quad);
    }
    return;
  }
  store.forEachRow([&](RowId row) {
    // In format 1, weir:violations was a graph like any other.
    const bool isOwn = isEnginesOwn(store[row].space()) && store[row].quad[kGraph] != id::kViolations;
    if (!store[row].has(flag::kAsserted) || isOwn) return;
    archive.pass(true);
    archive.terms(store[row].quad);
    archive.pass(expiry.deadlineOf(row));
  });
  archive.pass(false);
}

}  // namespace weir::engine
