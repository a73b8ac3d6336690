// A join's share of a large round.

#include "engine/rete/matcher.hpp"

namespace weir::engine {

/// Returns false if the work has to be postponed, and then leaves nothing of it.
template <class Work>
[[gnu::always_inline]] inline bool Matcher::attempt(const Work& work) {
  JoinBatch& batch = *batch_;
  const std::size_t solutions = batch.solutions.size();
  const std::size_t cells = batch.cells.size();
  const std::size_t suspended = batch.worker->suspended.entries.size();
  const std::uint64_t counted = emitted;
  work();
  if (!std::exchange(hasStopped_, false)) return true;
  batch.solutions.truncate(solutions);
  batch.cells.truncate(cells);
  batch.worker->suspended.truncate(suspended, variables());
  emitted = counted;
  return false;
}

/// Returns false if the row had to be postponed.
inline bool Matcher::fillFrom(Trigger& trigger, RowId row, Count count, Rank rank) {
  if (attempt([&] { start(*trigger.entry, store_[row].quad, count, rank); })) return true;
  batch_->postponed.push_back({&trigger, row, count});
  return false;
}

/// A lookup among many quads would wait for memory. This only asks for that memory, so that the waits of many lookups
/// overlap. Returns false if the lookup is to be made at once.
[[gnu::noinline]] bool Matcher::suspend(JoinState& state, const Quad& quad, Count count, Rank rank) {
  constexpr std::size_t kMostSuspended = 512;
  Probe& probe = *state.probes.front();
  Suspensions& suspended = batch_->worker->suspended;
  if (probe.space != Space::Default || suspended.entries.size() >= kMostSuspended) return false;
  const std::optional<Store::Lookup> lookup = store_.prefetchAmongMany(probe.mask, quad);
  if (!lookup) return false;
  suspended.add({&state, &probe, count, *lookup, pivot_, member_, rank, true}, slots_.data(), variables());
  return true;
}

void Matcher::resume(const Suspensions& all, std::size_t number) {
  const Suspensions::Entry& entry = all.entries[number];
  Probe& probe = *entry.probe;
  copyCells(all.slotsOf(number, variables()), variables(), slots_.data());
  pivot_ = entry.pivot;
  member_ = entry.member;
  readsBefore_ = entry.count < 0;
  // A chain may be long, and then another probe may have fewer rows. After the batch, the store may have other indexes.
  if (entry.lookup.chains != nullptr || batch_ == nullptr) return choose(*entry.state, entry.count, entry.rank);
  const Candidates found = store_.candidates(Space::Default, probe.mask, quadOf(probe));
  if (found.count > 0) readStore(probe, found, {}, entry.count, entry.rank);
}

/// That may suspend others.
void Matcher::resumeAll() {
  JoinBatch& batch = *batch_;
  Suspensions& resumed = batch.worker->resumed;
  std::swap(resumed, batch.worker->suspended);
  for (Suspensions::Entry& entry : resumed.entries) entry.mayMatch = store_.prefetchRow(entry.lookup);
  maySuspend_ = !batch.isFull();
  for (std::size_t i = 0; i < resumed.entries.size(); ++i) {
    if (!resumed.entries[i].mayMatch || attempt([&] { resume(resumed, i); })) continue;
    batch.postponedParts.add(resumed.entries[i], resumed.slotsOf(i, variables()), variables());
  }
  resumed.truncate(0, 0);
}

void Matcher::fillAndRemember(Trigger& trigger, RowId row, Count count, SolutionMemo::Entry& entry) {
  JoinBatch& batch = *batch_;
  SolutionMemo& memo = batch.worker->memo;
  const auto sizeOf = [](const auto& items) { return static_cast<std::uint32_t>(items.size()); };
  const std::uint32_t firstSolution = sizeOf(batch.solutions);
  const std::uint32_t firstCell = sizeOf(batch.cells);
  const std::uint64_t counted = emitted;
  if (!fillFrom(trigger, row, count, 0)) return;

  const Row& changed = store_[row];
  const Probe& probe = *trigger.entry;
  entry = {changed.quad,
           count,
           memo.bundle(),
           firstSolution,
           sizeOf(batch.solutions) - firstSolution,
           firstCell,
           sizeOf(batch.cells) - firstCell,
           sizeOf(memo.copies),
           0,
           sizeOf(memo.ranks),
           emitted - counted};
  std::uint32_t cell = 0;
  for (JoinBatch::Solution& solution : std::span(batch.solutions).subspan(firstSolution)) {
    memo.ranks.push_back(std::exchange(solution.rank, std::max(solution.rank, changed.rank)));
    for (const Operand operand : solution.outlet->output) {
      for (const Position position : {kSubject, kPredicate, kObject}) {
        if ((probe.read & bitOf(position)) == 0 && operand == Operand::variable(probe.slots[position]))
          memo.copies.push_back({cell, position});
      }
      ++cell;
    }
  }
  entry.endCopy = sizeOf(memo.copies);
}

[[gnu::always_inline]] inline void Matcher::repeat(const SolutionMemo::Entry& entry, const Row& changed) {
  JoinBatch& batch = *batch_;
  const SolutionMemo& memo = batch.worker->memo;
  Id* cells = batch.cells.extend(entry.cells);
  std::copy_n(batch.cells.data() + entry.firstCell, entry.cells, cells);
  for (const auto [cell, position] : std::span(memo.copies.data() + entry.firstCopy, entry.endCopy - entry.firstCopy))
    cells[cell] = changed.quad[position];
  JoinBatch::Solution* solutions = batch.solutions.extend(entry.solutions);
  const JoinBatch::Solution* earlier = batch.solutions.data() + entry.firstSolution;
  const Rank* ranks = memo.ranks.data() + entry.firstRank;
  for (std::size_t i = 0, count = entry.solutions; i < count; ++i)
    solutions[i] = {earlier[i].outlet, earlier[i].count, std::max(ranks[i], changed.rank)};
  emitted += entry.emitted;
}

void Matcher::fill(JoinBatch& batch, bool wantsRemovals) {
  constexpr std::size_t kFewToRemember = 2;
  constexpr std::size_t kResumedTogether = 48;
  batch_ = &batch;
  const Dictionary& terms = store_.terms();
  const Suspensions& suspended = batch.worker->suspended;
  const Sieve& sieve = batch.worker->sieve;
  SolutionMemo& memo = batch.worker->memo;
  for (const Bundle& bundle : batch.bundles) {
    const Route route = bundle.route;
    Trigger& trigger = *route.trigger;
    // The rows of a round seldom have the same subject as well as all else that is read.
    const bool remembers = (trigger.entry->read & bitOf(kSubject)) == 0 && bundle.arrivals.size() > kFewToRemember;
    if (remembers) memo.startBundle(trigger.entry->read);
    std::optional<bool> hasSieve;
    const auto sifts = [&](const Quad& quad) {
      if (!hasSieve)
        hasSieve = bundle.arrivals.size() > kFewToRemember && makeSieve(*trigger.entry, quad, bundle.arrivals.size());
      return *hasSieve && sieve.common.matches(quad);
    };
    for (const auto [row, channels] : bundle.arrivals) {
      const Row& changed = store_[row];
      if (trigger.lacksLiteral(changed.quad, terms)) continue;
      const Count count = route.changeOf(changed, channels);
      if (count == 0 || (count < 0 && !wantsRemovals)) continue;
      const bool isFull = batch.isFull();
      // The memo needs all solutions of a row side by side.
      maySuspend_ = !remembers && !isFull;
      if (!remembers || isFull) {
        if (count > 0 && !isFull && sifts(changed.quad)) {
          sift(row);
        } else {
          fillFrom(trigger, row, count, changed.rank);
        }
        if (suspended.entries.size() >= kResumedTogether) resumeAll();
      } else if (SolutionMemo::Entry& entry = memo.entryFor(changed.quad); !memo.has(entry, changed.quad, count)) {
        fillAndRemember(trigger, row, count, entry);
      } else if (entry.solutions > 0) {
        repeat(entry, changed);
      }
    }
    if (hasSieve == true) suspendWhatPasses();
  }
  while (!suspended.entries.empty()) resumeAll();
  maySuspend_ = false;
  batch.bundles.clear();
  batch.size = 0;
  batch_ = nullptr;
}

void Matcher::deliver(JoinBatch& batch) {
  for (const auto& [predicateTable, mask, rows] : batch.charges) store_.charge(*predicateTable, mask, rows);
  batch.cells.push_back(id::kUnbound);
  const Id* cells = batch.cells.data();
  for (const auto& [outlet, count, rank] : batch.solutions) {
    outlet->consumer->accept(outlet->port, std::exchange(cells, cells + outlet->output.size()), count, rank);
  }
  for (const auto& [trigger, row, count] : batch.postponed) fromQuad(*trigger->entry, row, count);
  for (std::size_t i = 0; i < batch.postponedParts.entries.size(); ++i) resume(batch.postponedParts, i);
  batch.charges.clear();
  batch.scanned = 0;
  batch.solutions.clear();
  batch.cells.clear();
  batch.postponed.clear();
  batch.postponedParts.truncate(0, 0);
}

}  // namespace weir::engine
