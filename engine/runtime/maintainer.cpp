#include "engine/runtime/maintainer.hpp"

#include "engine/runtime/linear_recursion.hpp"

namespace weir::engine {
namespace {

constexpr Flags kVisible = flag::after(View::Maintained);

const MaintainedRule& ruleOf(const Conclusion& conclusion) { return static_cast<MaintainedRule&>(*conclusion.by); }

/// Adds the quads of one solution to `out`.
[[gnu::always_inline]] inline void gather(MaintainedRule& rule, unsigned port, const Id* row, Count count, Rank rank,
                                          const Store& store, Recent& recent, std::vector<Conclusion>& out) {
  std::uint32_t solutions = count > 0 && port != kLink ? 1 : 0;
  const bool isShortcut = port == kLink || port == kShortcut;
  for (const Id* end = row + (port == kLink ? 4 : rule.width); row < end; row += 4) {
    const Quad quad{row[0], row[1], row[2], row[3]};
    const auto isNamedGraph = [&](const Value& graph) {
      return graph.isResource() && !graph.isWorking && graph.id != id::kClock;
    };
    if (quad[kSubject] == id::kUnbound || quad[kPredicate] == id::kUnbound || quad[kObject] == id::kUnbound ||
        (quad[kGraph] != id::kDefaultGraph && port != kLink && !isNamedGraph(store.terms()[quad[kGraph]]))) {
      continue;
    }
    // Neighbouring quads often lead to the same conclusion, which is then counted once for all.
    const QuadKey key(quad, kWholeQuad);
    const Hash hash = key.hash();
    std::uint32_t& latest = recent[hash % recent.size()];
    if (latest < out.size()) {
      Conclusion& earlier = out[latest];
      if (key.matches(earlier.quad) && earlier.rank == rank && earlier.isShortcut == isShortcut &&
          (earlier.count > 0) == (count > 0) && earlier.by == &rule) {
        earlier.count += static_cast<std::int32_t>(count);
        earlier.solutions += std::exchange(solutions, 0);
        continue;
      }
    }
    latest = static_cast<std::uint32_t>(out.size());
    out.emplace_back() = {quad, hash,       0,    static_cast<std::int32_t>(count), std::exchange(solutions, 0),
                          rank, isShortcut, &rule};
  }
}

/// Gives each conclusion to the three in turn, far enough apart for what one prefetches to be there for the next.
template <class First, class Second, class Third>
void inThreeStages(std::vector<Conclusion>& conclusions, const First& first, const Second& second, const Third& third) {
  constexpr std::size_t kAhead = 12;
  const std::size_t size = conclusions.size();
  for (std::size_t i = 0; size > 0 && i < size + 2 * kAhead; ++i) {
    if (i < size) first(conclusions[i]);
    if (i - kAhead < size) second(conclusions[i - kAhead]);
    if (i - 2 * kAhead < size) third(conclusions[i - 2 * kAhead]);
  }
}

}  // namespace

MaintainedRule::MaintainedRule(Maintainer& maintainer, Dependencies needs, Source plan, bool reports)
    : dependencies(std::move(needs)),
      source(std::move(plan)),
      width(source.empty() ? 0 : source[0].output.size()),
      findings(reports ? std::make_unique<Table>(maintainer.terms(), width) : nullptr),
      maintainer_(maintainer) {
  concludes = !reports;
}

void MaintainedRule::accept(unsigned port, const Id* row, Count count, Rank rank) {
  if (concludes) return maintainer_.conclude(*this, port, row, count, rank);
  if (count > 0) ++derivations;
  maintainer_.hasFindings = true;
  findings->add(row, count);
}

Maintainer::Maintainer(Store& store, Evaluator& evaluator, Host& host, TouchedRows& touched, FiringGuard& guard)
    : store_(store),
      touched_(touched),
      guard_(guard),
      network_(store, evaluator, host, Network::Purpose::Maintenance),
      links_(evaluator.terms().iri("urn:weir:work:links")) {
  network_.digester = this;
  store_.forEachRow([&](RowId row) {
    store_[row].set(flag::both(View::Maintained) | flag::kLink, store_[row].has(flag::kAsserted));
  });
}

void Maintainer::add(std::vector<std::unique_ptr<MaintainedRule>> rules) {
  std::vector<const Dependencies*> all;
  for (const auto* list : {&rules_, &rules}) {
    for (const auto& rule : *list) all.push_back(&rule->dependencies);
  }
  const std::vector<unsigned> strata = stratify(all);
  const std::size_t first = rules_.size();
  std::move(rules.begin(), rules.end(), std::back_inserter(rules_));
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    rules_[i]->stratum = strata[i];
    entering_.resize(std::max<std::size_t>(entering_.size(), strata[i] + 1));
    if (!rules_[i]->dependencies.isOfLibrary || std::exchange(hasOverlays_, true)) continue;
    store_.forEachRow([&](RowId row) {
      overlay(row);
      store_[row].set(flag::before(View::Overlay), store_[row].has(flag::after(View::Overlay)));
    });
  }
  for (const auto& rule : std::span(rules_).subspan(first)) {
    rule->feeds = network_.connect(rule->findings ? rule->source : withLinearRecursion(rule->source, links_), *rule,
                                   rule->name());
  }
  applySupports();
}

void Maintainer::remove(const std::string& file) {
  std::erase_if(rules_, [&](const std::unique_ptr<MaintainedRule>& rule) {
    if (rule->file != file) return false;
    for (auto feed = rule->feeds.begin(); feed != rule->feeds.end(); ++feed) {
      const auto isSame = [&](const Feed& other) {
        return &other.join() == &feed->join() && other.member() == feed->member();
      };
      if (std::none_of(rule->feeds.begin(), feed, isSame)) feed->join().retract(feed->member(), *rule);
    }
    applySupports();
    return true;
  });
}

inline void Maintainer::apply(const Conclusion& support) {
  const RowId row = support.row != 0 ? support.row : store_.obtain(support.quad);
  static_cast<MaintainedRule*>(support.by)->derivations += support.solutions;
  Row& counted = store_[row];
  const bool isFirst = counted.supports == 0;
  counted.supports += static_cast<std::uint32_t>(support.count);
  if (support.count > 0) {
    counted.highestSupport = isFirst ? support.rank : std::max(counted.highestSupport, support.rank);
    if (isFirst || !support.isShortcut) counted.set(flag::kConcluded, !support.isShortcut);
  }
  if (counted.has(kVisible)) {
    // What is no link stands on its shortcuts alone, and must come back as a link if they go.
    const bool counts = support.isShortcut || counted.has(flag::kLink);
    if (counts && support.rank < counted.rank && counted.rank != kUnknownRank)
      counted.founded += static_cast<std::uint32_t>(support.count);
    if (support.count < 0 && counted.founded == 0 && !counted.has(flag::kAsserted | flag::kLink))
      leaving_.push_back(row);
    return;
  }
  touched_.touch(row);
  if (support.count < 0 || (!isFirst && entering_.size() == 1)) return;
  const MaintainedRule& rule = ruleOf(support);
  (support.isShortcut && rule.stratum == 0 ? shortcuts_ : entering_[rule.stratum]).push_back(row);
  // A conclusion with negation may also come and go for ever, through a library.
  if (isFirst && (rule.dependencies.computes || rule.stratum > 0)) guard_.count(rule.name(), true);
}

void Maintainer::applyAll(std::vector<Conclusion>& conclusions) {
  store_.reserve(conclusions.size());
  inThreeStages(
      conclusions,
      [&](const Conclusion& next) { next.row != 0 ? prefetchLine(&store_[next.row]) : store_.prefetch(next.hash); },
      [&](const Conclusion& next) {
        if (next.row == 0) store_.prefetchRow(next.hash);
      },
      [&](const Conclusion& next) { apply(next); });
  conclusions.clear();
}

void Maintainer::conclude(MaintainedRule& rule, unsigned port, const Id* row, Count count, Rank rank) {
  gather(rule, port, row, count, rank, store_, recent_, supports_);
  if (supports_.size() >= kBatch) applySupports();
}

void Maintainer::digest(Draft& draft) const {
  if (draft.solutions.empty()) return;
  Recent recent{};
  const Id* cells = draft.cells.data();
  Id* keptCells = draft.cells.data();
  auto kept = draft.solutions.begin();
  for (const Draft::Solution& solution : draft.solutions) {
    const Outlet& outlet = *solution.outlet;
    const Id* row = std::exchange(cells, cells + outlet.output.size());
    if (outlet.sink->concludes) {
      gather(static_cast<MaintainedRule&>(*outlet.sink), outlet.port, row, solution.count, solution.rank, store_,
             recent, draft.conclusions);
    } else {
      for (; row < cells; ++row) *keptCells++ = *row;
      *kept++ = solution;
    }
  }
  draft.solutions.erase(kept, draft.solutions.end());
  draft.cells.resize(keptCells - draft.cells.data());
  inThreeStages(
      draft.conclusions, [&](const Conclusion& next) { store_.prefetch(next.hash); },
      [&](const Conclusion& next) { store_.prefetchRow(next.hash); },
      [&](Conclusion& next) { next.row = store_.find(next.quad); });
}

void Maintainer::overlay(RowId row) {
  Row& own = store_[row];
  bool isShown = own.has(kVisible);
  if (isShown && own.space == Space::Named) {
    const Quad twin{own.quad[kSubject], own.quad[kPredicate], own.quad[kObject], id::kDefaultGraph};
    const Candidates found = store_.candidates(Space::Default, kTriple, twin);
    isShown = found.count == 0 || !store_[found.first].has(kVisible);
  }
  own.set(flag::after(View::Overlay), isShown);
}

inline void Maintainer::show(RowId row, bool isVisible) {
  touched_.touch(row).set(kVisible, isVisible);
  round_.push_back(row);
}

inline void Maintainer::enter(RowId row) {
  Row& entering = store_[row];
  const bool isAsserted = entering.has(flag::kAsserted);
  if (entering.has(kVisible) || (!isAsserted && entering.supports == 0)) return;
  entering.rank = isAsserted ? 0 : static_cast<Rank>(std::min(entering.highestSupport + 1, int{kUnknownRank}));
  entering.founded = isAsserted || entering.rank == kUnknownRank ? 0 : entering.supports;
  entering.set(flag::kLink, isAsserted || entering.has(flag::kConcluded));
  show(row, true);
}

bool Maintainer::enterDerived(std::deque<RowId>& queue) {
  if (guard_.isExceeded() && !queue.empty()) {
    wasCutOff = true;
    queue.clear();
  }
  for (; !queue.empty() && round_.size() < kRound; queue.pop_front()) enter(queue.front());
  return !round_.empty();
}

bool Maintainer::leaveSome() {
  for (; !leaving_.empty() && round_.size() < kRound; leaving_.pop_back()) {
    const RowId row = leaving_.back();
    if (!store_[row].has(kVisible) || store_[row].founded > 0) continue;
    show(row, false);
    if (store_[row].supports > 0 || store_[row].has(flag::kAsserted)) entering_[0].push_back(row);
  }
  return !round_.empty();
}

void Maintainer::runRound() {
  if (hasOverlays_) {
    for (const RowId row : round_) {
      overlay(row);
      if (store_[row].space != Space::Default || store_.size(Space::Named) == 0) continue;
      store_.match(Space::Named, kTriple, Quad(store_[row].quad), [&](RowId twin) {
        if (store_[twin].has(flag::both(View::Maintained))) twins_.push_back(twin);
      });
    }
    for (const RowId twin : twins_) overlay(round_.emplace_back(twin));
    twins_.clear();
  }
  network_.propagate(round_);
  for (const RowId row : round_) {
    Row& changed = store_[row];
    for (const View view : {View::Maintained, View::Overlay})
      changed.set(flag::before(view), changed.has(flag::after(view)));
  }
  round_.clear();
  applySupports();
}

void Maintainer::settle() {
  const std::size_t asserted = touched_.rows.size();
  for (const RowId row : touched_.rows) {
    if (store_[row].has(kVisible) && !store_[row].has(flag::kAsserted)) leaving_.push_back(row);
  }
  std::size_t next = 0;
  const auto enterAsserted = [&] {
    for (; next < asserted && round_.size() < kRound; ++next) {
      if (store_[touched_.rows[next]].has(flag::kAsserted)) enter(touched_.rows[next]);
    }
    return !round_.empty();
  };
  const auto enterHigher = [&] {
    return std::any_of(entering_.begin() + 1, entering_.end(), [&](auto& queue) { return enterDerived(queue); });
  };
  // The lowest stratum has no negation, so it can go hand in hand with the assertions, while they are in the cache.
  // Shortcuts go first, before other rules can conclude them too and so make links of them.
  while (leaveSome() || network_.restore() || enterDerived(shortcuts_) || enterDerived(entering_[0]) ||
         enterAsserted() || enterHigher())
    runRound();
}

void Maintainer::report(Listener& listener) {
  std::vector<std::pair<const MaintainedRule*, std::vector<Quad>>> found;
  for (const auto& rule : rules_) {
    if (!rule->findings) continue;
    Table& table = *rule->findings;
    for (const RowId row : table.changed()) {
      if (table.counts(row).before > 0 || table.counts(row).after == 0) continue;
      std::vector<Quad>& premises = found.emplace_back(rule.get(), std::vector<Quad>{}).second;
      for (const Id* at = table[row]; at < table[row] + table.width() && *at != id::kUnbound; at += 4) {
        const Quad own{at[0], at[1], at[2], at[3]};
        const RowId held = store_.find(own);
        const bool isOwn = held != 0 && store_[held].has(kVisible);
        premises.push_back({at[0], at[1], at[2], isOwn ? at[3] : id::kDefaultGraph});
      }
      std::sort(premises.begin(), premises.end());
    }
    table.commit();
  }
  hasFindings = false;
  // A symmetric rule matches the same premises in more than one way.
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (const auto& [rule, premises] : found) listener.onInconsistency(rule->name(), premises);
}

void Maintainer::mark(Marks& marks) {
  network_.mark(marks);
  marks.add(links_);
  for (const auto& rule : rules_) {
    rule->dependencies.mark(marks);
    if (rule->findings) rule->findings->mark(marks);
  }
}

}  // namespace weir::engine
