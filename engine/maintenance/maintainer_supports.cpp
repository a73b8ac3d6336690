// How the maintainer counts derivations.
#include <atomic>
#include <cstring>

#include "engine/maintenance/illegal_quad.hpp"
#include "engine/maintenance/maintainer.hpp"

namespace weir::engine {
namespace {

constexpr Count kMostDerivations = SupportCounts::kMostDerivations;

bool isNewDerivation(unsigned port, Count count) { return count > 0 && port != kLink; }

/// Adds the quads of solutions to a list of conclusions, each with the hash of the whole quad.
class Gatherer {
 public:
  /// The solutions have at most `cells` in all.
  Gatherer(const Store& store, Recent& recent, FlatBuffer<Conclusion>& out, std::size_t cells)
      : store_(store), recent_(recent), out_(out), size_(out.size()), first_(out.extend(cells / 4) - size_) {}
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;
  ~Gatherer() { out_.truncate(size_); }

  /// For the solutions from now on.
  void setSource(MaintainedRule& rule, unsigned port) {
    rule_ = &rule;
    width_ = port == kLink ? 4 : rule.width;
    isShortcut_ = port == kLink || port == kShortcut;
    takesAnyGraph_ = port == kLink || rule.dependencies.isPerGraph;
  }
  [[gnu::always_inline]] void add(const Id* row, Count count, Rank rank) {
    const auto clamped = static_cast<std::int32_t>(std::clamp(count, -kMostDerivations, kMostDerivations));
    for (const Id* end = row + width_; row < end; row += 4) {
      Quad quad;
      std::memcpy(quad.data(), row, sizeof quad);
      if (quad[kSubject] != id::kUnbound && quad[kPredicate] != id::kUnbound && quad[kObject] != id::kUnbound &&
          (store_.isOpen(quad[kGraph]) || takesAnyGraph_)) {
        add(quad, clamped, rank);
      }
    }
  }

 private:
  /// Neighbouring quads often lead to the same conclusion, which is then counted once for all.
  [[gnu::always_inline]] void add(const Quad& quad, std::int32_t count, Rank rank) {
    const QuadKey key(quad, kWholeQuad);
    const Hash hash = key.hash();
    std::uint32_t& latest = recent_[hash % recent_.size()];
    if (latest < size_) {
      Conclusion& earlier = first_[latest];
      if (key.matches(earlier.quad) && earlier.rank == rank && earlier.isShortcut == isShortcut_ &&
          (earlier.count > 0) == (count > 0) && earlier.by == rule_ &&
          std::abs(Count{earlier.count} + count) < kMostDerivations) {
        earlier.count += count;
        return;
      }
    }
    latest = static_cast<std::uint32_t>(size_);
    first_[size_++] = {quad, hash, 0, count, rank, isShortcut_, rule_};
  }

  const Store& store_;
  Recent& recent_;
  FlatBuffer<Conclusion>& out_;
  std::size_t size_;
  Conclusion* first_;
  MaintainedRule* rule_ = nullptr;
  std::size_t width_ = 0;
  bool isShortcut_ = false;
  bool takesAnyGraph_ = false;
};

/// Gives each conclusion to the three in turn, far enough apart for what one prefetches to be there for the next.
template <class First, class Second, class Third>
[[gnu::always_inline]] inline void inThreeStages(std::span<Conclusion> conclusions, const First& first,
                                                 const Second& second, const Third& third) {
  constexpr std::size_t kAhead = 24;
  const std::size_t size = conclusions.size();
  for (std::size_t i = 0; size > 0 && i < size + 2 * kAhead; ++i) {
    if (i < size) first(conclusions[i]);
    if (i - kAhead < size) second(conclusions[i - kAhead]);
    if (i - 2 * kAhead < size) third(conclusions[i - 2 * kAhead]);
  }
}

bool isFounding(const Row& row, const Conclusion& support) {
  // What is no link stands on its shortcuts alone, and must come back as a link if they go.
  return (support.isShortcut || row.has(flag::kLink)) && support.rank < row.rank && row.rank != kUnknownRank;
}

/// Turns the solutions that conclude quads into conclusions, and leaves the others. Any thread may do so.
void gatherConclusions(JoinBatch& batch, const Store& store) {
  Recent recent{};
  Gatherer gatherer(store, recent, batch.conclusions, batch.cells.size());
  const Id* cells = batch.cells.data();
  Id* keptCells = batch.cells.data();
  JoinBatch::Solution* kept = batch.solutions.begin();
  // The derivations of a rule are counted a run at a time, since another thread may have the same rule.
  MaintainedRule* counted = nullptr;
  std::uint64_t derivations = 0;
  const auto countFor = [&](MaintainedRule* next) {
    if (counted != nullptr)
      std::atomic_ref(counted->derivations).fetch_add(std::exchange(derivations, 0), std::memory_order_relaxed);
    counted = next;
  };
  for (const JoinBatch::Solution *at = batch.solutions.begin(), *end = batch.solutions.end(); at != end;) {
    const Outlet& outlet = *at->outlet;
    const std::size_t width = outlet.output.size();
    if (!outlet.consumer->concludes) {
      for (const Id* last = cells + width; cells < last;) *keptCells++ = *cells++;
      *kept++ = *at++;
      continue;
    }
    auto& rule = static_cast<MaintainedRule&>(*outlet.consumer);
    const unsigned port = outlet.port;
    if (counted != &rule) countFor(&rule);
    gatherer.setSource(rule, port);
    for (; at != end && at->outlet == &outlet; ++at, cells += width) {
      derivations += isNewDerivation(port, at->count) ? 1 : 0;
      gatherer.add(cells, at->count, at->rank);
    }
  }
  countFor(nullptr);
  batch.solutions.truncate(kept - batch.solutions.begin());
  batch.cells.truncate(keptCells - batch.cells.data());
}

}  // namespace

/// Counts further derivations of a quad that is visible and has some already, or returns false. They lead to nothing
/// else, and their order does not matter, so any thread may count them while joins read the row's other fields.
[[gnu::always_inline]] inline bool Maintainer::confirm(Row& row, const Conclusion& support) {
  if (support.count < 0 || !row.has(kVisible) || (row.has(flag::kTransitive) && !support.isShortcut)) return false;
  return counts_.tryAdding(row, static_cast<std::uint32_t>(support.count), isFounding(row, support), support.rank,
                           store_.workers.hasHelper);
}

/// Before a support of a row that is or may be a shortcut is counted.
inline void Maintainer::countKind(Row& row, Supports& counted, const Conclusion& support) {
  constexpr Count kUncounted = Supports::kUncounted;
  if (!support.isShortcut) {
    if (counted.direct != kUncounted)
      counted.direct = static_cast<std::uint8_t>(std::min(Count{counted.direct} + support.count, kUncounted));
  } else if (!row.has(flag::kTransitive) && counted.all == 0 && !isEnginesOwn(row.space())) {
    row.set(flag::kTransitive, true);
    store_.flagNewRows(support.quad[kPredicate], flag::kTransitive);
  }
}

[[gnu::noinline]] void Maintainer::failToCount(const Conclusion& support) {
  wasCutOff = true;
  network_.fail(
      static_cast<const MaintainedRule&>(*support.by).name(),
      "a conclusion has 2^31 or more derivations, which cannot be counted; put what the template does not use "
      "in a subquery with DISTINCT");
}

void Maintainer::checkTerms(const Conclusion& support) {
  const Value& predicate = terms()[support.quad[kPredicate]];
  if (predicate.isWorking || (predicate.type == Type::Iri && terms()[support.quad[kSubject]].isResource())) return;
  auto& rule = static_cast<MaintainedRule&>(*support.by);
  rule.warnsOfLosses = false;
  warnings_.push_back(rule.origin.warning(faultOfQuad(support.quad, store_)));
  hasFindings = true;
}

[[gnu::always_inline]] inline void Maintainer::apply(const Conclusion& support, RowId row) {
  Row& concluded = store_[row];
  Supports counted = counts_.of(concluded);
  if (Count{counted.all} + support.count >= kMostDerivations) [[unlikely]]
    failToCount(support);
  const bool isFirst = counted.all == 0;
  const bool isFirstShortcut =
      support.isShortcut && concluded.has(flag::kTransitive) && counted.shortcutsOf(concluded) == 0;
  if (support.isShortcut || concluded.has(flag::kTransitive)) countKind(concluded, counted, support);
  counted.all += static_cast<std::uint32_t>(support.count);
  if (support.count > 0) counted.highest = std::max(counted.highest, support.rank);
  if (concluded.has(kVisible) && isFounding(concluded, support))
    counted.founded += static_cast<std::uint32_t>(support.count);
  counts_.set(concluded, counted);
  if (concluded.has(kVisible)) {
    if (support.count < 0 && counted.founded == 0 && !concluded.has(flag::kAsserted | flag::kLink))
      leaving_.push_back(row);
    return;
  }
  touched_.touch(row);
  if (support.count < 0 || (!isFirst && !isFirstShortcut && entering_.size() == 1)) return;
  const auto& rule = static_cast<const MaintainedRule&>(*support.by);
  if (rule.warnsOfLosses) checkTerms(support);
  (rule.stratum > 0 ? entering_[rule.stratum] : support.isShortcut ? shortcuts_ : queueOf(concluded)).push_back(row);
  // A conclusion with negation may also come and go for ever, through a library.
  if (isFirst && (rule.dependencies.computes || rule.stratum > 0)) guard_.countConclusion(rule.name());
}

void Maintainer::applySupports() {
  inThreeStages(
      supports_, [&](Conclusion& next) { next.hash = store_.prefetch(next.quad, next.hash); },
      [&](const Conclusion& next) { store_.prefetchRow(store_.spaceOf(next.quad[kGraph]), next.hash); },
      [&](const Conclusion& next) { apply(next, store_.obtain(next.quad)); });
  supports_.clear();
}

void Maintainer::absorb(JoinBatch& batch) {
  inThreeStages(
      batch.conclusions, [](const Conclusion& next) { prefetchLine(&next); },
      [&](const Conclusion& next) {
        next.row != 0 || store_.workers.hasHelper ? prefetchLine(&store_[next.row])
                                                  : store_.prefetchForNewRow(next.quad, next.hash);
      },
      [&](const Conclusion& next) { apply(next, next.row != 0 ? next.row : store_.stage(next.quad)); });
  batch.conclusions.clear();
}

void Maintainer::conclude(MaintainedRule& rule, unsigned port, const Id* row, Count count, Rank rank) {
  if (isNewDerivation(port, count)) ++rule.derivations;
  {
    Gatherer gatherer(store_, recent_, supports_, std::max<std::size_t>(rule.width, 4));
    gatherer.setSource(rule, port);
    gatherer.add(row, count, rank);
  }
  if (supports_.size() >= kBatch) applySupports();
}

void Maintainer::conclude(JoinBatch& batch) {
  if (batch.solutions.empty()) return;
  gatherConclusions(batch, store_);
  Conclusion* open = batch.conclusions.begin();
  inThreeStages(
      batch.conclusions, [&](Conclusion& next) { next.hash = store_.prefetch(next.quad, next.hash); },
      [&](Conclusion& next) { next.row = store_.prefetchRow(store_.spaceOf(next.quad[kGraph]), next.hash); },
      [&](Conclusion& next) {
        const bool isSure = next.row == 0 ? next.quad[kGraph] == id::kDefaultGraph
                                          : QuadKey(next.quad, kWholeQuad).matches(store_[next.row].quad);
        if (!isSure) next.row = store_.find(next.quad);
        if (!confirm(store_[next.row], next)) *open++ = next;
      });
  batch.conclusions.truncate(open - batch.conclusions.begin());
}

}  // namespace weir::engine
