#pragma once

#include <array>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "engine/base/bucket_set.hpp"
#include "engine/base/recents.hpp"
#include "engine/base/spsc_buffer.hpp"
#include "engine/base/workers.hpp"
#include "engine/rdf/dictionary.hpp"
#include "engine/store/row.hpp"
#include "engine/store/sorted_index.hpp"

namespace weir::engine {

/// The rows with one predicate in one space, or all the rows of a space. This is the alpha memory: patterns read it
/// through indexes, and nothing is copied.
struct alignas(kCacheLine) PredicateTable {
  struct Sorted {
    Mask mask;
    unsigned position;
    SortedIndex index;
  };

  static constexpr Mask kUnhashed = 0;

  Id predicate = id::kUnbound;
  Space space = Space::Default;
  Flags flags = 0;  ///< of a new row
  /// What the primary index hashes its rows by. While no subject has had two objects in one graph, that leaves the
  /// object out, and so finds a subject's row without another index. Outside the default graph it is kUnhashed for as
  /// long as the table has had only a few rows, which are found sooner by a look at each.
  Mask key = kUnhashed;
  std::uint32_t size = 0;
  std::uint32_t span = 0;     ///< the rows that a scan visits, free ones included
  std::uint32_t indexed = 0;  ///< a bit for each mask that has an index
  RowId firstRow = 0;
  RowId firstFree = 0;      ///< free rows are chained through their subjects
  RowId next = 0, end = 0;  ///< what is left of the extent in use
  std::uint32_t extentsUsed = 0;
  std::vector<RowId> extents;  ///< runs of rows that double in length, so that indexes touch few pages
  std::array<std::uint64_t, kWholeQuad> scanCost{};
  std::list<Sorted> sorted;
};

/// The rows that may match a key. The reader checks each.
struct Candidates {
  std::uint32_t count = 0;
  RowId first = 0;
  const ChainIndex* chain = nullptr;
  PredicateTable* predicateTable = nullptr;

  bool isScan() const { return count > 0 && first == 0; }
};

/// All quads, once. An index is built when the scans that it would have saved have cost as much as building it.
/// Rows may be added while candidates are being visited, but not erased.
class Store {
 public:
  explicit Store(const Dictionary& terms);

  const Dictionary& terms() const { return terms_; }
  Row& operator[](RowId row) { return rows_[row]; }
  const Row& operator[](RowId row) const { return rows_[row]; }
  std::size_t size() const {
    return size(Space::Default) + size(Space::Named) + size(Space::System) + size(Space::Event);
  }
  [[gnu::always_inline]] Space spaceOf(Id graph) const {
    if (graph == id::kDefaultGraph) return Space::Default;
    if (graph == id::kEvent || graph == id::kFacts) return Space::Event;
    return graph == id::kClock || graph == id::kViolations || terms_[graph].isWorking ? Space::System : Space::Named;
  }
  /// Whether rules may put quads into a graph of this name.
  [[gnu::always_inline]] bool isOpen(Id graph) const {
    return graph == id::kDefaultGraph || (terms_[graph].isResource() && spaceOf(graph) == Space::Named);
  }
  std::size_t size(Space space) const { return whole_[static_cast<unsigned>(space)].size; }

  /// The rows of any graph but the default one, whatever their visibility.
  std::uint32_t sizeOfGraph(Id graph) const { return graph < graphSizes_.size() ? graphSizes_[graph] : 0; }

  /// 0 if there is none.
  RowId find(const Quad& quad) const {
    const Space space = spaceOf(quad[kGraph]);
    PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], space);
    if (predicateTable == nullptr) return 0;
    if (predicateTable->key == PredicateTable::kUnhashed)
      return amongFew(*predicateTable, QuadKey(quad, kWholeQuad)).first;
    const RowId row = findByKey(space, QuadKey(quad, predicateTable->key));
    return rows_[row].quad[kObject] == quad[kObject] ? row : 0;
  }

  /// The quad's row, which is made, visible to nobody, if there is none.
  RowId obtain(const Quad& quad);
  [[gnu::always_inline]] void erase(RowId id) {
    Row& row = rows_[id];
    assert(row.flags != 0 && !row.isDerived() && !row.has(flag::kAsserted));
    const Space space = row.space();
    PredicateTable& predicateTable = *byPredicate_[slotOf(row.quad[kPredicate], space)].predicateTable;
    if ((predicateTable.key | indexesOf(predicateTable)) != 0 || !predicateTable.sorted.empty())
      unindex(predicateTable, id);
    if (space != Space::Default) --graphSizes_[row.quad[kGraph]];
    row.flags = 0;
    row.quad[kPredicate] = id::kUnbound;
    row.quad[kSubject] = std::exchange(predicateTable.firstFree, id);
    --whole(space).size;
    if (--predicateTable.size > 0) return;
    predicateTable.span = predicateTable.firstFree = 0;
    predicateTable.extentsUsed = 1;
    predicateTable.next = predicateTable.firstRow;
    predicateTable.end = predicateTable.firstRow + extentSize(0);
  }
  /// Runs `work`, which may stage() up to `most` quads and change rows, but look nothing up. Meanwhile the second
  /// thread, if there is one, enters the new rows in the hash tables.
  void whileStaging(std::size_t most, const std::function<void()>& work);
  /// obtain(), for a quad that the store did not have when staging began.
  RowId stage(const Quad& quad);
  /// Gives `flags` to the rows that are made for a predicate from now on, outside the engine's own graphs.
  void flagNewRows(Id predicate, Flags flags);
  /// Prepares for up to `count` new rows.
  void reserve(Space space, std::size_t count) {
    if (size(space) + count > primaryOf(space).limit()) rehash(space, size(space) + count);
  }
  /// Starts to load the quad's place in the primary index. The hash that it returns holds until the store changes.
  [[gnu::always_inline]] Hash prefetch(Space space, const Quad& quad) const {
    const PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], space);
    const Hash hash = QuadKey(quad, predicateTable != nullptr ? predicateTable->key : kWithoutObject).hash();
    primaryOf(space).prefetch(hash);
    return hash;
  }
  [[gnu::always_inline]] Hash prefetch(const Quad& quad) const { return prefetch(spaceOf(quad[kGraph]), quad); }
  /// The same, for one who has the hash of the whole quad, which often is the one.
  [[gnu::always_inline]] Hash prefetch(const Quad& quad, Hash ofWhole) const {
    const Space space = spaceOf(quad[kGraph]);
    const PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], space);
    if (predicateTable == nullptr || predicateTable->key != kWholeQuad) return prefetch(space, quad);
    primaryOf(space).prefetch(ofWhole);
    return ofWhole;
  }
  /// The same for all places that a new row of the quad is entered in. `hash` is from an earlier prefetch().
  void prefetchForNewRow(const Quad& quad, Hash hash);
  /// The same without a hash, and also for a row that is about to go.
  [[gnu::always_inline]] void prefetchPlaces(Space space, const Quad& quad) {
    const PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], space);
    if (predicateTable == nullptr || predicateTable->key == PredicateTable::kUnhashed) return;
    primaryOf(space).prefetch(QuadKey(quad, predicateTable->key).hash());
    if (predicateTable->indexed != 0) prefetchChains(*predicateTable, quad);
  }
  /// A lookup in the default graph whose first cache line has been asked for.
  struct Lookup {
    const ChainIndex* chains;  ///< null for the primary index
    Hash hash;
  };
  /// Starts to look for the quads that match at the positions of `mask`, if an index finds them and their predicate has
  /// too many rows for that to stay in the cache.
  [[gnu::always_inline]] std::optional<Lookup> prefetchAmongMany(Mask mask, Quad quad) {
    constexpr std::uint32_t kCachedRows = 256;
    const PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], Space::Default);
    if ((mask & bitOf(kPredicate)) == 0 || predicateTable == nullptr || predicateTable->size <= kCachedRows) return {};
    quad[kGraph] = id::kDefaultGraph;
    if (hasKey(*predicateTable, Space::Default, mask)) return Lookup{nullptr, prefetch(Space::Default, quad)};
    if ((predicateTable->indexed & bitOf(mask)) == 0) return {};
    const Lookup lookup{&chainsOf(Space::Default, mask), QuadKey(quad, mask).hash()};
    lookup.chains->prefetch(lookup.hash);
    return lookup;
  }
  /// Its second stage. Returns false if it has no row.
  [[gnu::always_inline]] bool prefetchRow(const Lookup& lookup) const {
    if (lookup.chains == nullptr) return prefetchRow(Space::Default, lookup.hash) != 0;
    const RowId first = lookup.chains->find(lookup.hash).value;
    prefetchLine(&rows_[first]);
    return first != 0;
  }
  /// The second stage of a prefetch: returns the row that the quad probably has. If that is 0 for a quad of
  /// the default graph, it has none.
  [[gnu::always_inline]] RowId prefetchRow(Space space, Hash hash) const {
    const RowId row = primaryOf(space).find(hash, [](RowId) { return true; });
    prefetchLine(&rows_[row].quad);
    prefetchLine(&rows_[row].flags);
    return row;
  }

  /// False if the default graph surely lacks the quad that prefetch() has given this hash.
  [[gnu::always_inline]] bool mayHave(Hash hash) const {
    return primaryOf(Space::Default).find(hash, [](RowId) { return true; }) != 0;
  }
  /// Whether the space has any row, and one of the quad's predicate if `mask` has that.
  [[gnu::always_inline]] bool mayHave(Space space, Mask mask, const Quad& quad) const {
    if (size(space) == 0) return false;
    if ((mask & bitOf(kPredicate)) == 0) return true;
    const PredicateTable* predicateTable = predicateTableOf(quad[kPredicate], space);
    return predicateTable != nullptr && predicateTable->size > 0;
  }
  /// The row of a predicate that has no other in the space, as is usual among the quads of an event, or else 0.
  [[gnu::always_inline]] RowId onlyRowOf(Id predicate, Space space) const {
    const PredicateTable* predicateTable = predicateTableOf(predicate, space);
    return predicateTable != nullptr && predicateTable->span == 1 ? predicateTable->firstRow : 0;
  }
  /// In the default space, `mask` leaves the graph out.
  [[gnu::always_inline]] Candidates candidates(Space space, Mask mask, const Quad& quad) {
    return candidates(space, mask, quad, QuadKey(quad, mask));
  }
  [[gnu::always_inline]] Candidates candidates(Space space, Mask mask, const Quad& quad, const QuadKey& key) {
    PredicateTable* predicateTable =
        (mask & bitOf(kPredicate)) != 0 ? predicateTableOf(quad[kPredicate], space) : &whole(space);
    if (predicateTable == nullptr || predicateTable->size == 0) return {};
    if (predicateTable->span <= kFewRows && predicateTable->predicate != id::kUnbound)
      return amongFew(*predicateTable, key);
    if (hasKey(*predicateTable, space, mask)) {
      const Id graph = space == Space::Default ? Id{id::kDefaultGraph} : quad[kGraph];
      const Quad sought{quad[kSubject], quad[kPredicate], quad[kObject], graph};
      const RowId row = findByKey(space, QuadKey(sought, predicateTable->key));
      return row != 0 && key.matches(rows_[row].quad) ? Candidates{1, row} : Candidates{};
    }
    if ((predicateTable->indexed & bitOf(mask)) == 0) return {predicateTable->size, 0, nullptr, predicateTable};
    const ChainIndex& chains = chainsOf(space, mask);
    const ChainIndex::Chain& chain = chains.find(key.hash());
    return {chain.count, chain.value, &chains, predicateTable};
  }
  static bool couldIndex(const PredicateTable& predicateTable, Mask mask) {
    return (mask & ~bitOf(kPredicate)) != 0 &&
           (predicateTable.predicate == id::kUnbound || predicateTable.span > kFewRows);
  }
  /// Records that an index on `mask` would have saved visiting about `rows` rows. Returns whether it now has one.
  bool charge(PredicateTable& predicateTable, Mask mask, std::uint64_t rows);
  /// Whether that would build the index after `more` rows.
  static bool isWorthIndexing(const PredicateTable& predicateTable, Mask mask, std::uint64_t more) {
    constexpr std::uint64_t kScansInABuild = 4;
    return predicateTable.scanCost[mask] + more >= kScansInABuild * predicateTable.size;
  }
  const SortedIndex& sorted(PredicateTable& predicateTable, Mask mask, unsigned position, SortedIndex::Kind kind);

  template <class Visit>
  void forEach(const Candidates& candidates, const Visit& visit) const {
    if (candidates.first == 0) {
      if (candidates.count > 0) scan(*candidates.predicateTable, visit);
      return;
    }
    RowId row = candidates.first;
    for (std::uint32_t left = candidates.count; visit(row), --left > 0;) row = candidates.chain->next(row);
  }
  /// Visits the rows of `space` that match at the positions of `mask`, whatever their visibility.
  template <class Visit>
  void match(Space space, Mask mask, const Quad& quad, const Visit& visit) {
    if (space == Space::Default) mask &= kTriple;
    const Candidates found = candidates(space, mask, quad);
    const QuadKey key(quad, mask);
    forEach(found, [&](RowId row) {
      if (key.matches(rows_[row].quad)) visit(row);
    });
    if (found.isScan()) charge(*found.predicateTable, mask, found.count);
  }
  template <class Visit>
  void forEachRow(const Visit& visit) const {
    for (const PredicateTable& space : whole_) scan(space, visit);
  }

  /// Whether it can still tell which rows have been made since the last sweep, as a marking of young terms needs.
  bool knowsNewRows() const { return newRows_.isComplete(); }
  void mark(Marks& marks) const;
  /// Gives up the tables of predicates that are about to be freed.
  void sweep(const Marks& marks);

  Workers workers;  ///< for large changes, here and in the networks

 private:
  static constexpr std::uint32_t kFewRows = 8;
  static constexpr std::size_t kExtentSizes = 9;
  static std::uint32_t extentSize(std::size_t index) { return kFewRows << std::min(index, kExtentSizes - 1); }

  struct alignas(kCacheLine) Lookups {
    BucketSet primary;
    std::array<ChainIndex, kWholeQuad> chains;
  };

  BucketSet& primaryOf(Space space) { return lookups_[static_cast<unsigned>(space)].primary; }
  const BucketSet& primaryOf(Space space) const { return lookups_[static_cast<unsigned>(space)].primary; }
  ChainIndex& chainsOf(Space space, Mask mask) { return lookups_[static_cast<unsigned>(space)].chains[mask]; }
  [[gnu::always_inline]] RowId findByKey(Space space, const QuadKey& key) const {
    return primaryOf(space).find(
        key.hash(), [&](RowId row) __attribute__((always_inline)) { return key.matches(rows_[row].quad); });
  }
  PredicateTable& whole(Space space) { return whole_[static_cast<unsigned>(space)]; }
  static std::size_t slotOf(Id predicate, Space space) {
    return std::size_t{predicate} * kSpaces + static_cast<unsigned>(space);
  }
  PredicateTable* predicateTableOf(Id predicate, Space space) const {
    const std::size_t slot = slotOf(predicate, space);
    return slot < byPredicate_.size() ? byPredicate_[slot].predicateTable : nullptr;
  }
  /// Whether the positions of `mask` are enough for the primary index.
  static bool hasKey(const PredicateTable& predicateTable, Space space, Mask mask) {
    return (predicateTable.key & ~(space == Space::Default ? mask | bitOf(kGraph) : mask)) == 0;
  }
  [[gnu::always_inline]] Candidates amongFew(PredicateTable& predicateTable, const QuadKey& key) const {
    // Without branches, which would be mispredicted. A free row has no predicate, so it does not match.
    const RowId end = predicateTable.firstRow + predicateTable.span;
    unsigned matches = 0;
    for (const Row& row : std::span(&rows_[predicateTable.firstRow], predicateTable.span))
      matches = 2 * matches + (key.matches(row.quad) ? 1 : 0);
    if (matches == 0) return {};
    if ((matches & (matches - 1)) == 0) return {1, end - 1 - std::countr_zero(matches), nullptr, &predicateTable};
    std::uint32_t count = 0;
    for (; matches != 0; matches &= matches - 1) ++count;
    return {count, 0, nullptr, &predicateTable};
  }
  template <class Visit>
  void scanExtents(const PredicateTable& predicateTable, const Visit& visit) const {
    for (std::uint32_t extent = 0, left = predicateTable.span; left > 0; ++extent) {
      const std::uint32_t length = std::min(left, extentSize(extent));
      left -= length;
      for (RowId row = predicateTable.extents[extent], end = row + length; row < end; ++row) {
        if (rows_[row].flags != 0) visit(row);
      }
    }
  }
  template <class Visit>
  void scan(const PredicateTable& predicateTable, const Visit& visit) const {
    if (predicateTable.predicate != id::kUnbound) return scanExtents(predicateTable, visit);
    const auto& parts = predicateTables_[static_cast<unsigned>(predicateTable.space)];
    for (std::size_t i = 0, count = parts.size(); i < count; ++i) scanExtents(*parts[i], visit);
  }

  /// Asserts that the primary index finds every row, and that the sizes of the predicates are right.
  void verify() const;
  /// Makes the primary index of a space anew from its rows, with room for at least `count`.
  void rehash(Space space, std::size_t count);
  PredicateTable& makePredicateTable(Id predicate, Space space);
  PredicateTable& homeOf(Id predicate, Space space);
  void openExtent(PredicateTable& predicateTable);
  RowId freeRow(PredicateTable& predicateTable);
  std::uint32_t indexesOf(const PredicateTable& predicateTable) {
    return predicateTable.indexed | whole(predicateTable.space).indexed;
  }
  RowId allocate(PredicateTable& predicateTable, const Quad& quad);
  void index(std::uint32_t indexes, const Quad& quad, Space space, RowId row);
  void prefetchChains(const PredicateTable& predicateTable, const Quad& quad);
  void unindex(PredicateTable& predicateTable, RowId row);
  /// From now on the table's key is the whole quad.
  void widenKey(PredicateTable& predicateTable, bool isStaging);
  void moveToWideKey(RowId row, Mask from);
  void startHashing(PredicateTable& predicateTable);
  RowId obtainHashed(PredicateTable& predicateTable, const Quad& quad);
  void fileStaged();

  struct PartitionSlot {
    PredicateTable* predicateTable;
  };
  struct Staged {
    Quad quad;
    Hash hash;
    RowId row;
    std::uint32_t indexes;
    Space space;
  };

  const Dictionary& terms_;
  PagedArray<Row> rows_{1};
  RowId end_ = 1;
  std::array<Lookups, kSpaces> lookups_;
  std::array<PredicateTable, kSpaces> whole_;
  std::array<std::vector<std::unique_ptr<PredicateTable>>, kSpaces> predicateTables_;
  PagedArray<PartitionSlot, Density::Sparse> byPredicate_;
  std::array<std::vector<RowId>, kExtentSizes> freeExtents_;
  SpscBuffer<Staged> staged_;
  NumberSet stagedSet_;
  std::vector<std::pair<RowId, Mask>> toMove_;  ///< to a wide key, when the helper has done with the primary index
  PagedArray<std::uint32_t, Density::Sparse> graphSizes_;
  Recents<RowId> newRows_;
};

}  // namespace weir::engine
