#include "engine/store/store.hpp"

#include <bit>
#include "engine/base/checked.hpp"

namespace weir::engine {
namespace {

constexpr std::size_t kRowsInAPage = kHugePage / sizeof(Row);

template <class Visit>
[[gnu::always_inline]] inline void forEachBit(std::uint32_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<Mask>(std::countr_zero(bits)));
}

}  // namespace

Store::Store(const Dictionary& terms) : terms_(terms) {
  for (unsigned space = 0; space < kSpaces; ++space) {
    whole_[space].space = static_cast<Space>(space);
    whole_[space].key = kWholeQuad;
  }
}

PredicateTable& Store::makePredicateTable(Id predicate, Space space) {
  PredicateTable& predicateTable =
      *predicateTables_[static_cast<unsigned>(space)].emplace_back(std::make_unique<PredicateTable>());
  predicateTable.predicate = predicate;
  predicateTable.space = space;
  if (space == Space::Default) predicateTable.key = kWithoutObject;
  predicateTable.flags = flag::in(space) | (terms_[predicate].isWorking ? 0 : flag::kPlain);
  byPredicate_.cover(slotOf(predicate, space) + 1);
  byPredicate_[slotOf(predicate, space)].predicateTable = &predicateTable;
  return predicateTable;
}

[[gnu::noinline]] void Store::openExtent(PredicateTable& predicateTable) {
  const std::uint32_t size = extentSize(predicateTable.extentsUsed);
  if (predicateTable.extentsUsed == predicateTable.extents.size()) {
    std::vector<RowId>& spare = freeExtents_[std::min<std::size_t>(predicateTable.extentsUsed, kExtentSizes - 1)];
    if (spare.empty()) {
      if (end_ > ~RowId{0} - size) throw Error("the store is full: it holds at most 2^32 quads");
      rows_.cover(std::size_t{end_} + size);
      if (end_ / kRowsInAPage != (end_ + size) / kRowsInAPage) {
        rows_.cover(std::size_t{end_} + 3 * kRowsInAPage);
        workers.prefault(rows_.bytes(end_, 3 * kRowsInAPage));
      }
      spare.push_back(std::exchange(end_, end_ + size));
    }
    predicateTable.extents.push_back(spare.back());
    spare.pop_back();
  }
  predicateTable.next = predicateTable.extents[predicateTable.extentsUsed++];
  predicateTable.end = predicateTable.next + size;
  predicateTable.firstRow = predicateTable.extents[0];
}

[[gnu::always_inline]] inline RowId Store::freeRow(PredicateTable& predicateTable) {
  if (const RowId row = predicateTable.firstFree; row != 0) {
    predicateTable.firstFree = rows_[row].quad[kSubject];
    return row;
  }
  if (predicateTable.next == predicateTable.end) openExtent(predicateTable);
  ++predicateTable.span;
  return predicateTable.next++;
}

[[gnu::always_inline]] inline PredicateTable& Store::homeOf(Id predicate, Space space) {
  PredicateTable* existing = predicateTableOf(predicate, space);
  return existing != nullptr ? *existing : makePredicateTable(predicate, space);
}

void Store::flagNewRows(Id predicate, Flags flags) {
  for (const Space space : {Space::Default, Space::Named}) homeOf(predicate, space).flags |= flags;
}

[[gnu::always_inline]] inline RowId Store::allocate(PredicateTable& predicateTable, const Quad& quad) {
  const RowId row = freeRow(predicateTable);
  rows_[row] = {quad, 0, 0, predicateTable.flags};
  newRows_.add(row, end_);
  if (predicateTable.space != Space::Default) {
    graphSizes_.cover(std::size_t{quad[kGraph]} + 1);
    ++graphSizes_[quad[kGraph]];
  }
  ++predicateTable.size;
  ++whole(predicateTable.space).size;
  for (auto& [mask, position, sorted] : predicateTable.sorted) {
    sorted.insert(QuadKey(quad, mask).hash(), terms_[quad[position]], row);
  }
  return row;
}

[[gnu::always_inline]] inline void Store::index(std::uint32_t indexes, const Quad& quad, Space space, RowId row) {
  forEachBit(indexes, [&](Mask mask) { chainsOf(space, mask).insert(QuadKey(quad, mask).hash(), row); });
}

void Store::prefetchChains(const PredicateTable& predicateTable, const Quad& quad) {
  forEachBit(indexesOf(predicateTable),
             [&](Mask mask) { chainsOf(predicateTable.space, mask).prefetch(QuadKey(quad, mask).hash()); });
}

[[gnu::flatten]] void Store::prefetchForNewRow(const Quad& quad, Hash hash) {
  const Space space = spaceOf(quad[kGraph]);
  primaryOf(space).prefetch(hash);
  const PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], space);
  if (predicateTable != nullptr) prefetchChains(*predicateTable, quad);
}

void Store::rehash(Space space, std::size_t count) {
  constexpr std::size_t kAhead = 16;
  BucketSet& primary = primaryOf(space);
  primary = BucketSet(std::max(count + count / 8, primary.limit() + primary.limit() / 2));
  workers.prefault(primary.bytes());
  std::array<NumberSlot, kAhead> waiting{};
  std::size_t next = 0;
  const auto enter = [&](NumberSlot entry) {
    entry = std::exchange(waiting[next++ % kAhead], entry);
    if (entry.value != 0) primary.insert(entry.hash, entry.value);
  };
  for (const auto& predicateTable : predicateTables_[static_cast<unsigned>(space)]) {
    if (predicateTable->key == PredicateTable::kUnhashed) continue;
    scanExtents(*predicateTable, [&](RowId row) {
      const Hash hash = QuadKey(rows_[row].quad, predicateTable->key).hash();
      primary.prefetch(hash);
      enter({hash, row});
    });
  }
  for (std::size_t i = 0; i < kAhead; ++i) enter({});
}

/// If the index is full, the caller makes it anew.
inline void Store::moveToWideKey(RowId row, Mask from) {
  BucketSet& primary = primaryOf(rows_[row].space());
  if (from != PredicateTable::kUnhashed) primary.erase(QuadKey(rows_[row].quad, from).hash(), row);
  if (primary.size() < primary.limit()) primary.insert(QuadKey(rows_[row].quad, kWholeQuad).hash(), row);
}

[[gnu::noinline]] void Store::widenKey(PredicateTable& predicateTable, bool isStaging) {
  if (!isStaging && predicateTable.key == PredicateTable::kUnhashed) reserve(predicateTable.space, kFewRows);
  const Mask from = std::exchange(predicateTable.key, kWholeQuad);
  scanExtents(predicateTable,
              [&](RowId row) { isStaging ? void(toMove_.emplace_back(row, from)) : moveToWideKey(row, from); });
}

[[gnu::noinline]] void Store::startHashing(PredicateTable& predicateTable) {
  bool hasTwoObjects = false;
  scanExtents(predicateTable, [&](RowId row) {
    hasTwoObjects = hasTwoObjects || amongFew(predicateTable, QuadKey(rows_[row].quad, kWithoutObject)).count > 1;
  });
  reserve(predicateTable.space, kFewRows);
  predicateTable.key = hasTwoObjects ? kWholeQuad : kWithoutObject;
  scanExtents(predicateTable, [&](RowId row) {
    primaryOf(predicateTable.space).insert(QuadKey(rows_[row].quad, predicateTable.key).hash(), row);
  });
}

RowId Store::obtain(const Quad& quad) {
  PredicateTable& predicateTable = homeOf(quad[kPredicate], spaceOf(quad[kGraph]));
  if (predicateTable.key != PredicateTable::kUnhashed) return obtainHashed(predicateTable, quad);
  if (const RowId held = amongFew(predicateTable, QuadKey(quad, kWholeQuad)).first; held != 0) return held;
  if (predicateTable.size == kFewRows) {
    startHashing(predicateTable);
    return obtainHashed(predicateTable, quad);
  }
  const RowId row = allocate(predicateTable, quad);
  index(indexesOf(predicateTable), quad, predicateTable.space, row);
  return row;
}

[[gnu::noinline]] RowId Store::obtainHashed(PredicateTable& predicateTable, const Quad& quad) {
  const Space space = predicateTable.space;
  QuadKey key(quad, predicateTable.key);
  if (const RowId held = findByKey(space, key); held != 0) {
    if (rows_[held].quad[kObject] == quad[kObject]) return held;
    widenKey(predicateTable, false);
    key = QuadKey(quad, kWholeQuad);
  }
  const Hash hash = key.hash();
  BucketSet& primary = primaryOf(space);
  if (primary.size() == primary.limit()) rehash(space, primary.size() + 1);
  const RowId row = allocate(predicateTable, quad);
  primary.insert(hash, row);
  index(indexesOf(predicateTable), quad, space, row);
  return row;
}

/// Whether the subject has another object cannot be looked up beside a helper, so it is taken to have one. It is so
/// without a helper too, since the number of threads must not show.
RowId Store::stage(const Quad& quad) {
  PredicateTable& predicateTable = homeOf(quad[kPredicate], spaceOf(quad[kGraph]));
  if (predicateTable.key != kWholeQuad) widenKey(predicateTable, workers.hasHelper);
  if (!workers.hasHelper) return obtain(quad);
  const QuadKey key(quad, kWholeQuad);
  const Hash hash = key.hash();
  NumberSlot& slot = stagedSet_.locate(hash, [&](RowId row) { return key.matches(rows_[row].quad); });
  if (slot.value != 0) return slot.value;
  const RowId row = allocate(predicateTable, quad);
  staged_.push({quad, hash, row, indexesOf(predicateTable), predicateTable.space});
  stagedSet_.fill(slot, {hash, row});
  return row;
}

void Store::fileStaged() {
  constexpr std::size_t kAhead = 16;
  for (std::span<const Staged> run = staged_.take(); !run.empty(); run = staged_.take()) {
    for (std::size_t i = 0; i < run.size() + kAhead; ++i) {
      if (i < run.size()) primaryOf(run[i].space).prefetch(run[i].hash);
      if (i < kAhead) continue;
      const auto& [quad, hash, row, indexes, space] = run[i - kAhead];
      if (BucketSet& primary = primaryOf(space); primary.size() < primary.limit()) primary.insert(hash, row);
      index(indexes, quad, space, row);
    }
  }
}

void Store::whileStaging(std::size_t most, const std::function<void()>& work) {
  if (!workers.hasHelper) return work();
  staged_.open(most);
  std::exception_ptr failure;
  workers.run(2, [&](std::size_t number, bool) {
    if (number == 1) return fileStaged();
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    staged_.close();
    stagedSet_.clear();
  });
  for (const auto& [row, from] : std::exchange(toMove_, {})) moveToWideKey(row, from);
  for (const PredicateTable& all : whole_) {
    if (all.size > primaryOf(all.space).limit()) rehash(all.space, all.size);
  }
  if (failure) std::rethrow_exception(failure);
}

void Store::unindex(PredicateTable& predicateTable, RowId row) {
  const Quad quad = rows_[row].quad;
  const Space space = predicateTable.space;
  if (predicateTable.key != PredicateTable::kUnhashed)
    primaryOf(space).erase(QuadKey(quad, predicateTable.key).hash(), row);
  forEachBit(indexesOf(predicateTable),
             [&](Mask mask) { chainsOf(space, mask).erase(QuadKey(quad, mask).hash(), row); });
  for (auto& [mask, position, index] : predicateTable.sorted) {
    index.erase(QuadKey(quad, mask).hash(), terms_[quad[position]], row);
  }
}

bool Store::charge(PredicateTable& predicateTable, Mask mask, std::uint64_t rows) {
  if (!couldIndex(predicateTable, mask)) return false;
  if ((predicateTable.indexed & bitOf(mask)) != 0) return true;
  predicateTable.scanCost[mask] += rows + 1;
  if (!isWorthIndexing(predicateTable, mask, 0)) return false;
  scan(predicateTable,
       [&](RowId row) { chainsOf(predicateTable.space, mask).insert(QuadKey(rows_[row].quad, mask).hash(), row); });
  predicateTable.indexed |= bitOf(mask);
  return true;
}

const SortedIndex& Store::sorted(PredicateTable& predicateTable, Mask mask, unsigned position, SortedIndex::Kind kind) {
  for (const PredicateTable::Sorted& sorted : predicateTable.sorted) {
    if (sorted.mask == mask && sorted.position == position && sorted.index.kind() == kind) return sorted.index;
  }
  predicateTable.sorted.push_back({mask, position, SortedIndex(kind)});
  SortedIndex& index = predicateTable.sorted.back().index;
  scan(predicateTable, [&](RowId row) {
    const Quad& quad = rows_[row].quad;
    index.insert(QuadKey(quad, mask).hash(), terms_[quad[position]], row);
  });
  return index;
}

void Store::verify() const {
  for (const auto& predicateTables : predicateTables_) {
    for (const std::unique_ptr<PredicateTable>& predicateTable : predicateTables) {
      [[maybe_unused]] std::size_t rows = 0;
      scanExtents(*predicateTable, [&]([[maybe_unused]] RowId row) {
        assert(rows_[row].quad[kPredicate] == predicateTable->predicate);
        assert(find(rows_[row].quad) == row);
        ++rows;
      });
      assert(rows == predicateTable->size);
    }
  }
}

void Store::mark(Marks& marks) const {
  if (kIsChecked) verify();
  if (marks.generation() == Generation::Young) {
    for (const RowId row : newRows_.items()) {
      if (rows_[row].flags != 0) marks.addAll(rows_[row].quad);
    }
  }
  marks.addSettled(Marks::kLongAgo, [&] { forEachRow([&](RowId row) { marks.addAll(rows_[row].quad); }); });
}

void Store::sweep(const Marks& marks) {
  newRows_.restart();
  for (auto& predicateTables : predicateTables_) {
    std::erase_if(predicateTables, [&](const std::unique_ptr<PredicateTable>& predicateTable) {
      if (predicateTable->predicate < id::kFirstFree || marks.has(predicateTable->predicate)) return false;
      for (std::size_t i = 0; i < predicateTable->extents.size(); ++i) {
        freeExtents_[std::min(i, kExtentSizes - 1)].push_back(predicateTable->extents[i]);
      }
      byPredicate_[slotOf(predicateTable->predicate, predicateTable->space)].predicateTable = nullptr;
      return true;
    });
  }
}

}  // namespace weir::engine
