#include "engine/rete/matcher.hpp"

#include "engine/rete/network.hpp"

namespace weir::engine {
namespace {

/// Fewer rows than this are scanned rather than indexed.
constexpr std::uint32_t kFewInTable = 4;
constexpr std::uint32_t kFewToSort = 16;
constexpr std::uint32_t kFailuresToDemote = 16;
constexpr std::uint32_t kMissesToRecall = 16384;
/// The result of an expression that has hit a limit. That must not pass for an unbound value, so its row goes no
/// further.
constexpr Id kOverLimit = ~Id{0};

[[gnu::noinline]] void demoteFirst(JoinState& state) {
  std::rotate(state.probes.begin(), state.probes.begin() + 1, state.probes.end());
}

/// A probe with one row is taken without a look at the others. If it keeps leading nowhere, another may find that out
/// sooner. A lookup that is suspended counts as a dead end too, as most of those are.
inline void noteDeadEnd(JoinState& state) {
  if (++state.failures % kFailuresToDemote == 0) demoteFirst(state);
}

[[gnu::noinline]] void noteFirstValue(Test& test) {
  test.awaitsValue = false;
  test.expr->outcomes->noteValue();
}

/// The first search of a range is a scan. That costs less than building the sorted index, and it lets the filters meet
/// the values that they cannot compare, which the index would pass over in silence.
bool searchesRange(Probe& probe) { return probe.range && std::exchange(probe.hasScanned, true); }

[[gnu::always_inline]] inline void writeRow(const Outlet& outlet, const Id* slots, Id* cell) {
  for (const Operand operand : outlet.output) *cell++ = operand.in(slots);
}

bool wantsIndex(const Candidates& candidates, Mask mask) {
  return candidates.isScan() && candidates.predicateTable != nullptr &&
         Store::couldIndex(*candidates.predicateTable, mask);
}

}  // namespace

Matcher::Matcher(Network& network, const Body& body, const std::vector<std::shared_ptr<Node>>& nodes,
                 const std::string& owner)
    : joinOrder_(body, nodes, network.store(), network.view()),
      owner_(owner),
      network_(network),
      evaluator_(network.evaluator()),
      store_(network.store()),
      slots_(joinOrder_.initialSlots()),
      world_(joinOrder_.world().value_or(joinOrder_.spare())) {}

Count Matcher::countOf(const CompiledAtom& pattern, Count before, Count after) const {
  if (pattern.index < pivot_) return std::min(before, after);
  return readsBefore_ ? before : after;
}

[[gnu::noinline]] void Matcher::reportFailure() { network_.fail(owner_, *std::exchange(evaluator_.failure, {})); }

/// A batch may be on another thread, so it leaves the rest of its work for later when the host is to be polled.
[[gnu::always_inline]] inline void Matcher::poll() {
  if (batch_ == nullptr) return network_.poll();
  if (network_.isPollDue()) postpones();
}

Id Matcher::computeInBatch(Test& test, std::uint64_t key) {
  const Truth truth = test.onlyReads ? batch_->worker->evaluator.test(*test.expr, slots_.data()) : Truth::Error;
  if (truth == Truth::Error && postpones()) return id::kUnbound;
  if (test.awaitsValue) [[unlikely]]
    noteFirstValue(test);
  test.memoResult = truth == Truth::True ? id::kTrue : id::kFalse;
  if (test.hasMemo) test.memoKey = key;
  return test.memoResult;
}

Id Matcher::compute(Test& test, std::uint64_t key) {
  if (network_.isPollDue()) [[unlikely]]
    poll();
  if (batch_ != nullptr) return computeInBatch(test, key);
  Id result = id::kUnbound;
  if (test.target) {
    result = evaluator_.term(*test.expr, slots_.data());
  } else if (const Truth truth = evaluator_.test(*test.expr, slots_.data()); truth != Truth::Error) {
    result = truth == Truth::True ? id::kTrue : id::kFalse;
  }
  if (evaluator_.failure) [[unlikely]] {
    reportFailure();
    return kOverLimit;
  }
  if (test.hasMemo) {
    test.memoKey = key;
    test.memoResult = result;
  }
  if (result == id::kUnbound) {
    if (test.awaitsValue) test.expr->outcomes->noteError(*test.expr, slots_.data(), evaluator_.terms());
    if (!readsBefore_) network_.host().onExpressionError(owner_, *test.expr, slots_.data());
  } else if (test.awaitsValue) [[unlikely]] {
    noteFirstValue(test);
  }
  return result;
}

[[gnu::noinline]] Id Matcher::recall(Test& test, std::uint64_t key) {
  constexpr std::size_t kRecalled = 2048;
  if (!test.hasMemo) return compute(test, key);
  if (test.earlier.empty()) test.earlier.assign(kRecalled, {Test::kNoKey, id::kUnbound});
  auto& earlier = test.earlier[hashWords(key, 0) % kRecalled];
  if (earlier.first == key) return earlier.second;
  const Id result = compute(test, key);
  if (test.memoKey == key) earlier = {key, result};
  return result;
}

inline RowId Matcher::wholeRowOf(const CompiledAtom& pattern) const {
  Tuple cells(pattern.slots.size(), boost::container::default_init);
  std::ranges::transform(pattern.slots, cells.data(), [&](Slot slot) { return slots_[slot]; });
  return pattern.node->table.find(cells.data());
}

inline Hash Matcher::hashOfKnown(const Probe& probe) const {
  Hasher hasher;
  for (const std::uint32_t column : probe.known) hasher.add(slots_[probe.pattern->slots[column]]);
  return hasher.value();
}

bool Matcher::isAbsent(const CompiledAtom& pattern) {
  const Table& table = pattern.node->table;
  if (table.size() == 0) return true;
  const Table::Counts& counts = table.counts(wholeRowOf(pattern));
  return countOf(pattern, counts.before == 0 ? 1 : 0, counts.after == 0 ? 1 : 0) != 0;
}

[[gnu::always_inline]] inline bool Matcher::passes(Test& test) {
  if (test.absent != nullptr) return isAbsent(*test.absent);
  const Id one = slots_[test.memoSlots[0]];
  const Id other = slots_[test.memoSlots[1]];
  if (test.asksIfDistinct && !test.awaitsValue && one != id::kUnbound && other != id::kUnbound) return one != other;
  const std::uint64_t key = std::uint64_t{one} << 32U | other;
  Id result = test.memoResult;
  if (key != test.memoKey) result = ++test.misses > kMissesToRecall ? recall(test, key) : compute(test, key);
  if (!test.target) return result == id::kTrue;
  slots_[*test.target] = result;
  return result != kOverLimit;
}

/// In a join of thousands of patterns, this is what takes the time.
[[gnu::noinline]] void Matcher::complete(Probe& probe) {
  poll();
  joinOrder_.complete(probe);
}

[[gnu::always_inline]] inline bool Matcher::passesAll(Probe& probe) {
  if (probe.next == nullptr) complete(probe);
  for (Test* test : probe.tests) {
    if (!passes(*test)) return false;
  }
  return true;
}

bool Matcher::passesAllOutOfLine(Probe& probe) { return passesAll(probe); }

[[gnu::always_inline]] inline void Matcher::proceed(Probe& probe, Count count, Rank rank) {
  if (passesAll(probe)) probe.isLast ? emit(*probe.next, count, rank) : descend(*probe.next, count, rank);
}

void Matcher::emit(const JoinState& state, Count count, Rank rank) {
  for (Test* test : state.last) {
    if (!passes(*test)) return;
  }
  if (batch_ != nullptr) {
    if (batch_->isFull() && postpones()) return;
    for (const Outlet& outlet : outlets[member_]) {
      batch_->solutions.push_back({&outlet, count, rank});
      writeRow(outlet, slots_.data(), batch_->cells.extend(outlet.output.size()));
    }
    ++emitted;
    return;
  }
  ++emitted;
  const auto give = [&](const Outlet& outlet) __attribute__((always_inline)) {
    output_.cover(outlet.output.size() + 1);
    writeRow(outlet, slots_.data(), output_.begin());
    outlet.consumer->accept(outlet.port, output_.begin(), count, rank);
  };
  poll();
  if (only_ != nullptr) {
    give(*only_);
    hasStopped_ = only_->consumer->isSatisfied;
    return;
  }
  for (const Outlet& outlet : outlets[member_]) give(outlet);
}

inline Mask Matcher::namedMask(const Probe& probe) const {
  return slots_[probe.slots[kGraph]] == id::kDefaultGraph ? probe.mask : probe.mask | bitOf(kGraph);
}

Candidates Matcher::lookInTable(Probe& probe) {
  const CompiledAtom& pattern = *probe.pattern;
  Table& table = pattern.node->table;
  if (table.size() == 0) return {};
  if (probe.known.size() == table.width()) {
    const RowId row = wholeRowOf(pattern);
    return {row != 0 ? 1U : 0U, row};
  }
  if (probe.index == nullptr) {
    if (table.extent() <= kFewInTable) return {static_cast<std::uint32_t>(table.size())};
    if (postpones()) return {};
    probe.index = &table.index(probe.known);
  }
  const ChainIndex::Chain& chain = probe.index->find(hashOfKnown(probe));
  return {chain.count, chain.value, probe.index};
}

inline Matcher::Found Matcher::look(Probe& probe) {
  const CompiledAtom& pattern = *probe.pattern;
  Found found;
  if (pattern.node != nullptr) {
    found.first = lookInTable(probe);
  } else {
    Quad quad = quadOf(probe);
    if (pattern.kind == Atom::Kind::Overlay) {
      if (store_.size(Space::Named) > 0) found.named = store_.candidates(Space::Named, namedMask(probe), quad);
      quad[kGraph] = id::kDefaultGraph;
    }
    found.first = store_.candidates(pattern.space, probe.mask, quad);
  }
  found.cost = found.first.count + found.named.count;
  if (found.cost > kFewToSort && probe.range)
    found.cost = probe.range->kind() == SortedIndex::Kind::Order ? found.cost / 3 : 2;
  return found;
}

/// An index that is missing is also what makes another probe look better, so that counts towards building it.
void Matcher::chargeScans(const Probe& probe, const Found& found, std::uint32_t rows) {
  if (probe.pattern->node != nullptr) return;
  const auto charge = [&](const Candidates& candidates, Mask mask) {
    if (!wantsIndex(candidates, mask)) return;
    PredicateTable& predicateTable = *candidates.predicateTable;
    if (batch_ == nullptr) return void(store_.charge(predicateTable, mask, rows));
    // A batch cannot build the index, so it stops its long scans once they would have paid for one.
    if (rows > kFewToSort && Store::isWorthIndexing(predicateTable, mask, batch_->scanned) && postpones()) return;
    batch_->charges.push_back({&predicateTable, mask, rows});
  };
  charge(found.first, probe.mask);
  charge(found.named, namedMask(probe));
}

/// Most lookups find one quad or none, and need no choosing.
void Matcher::descend(JoinState& start, Count count, Rank rank) {
  for (JoinState* state = &start;;) {
    Probe& probe = *state->probes.front();
    if (!probe.isPlain) return choose(*state, count, rank);
    const Quad quad = quadOf(probe);
    if (probe.isOverlay && store_.mayHave(Space::Named, probe.mask, quad)) return choose(*state, count, rank);
    if (maySuspend_ && suspend(*state, quad, count, rank)) return;
    const QuadKey key(quad, probe.mask);
    RowId only = (probe.mask & bitOf(kPredicate)) != 0 ? store_.onlyRowOf(quad[kPredicate], probe.space) : 0;
    if (only == 0) {
      const Candidates found = store_.candidates(probe.space, probe.mask, quad, key);
      if (found.count == 0) return;
      if (found.count > 1 || found.first == 0) return choose(*state, count, rank, &found);
      only = found.first;
    }
    const Row& row = store_[only];
    if (!key.matches(row.quad)) return;
    ++examined;
    if (!row.has(neededOf(probe))) return;
    bind(probe.slots, row.quad);
    if (probe.isOverlay) slots_[probe.slots[kGraph]] = quad[kGraph];
    rank = std::max(rank, row.rank);
    if (!passesAll(probe)) return;
    const std::uint64_t before = emitted;
    if (probe.isLast) return emit(*probe.next, count, rank);
    if (state->probes.size() == 1) {
      state = probe.next;
      continue;
    }
    descend(*probe.next, count, rank);
    if (emitted == before) noteDeadEnd(*state);
    return;
  }
}

void Matcher::choose(JoinState& state, Count count, Rank rank, const Candidates* ofFirst) {
  if (ofFirst != nullptr && ofFirst->count <= kFewToSort && state.probes.size() == 1 &&
      !wantsIndex(*ofFirst, state.probes[0]->mask)) {
    return readStore(*state.probes[0], *ofFirst, {}, count, rank);
  }
  Probe* best = nullptr;
  Found fewest;
  bool sawScan = false;
  for (Probe*& candidate : state.probes) {
    const Found found =
        ofFirst != nullptr && !candidate->range ? Found{*ofFirst, {}, ofFirst->count} : look(*candidate);
    ofFirst = nullptr;
    if (found.cost == 0) return std::swap(candidate, state.probes.front());
    if (found.cost > 1 && !candidate->isConnected && state.hasConnected) continue;
    sawScan = sawScan || wantsIndex(found.first, candidate->mask) || wantsIndex(found.named, namedMask(*candidate));
    if (best != nullptr && found.cost >= fewest.cost) continue;
    best = candidate;
    fewest = found;
    if (found.cost > 1) continue;
    std::swap(candidate, state.probes.front());
    break;
  }
  if (best->range && fewest.first.count + fewest.named.count > kFewToSort && postpones()) return;
  if (sawScan && fewest.cost > 2) {
    if (batch_ != nullptr) batch_->scanned += fewest.cost;
    for (Probe* candidate : state.probes) {
      if (candidate->isConnected || !state.hasConnected) chargeScans(*candidate, look(*candidate), fewest.cost);
    }
    poll();
    if (hasStopped_) return;
  }
  const std::uint64_t before = emitted;
  best->pattern->node != nullptr ? readTable(*best, fewest.first, count, rank)
                                 : readStore(*best, fewest.first, fewest.named, count, rank);
  if (fewest.cost == 1 && emitted == before) noteDeadEnd(state);
}

inline void Matcher::takeQuad(const Reading& reading, RowId row, Count count, Rank rank) {
  const Row& found = store_[row];
  ++examined;
  if (!found.has(reading.needed) || !reading.key.matches(found.quad) || hasStopped_) return;
  bind(reading.slots, found.quad);
  if (!reading.probe.isPlain) {
    for (unsigned i = 0; i < 4; ++i) {
      if (slots_[reading.slots[i]] != found.quad[i]) return;
    }
  }
  proceed(reading.probe, count, std::max(rank, found.rank));
}

inline void Matcher::readQuads(Reading& reading, const Quad& quad, Mask mask, const Candidates& candidates, Count count,
                               Rank rank) {
  reading.key = QuadKey(quad, mask);
  if (candidates.count == 1 && candidates.first != 0) return takeQuad(reading, candidates.first, count, rank);
  const auto take = [&](RowId row) __attribute__((noinline)) { takeQuad(reading, row, count, rank); };
  Probe& probe = reading.probe;
  if (candidates.count > kFewToSort) poll();
  if (candidates.count > kFewToSort && searchesRange(probe)) {
    const SortedIndex& index = store_.sorted(*candidates.predicateTable, mask, probe.rangeColumn, probe.range->kind());
    if (probe.range->search(index, reading.key.hash(), evaluator_, slots_.data(), take)) return;
  }
  store_.forEach(candidates, take);
}

void Matcher::readStore(Probe& probe, const Candidates& first, const Candidates& named, Count count, Rank rank) {
  const CompiledAtom& pattern = *probe.pattern;
  const std::array<Slot, 4>& at = probe.slots;
  Reading reading{probe, at, {}, neededOf(probe)};
  const Quad quad = quadOf(probe);
  if (pattern.kind == Atom::Kind::Overlay) reading.slots[kGraph] = joinOrder_.spare();
  if (first.count > 0) readQuads(reading, quad, probe.mask, first, count, rank);
  if (named.count == 0) return;
  reading.slots[kGraph] = at[kGraph];
  readQuads(reading, quad, namedMask(probe), named, count, rank);
  slots_[at[kGraph]] = quad[kGraph];
}

bool Matcher::bindRow(const Probe& probe, RowId row) {
  const CompiledAtom& pattern = *probe.pattern;
  const Id* cells = pattern.node->table[row];
  for (const std::uint32_t column : probe.known) {
    if (cells[column] != slots_[pattern.slots[column]]) return false;
  }
  for (std::size_t i = 0; i < pattern.slots.size(); ++i) slots_[pattern.slots[i]] = cells[i];
  for (std::size_t i = 0; pattern.hasRepeats && i < pattern.slots.size(); ++i) {
    if (slots_[pattern.slots[i]] != cells[i]) return false;
  }
  if (pattern.node == family) member_ = row;
  return true;
}

void Matcher::readTable(Probe& probe, const Candidates& candidates, Count count, Rank rank) {
  const CompiledAtom& pattern = *probe.pattern;
  Table& table = pattern.node->table;
  const auto take = [&](RowId row) {
    ++examined;
    // A family has each member once, so its counts need not be fetched.
    const Count times =
        pattern.node == family ? 1 : countOf(pattern, table.counts(row).before, table.counts(row).after);
    if (times == 0 || hasStopped_ || !bindRow(probe, row)) return;
    Count product = 0;
    if (__builtin_mul_overflow(count, times, &product)) {
      return postpones() ? void() : network_.fail(owner_, "it has more than 2^63 solutions");
    }
    proceed(probe, product, pattern.node->isConstant ? rank : kUnknownRank);
  };
  if (candidates.count > kFewToSort) poll();
  if (candidates.count > kFewToSort && searchesRange(probe)) {
    const SortedIndex& index = table.sorted(probe.known, probe.rangeColumn, probe.range->kind(), probe.endColumn);
    if (probe.range->search(index, hashOfKnown(probe), evaluator_, slots_.data(), take)) return;
  }
  candidates.isScan() ? table.forEachRow(take) : store_.forEach(candidates, take);
}

void Matcher::start(Probe& entry, const Quad& quad, Count count, Rank rank) {
  slots_[world_] = id::kDefaultGraph;
  bind(entry.slots, quad);
  if (!entry.isPlain && quadOf(entry) != quad) return;
  pivot_ = entry.position;
  readsBefore_ = count < 0;
  proceed(entry, count, rank);
}

void Matcher::fromRow(Probe& entry, RowId row, Count count) {
  if (!bindRow(entry, row)) return;
  slots_[world_] = id::kDefaultGraph;
  pivot_ = entry.pattern->index;
  readsBefore_ = count < 0;
  proceed(entry, count, entry.pattern->kind == Atom::Kind::Absent ? 0 : kUnknownRank);
}

void Matcher::all(Count sign, RowId member, const Outlet* only) {
  Probe*& entry = member != 0 ? familyRoot_ : root_;
  if (entry == nullptr) entry = &joinOrder_.entry(member != 0 ? joinOrder_.patterns().data() : nullptr);
  slots_ = joinOrder_.initialSlots();
  if (member != 0) bindRow(*entry, member);
  pivot_ = 0;
  readsBefore_ = false;
  only_ = only;
  if (only == nullptr || !only->consumer->isSatisfied) proceed(*entry, sign, 0);
  only_ = nullptr;
  hasStopped_ = false;
}

}  // namespace weir::engine
