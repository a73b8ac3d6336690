// How a join makes and uses a Sieve.

#include "engine/rete/matcher.hpp"

namespace weir::engine {
namespace {

bool hasOwnTerm(const Probe& probe, const Sieve& sieve) {
  return std::ranges::any_of(probe.slots, [&](Slot slot) { return sieve.isOwn(slot); });
}

bool hasTestOfOwnTerm(const Probe& probe, const Sieve& sieve) {
  return std::ranges::any_of(probe.tests, [&](const Test* test) {
    return std::ranges::any_of(test->inputs, [&](Slot slot) { return sieve.isOwn(slot); });
  });
}

}  // namespace

/// Whether all that the probe could find is in the default graph, whatever the row's own terms are.
bool Matcher::staysInDefaultGraph(const Probe& probe) const {
  if (!probe.isPlain || probe.space != Space::Default || batch_->worker->sieve.isOwn(probe.slots[kPredicate]))
    return false;
  return !probe.isOverlay || !store_.mayHave(Space::Named, probe.mask, quadOf(probe));
}

/// From a probe whose row has been bound.
bool Matcher::addQuestionsAfter(Probe& probe, Rank rank) {
  if (probe.next == nullptr) complete(probe);
  if (probe.isLast || hasTestOfOwnTerm(probe, batch_->worker->sieve)) return false;
  const bool goesOn = passesAllOutOfLine(probe);
  return !hasStopped_ && (!goesOn || addQuestions(*probe.next, rank));
}

/// Returns false if some way ends in no question, or if there are too many.
bool Matcher::addQuestions(JoinState& state, Rank rank) {
  Sieve& sieve = batch_->worker->sieve;
  Probe* best = nullptr;
  Candidates fewest;
  for (Probe* probe : state.probes) {
    if (!probe->isConnected || !staysInDefaultGraph(*probe)) continue;
    const Quad quad = quadOf(*probe);
    if (!hasOwnTerm(*probe, sieve)) {
      const Candidates found = store_.candidates(Space::Default, probe->mask, quad);
      if (best != nullptr && found.count >= fewest.count) continue;
      best = probe;
      fewest = found;
    } else if (probe->mask == kTriple) {
      sieve.questions.push_back({quad, sieve.placeOf(probe->slots[kSubject]), sieve.placeOf(probe->slots[kObject])});
      sieve.ways.add({&state, probe, 1, {}, pivot_, member_, rank, true}, slots_.data(), variables());
      return true;
    }
  }
  if (best == nullptr || fewest.count > sieve.room) return false;
  sieve.room -= fewest.count;
  examined += fewest.count;
  const QuadKey key(quadOf(*best), best->mask);
  bool isWhole = true;
  store_.forEach(fewest, [&](RowId id) {
    const Row& row = store_[id];
    if (!isWhole || !row.has(neededOf(*best)) || !key.matches(row.quad)) return;
    bind(best->slots, row.quad);
    isWhole = addQuestionsAfter(*best, std::max(rank, row.rank));
  });
  return isWhole;
}

/// For up to `rows` additions like this one, which matches the entry's pattern. Returns false if the join is of another
/// kind, or is better begun from the rows' own terms.
bool Matcher::makeSieve(Probe& entry, const Quad& quad, std::size_t rows) {
  // A row that is read in the usual way costs about as much as this many questions.
  constexpr std::size_t kQuestionsForARow = 8;
  constexpr std::size_t kMostQuestions = 256;
  if (!entry.isPlain || entry.isLast || quad[kGraph] != id::kDefaultGraph) return false;
  Sieve& sieve = batch_->worker->sieve;
  const bool ownsObject = quad[kPredicate] != id::kType;
  sieve.own = {entry.slots[kSubject], entry.slots[ownsObject ? kObject : kSubject]};
  if (joinOrder_.isConstant(sieve.own[0]) || joinOrder_.isConstant(sieve.own[1])) return false;
  sieve.common = QuadKey(quad, (ownsObject ? kWithoutObject : kWholeQuad) & ~bitOf(kSubject));
  sieve.questions.clear();
  sieve.ways.truncate(0, 0);

  slots_[world_] = id::kDefaultGraph;
  bind(entry.slots, quad);
  pivot_ = entry.position;
  readsBefore_ = false;
  if (entry.next == nullptr) complete(entry);
  sieve.room = kMostQuestions;
  boost::container::small_vector<JoinBatch::Charge, 2> scans;
  for (Probe* probe : entry.next->probes) {
    if (!hasOwnTerm(*probe, sieve) || !staysInDefaultGraph(*probe)) continue;
    const Candidates found = store_.candidates(Space::Default, probe->mask, quadOf(*probe));
    sieve.room = std::min(sieve.room, kQuestionsForARow * (found.count + 2));
    if (found.isScan()) scans.push_back({found.predicateTable, probe->mask});
  }
  const bool isMade = !hasStopped_ && addQuestionsAfter(entry, 0);
  hasStopped_ = false;
  // With an index, the rows' own terms might be the better start, so many questions count towards building it.
  const std::size_t cost = sieve.questions.size() / kQuestionsForARow;
  for (JoinBatch::Charge& scan : scans) {
    scan.rows = static_cast<std::uint32_t>(rows * cost);
    if (isMade && cost > 2) batch_->charges.push_back(scan);
  }
  return isMade;
}

void Matcher::sift(RowId row) {
  constexpr std::size_t kAskedTogether = 96;
  Sieve& sieve = batch_->worker->sieve;
  const Quad own = store_[row].quad;
  const auto count = static_cast<std::uint32_t>(sieve.questions.size());
  Sieve::Lookup* lookup = sieve.lookups.extend(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto& [quad, subject, object] = sieve.questions[i];
    const Quad asked{subject == kGraph ? quad[kSubject] : own[subject], quad[kPredicate],
                     object == kGraph ? quad[kObject] : own[object], id::kDefaultGraph};
    lookup[i] = {row, i, store_.prefetch(Space::Default, asked)};
  }
  if (sieve.lookups.size() >= kAskedTogether) suspendWhatPasses();
}

void Matcher::suspendWhatPasses() {
  Sieve& sieve = batch_->worker->sieve;
  Suspensions& suspended = batch_->worker->suspended;
  for (const auto [row, question, hash] : sieve.lookups) {
    if (!store_.mayHave(hash)) continue;
    const Row& changed = store_[row];
    Suspensions::Entry entry = sieve.ways.entries[question];
    entry.lookup = {nullptr, hash};
    entry.rank = std::max(entry.rank, changed.rank);
    Id* slots = suspended.add(entry, sieve.ways.slotsOf(question, variables()), variables());
    for (const Slot slot : sieve.own) slots[slot] = changed.quad[sieve.placeOf(slot)];
  }
  sieve.lookups.clear();
}

}  // namespace weir::engine
