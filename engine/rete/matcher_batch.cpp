// A join's share of a large round.

#include "engine/rete/matcher.hpp"

namespace weir::engine {

/// Returns false if the row had to be postponed.
inline bool Matcher::fillFrom(Trigger& trigger, RowId row, Count count, Rank rank) {
  JoinBatch& batch = *batch_;
  const std::size_t solutions = batch.solutions.size();
  const std::size_t cells = batch.cells.size();
  const std::uint64_t counted = emitted;
  start(*trigger.entry, store_[row].quad, count, rank);
  if (!std::exchange(hasStopped_, false)) return true;
  batch.solutions.truncate(solutions);
  batch.cells.truncate(cells);
  emitted = counted;
  batch.postponed.push_back({&trigger, row, count});
  return false;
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
  batch_ = &batch;
  SolutionMemo& memo = batch.worker->memo;
  for (const Bundle& bundle : batch.bundles) {
    const Route route = bundle.route;
    Trigger& trigger = *route.trigger;
    // The rows of a round seldom have the same subject as well as all else that is read.
    const bool remembers = (trigger.entry->read & bitOf(kSubject)) == 0 && bundle.arrivals.size() > kFewToRemember;
    if (remembers) memo.startBundle(trigger.entry->read);
    for (const auto [row, channels] : bundle.arrivals) {
      const Row& changed = store_[row];
      const Count count = route.changeOf(changed, channels);
      if (count == 0 || (count < 0 && !wantsRemovals)) continue;
      if (!remembers || batch.solutions.size() > kMostKept) {
        fillFrom(trigger, row, count, changed.rank);
      } else if (SolutionMemo::Entry& entry = memo.entryFor(changed.quad); !memo.has(entry, changed.quad, count)) {
        fillAndRemember(trigger, row, count, entry);
      } else if (entry.solutions > 0) {
        repeat(entry, changed);
      }
    }
  }
  batch.bundles.clear();
  batch.size = 0;
  batch_ = nullptr;
}

void Matcher::deliver(JoinBatch& batch) {
  for (const auto& [predicateTable, mask, rows] : batch.charges) store_.charge(*predicateTable, mask, rows);
  *batch.cells.extend(1) = id::kUnbound;
  const Id* cells = batch.cells.data();
  for (const auto& [outlet, count, rank] : batch.solutions) {
    outlet->consumer->accept(outlet->port, std::exchange(cells, cells + outlet->output.size()), count, rank);
  }
  for (const auto& [trigger, row, count] : batch.postponed) fromQuad(*trigger->entry, row, count);
  batch.charges.clear();
  batch.solutions.clear();
  batch.cells.clear();
  batch.postponed.clear();
}

}  // namespace weir::engine
