#include "engine/maintenance/maintainer.hpp"

#include "engine/base/checked.hpp"

namespace weir::engine {
namespace {

Quad twinOf(const Quad& quad) { return {quad[kSubject], quad[kPredicate], quad[kObject], id::kDefaultGraph}; }

}  // namespace

MaintainedRule::MaintainedRule(Maintainer& maintainer, Dependencies needs, Branches plan, bool reports)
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
      links_{evaluator.terms().iri("urn:weir:work:links"), evaluator.terms().iri("urn:weir:work:named-links")} {
  network_.batchConsumer = this;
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
    const Dependencies& needs = rules_[i]->dependencies;
    if (!(needs.isOfLibrary || needs.isPerGraph) || std::exchange(hasOverlays_, true)) continue;
    store_.forEachRow([&](RowId row) {
      overlay(row);
      store_[row].set(flag::before(View::Overlay), store_[row].has(flag::after(View::Overlay)));
    });
  }
  for (const auto& rule : std::span(rules_).subspan(first)) {
    if (!rule->isSuspended) rule->isAsleep ? sleepers_.push_back(rule.get()) : connect(*rule);
  }
  applySupports();
  chooseCopiedPredicates();
  warnOfUnseenEntailments(first);
}

void Maintainer::connect(MaintainedRule& rule) {
  const Branches source = linearised(rule);
  for (const Branch& branch : source) {
    if (!rule.findings && branch.port == kShortcut && !branch.output[kPredicate].isVariable())
      store_.flagNewRows(branch.output[kPredicate].term(), flag::kTransitive);
  }
  rule.feeds = network_.connect(source, rule, rule.name());
}

bool Maintainer::wouldWake(const Readership& readers) const {
  return std::ranges::any_of(sleepers_,
                             [&](const MaintainedRule* rule) { return readers.sees(rule->dependencies, terms()); });
}

void Maintainer::wake(const Readership& readers) {
  for (MaintainedRule* rule : sleepers_) {
    rule->isAsleep = !readers.sees(rule->dependencies, terms());
    if (!rule->isAsleep) connect(*rule);
  }
  std::erase_if(sleepers_, [](const MaintainedRule* rule) { return !rule->isAsleep; });
  applySupports();
}

void Maintainer::checkInsteadOf(const std::string& file,
                                const std::vector<std::unique_ptr<MaintainedRule>>& rules) const {
  std::vector<const Dependencies*> all;
  for (const auto& rule : rules_) {
    if (rule->file != file) all.push_back(&rule->dependencies);
  }
  for (const auto& rule : rules) all.push_back(&rule->dependencies);
  stratify(all);
}

void Maintainer::disconnect(MaintainedRule& rule) {
  for (auto feed = rule.feeds.begin(); feed != rule.feeds.end(); ++feed) {
    const auto isSame = [&](const Feed& other) {
      return &other.join() == &feed->join() && other.member() == feed->member();
    };
    if (std::none_of(rule.feeds.begin(), feed, isSame)) feed->join().retract(feed->member(), rule);
  }
  applySupports();
  rule.feeds.clear();
}

void Maintainer::remove(const std::string& file) {
  std::erase_if(sleepers_, [&](const MaintainedRule* rule) { return rule->file == file; });
  std::erase_if(rules_, [&](const std::unique_ptr<MaintainedRule>& rule) {
    if (rule->file == file) disconnect(*rule);
    return rule->file == file;
  });
  chooseCopiedPredicates();
}

/// A library's rules conclude something of each new term, so they keep pace with a runaway that is the user's.
void Maintainer::suspendRunaway() {
  const auto blame = [&](const std::unique_ptr<MaintainedRule>& rule) {
    const std::uint64_t share = guard_.shareOf(rule->name());
    return std::pair(share > 0 && !rule->dependencies.isOfLibrary, share);
  };
  MaintainedRule& rule = **std::ranges::max_element(rules_, {}, blame);
  network_.fail(rule.name(), guard_.message(), Failure::Kind::Suspension);
  guard_.forgive();
  rule.isSuspended = true;
  disconnect(rule);
}

void Maintainer::overlay(RowId row) {
  Row& own = store_[row];
  bool isShown = own.has(kVisible);
  if (isShown && own.space() == Space::Named) {
    const Candidates found = store_.candidates(Space::Default, kTriple, twinOf(own.quad));
    isShown = found.count == 0 || !store_[found.first].has(kVisible);
  }
  own.set(flag::after(View::Overlay), isShown);
}

inline void Maintainer::show(RowId row, bool isVisible) {
  touched_.touch(row).set(kVisible, isVisible);
  round_.push_back(row);
}

[[gnu::always_inline]] inline void Maintainer::enter(RowId row) {
  Row& entering = store_[row];
  const bool isAsserted = entering.has(flag::kAsserted);
  if (entering.has(kVisible) || (!isAsserted && !entering.isDerived())) return;
  Supports counted = counts_.of(entering);
  entering.rank = isAsserted ? 0 : static_cast<Rank>(std::min(counted.highest + 1, int{kUnknownRank}));
  const bool isLink = isAsserted || counted.shortcutsOf(entering) == 0;
  counted.founded = isLink ? counted.all : counted.shortcutsOf(entering);
  if (isAsserted || entering.rank == kUnknownRank) counted.founded = 0;
  counts_.set(entering, counted);
  entering.set(flag::kLink, isLink);
  show(row, true);
}

bool Maintainer::enterDerived(std::deque<RowId>& queue, std::size_t most) {
  if (!suspendsRunaways && guard_.isExceededByConclusions() && !queue.empty()) {
    wasCutOff = true;
    queue.clear();
  }
  for (; !queue.empty() && round_.size() < most; queue.pop_front()) {
    const RowId row = queue.front();
    const bool hasLostShortcuts = &queue == &shortcuts_ && &queueOf(store_[row]) == &newLinks_;
    hasLostShortcuts ? newLinks_.push_back(row) : enter(row);
  }
  return !round_.empty();
}

/// A rule may conclude every pair of a clique, of which a few would do as links. So links enter a few at a time, and
/// more at a time for as long as none turns out to have become a shortcut while it waited.
bool Maintainer::enterLinks() {
  for (; !newLinks_.empty() && store_[newLinks_.front()].has(kVisible); newLinks_.pop_front()) quota_ = 1;
  return enterDerived(newLinks_, std::exchange(quota_, newLinks_.empty() ? 1 : std::min(2 * quota_, kRound)));
}

bool Maintainer::leaveSome() {
  for (; !leaving_.empty() && round_.size() < kRound; leaving_.pop_back()) {
    const RowId row = leaving_.back();
    if (!store_[row].has(kVisible) || counts_.of(store_[row]).founded > 0) continue;
    show(row, false);
    if (store_[row].isDerived() || store_[row].has(flag::kAsserted)) queueOf(store_[row]).push_back(row);
  }
  return !round_.empty();
}

void Maintainer::runRound() {
  if (hasOverlays_) {
    for (const RowId row : round_) {
      const Row& own = store_[row];
      if (own.space() == Space::Named && own.has(kVisible)) store_.prefetch(twinOf(own.quad));
    }
    for (const RowId row : round_) {
      overlay(row);
      if (store_[row].space() != Space::Default || store_.size(Space::Named) == 0) continue;
      store_.match(Space::Named, kTriple, Quad(store_[row].quad), [&](RowId twin) {
        if (store_[twin].has(flag::both(View::Maintained))) twins_.push_back(twin);
      });
    }
    for (const RowId twin : twins_) {
      round_.push_back(twin);
      overlay(twin);
    }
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

void Maintainer::settle(const FlatBuffer<RowId>& changed) {
  if (!copied_.empty()) copyAssertions(changed);
  const std::size_t asserted = changed.size();
  for (const RowId row : changed) {
    if (store_[row].has(kVisible) && !store_[row].has(flag::kAsserted)) leaving_.push_back(row);
  }
  std::size_t next = 0;
  const auto enterAsserted = [&] {
    for (; next < asserted && round_.size() < kRound; ++next) {
      if (store_[changed[next]].has(flag::kAsserted)) enter(changed[next]);
    }
    return !round_.empty();
  };
  const auto enterHigher = [&] {
    return std::any_of(entering_.begin() + 1, entering_.end(), [&](auto& queue) { return enterDerived(queue); });
  };
  // The lowest stratum has no negation, so it can go hand in hand with the assertions, while they are in the cache.
  // Shortcuts go first and links last, so that as few links are made as may be.
  while (leaveSome() || network_.restore() || enterDerived(shortcuts_) || enterDerived(entering_[0]) || enterLinks() ||
         enterAsserted() || enterHigher()) {
    runRound();
    if (suspendsRunaways && guard_.isExceededByConclusions()) suspendRunaway();
  }
}

void Maintainer::report(Observer& observer) {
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
  for (const std::string& warning : std::exchange(warnings_, {})) observer.onWarning(warning);
  // A symmetric rule matches the same premises in more than one way.
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (const auto& [rule, premises] : found) observer.onInconsistency(rule->name(), premises);
}

void Maintainer::verify() const {
  assert(leaving_.empty() && round_.empty() && supports_.empty());
  store_.forEachRow([&](RowId id) {
    const Row& row = store_[id];
    if (row.has(flag::kTouched)) return;
    assert(row.has(kVisible) == (row.has(flag::kAsserted) || row.isDerived()));
    assert(counts_.of(row).founded <= counts_.of(row).all);
    assert(row.has(flag::kAsserted) || counts_.of(row).founded > 0 || row.rank == kUnknownRank);
  });
}

void Maintainer::mark(Marks& marks) {
  if (kIsChecked && !wasCutOff) verify();
  network_.mark(marks);
  marks.add(links_.ofDefault);
  marks.add(links_.ofNamed);
  for (const auto& entry : copied_) marks.add(entry.first);
  for (const auto& rule : rules_) {
    rule->dependencies.mark(marks);
    if (rule->findings) rule->findings->mark(marks);
  }
}

}  // namespace weir::engine
