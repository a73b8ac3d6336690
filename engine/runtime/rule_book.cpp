#include "engine/runtime/rule_book.hpp"

#include "engine/maintenance/implied_rules.hpp"

#include <boost/scope_exit.hpp>
#include "engine/plan/translator.hpp"
#include "parser/sparql/scope.hpp"

namespace weir::engine {

Surroundings RuleBook::surroundings(const ast::Rule& syntax, const RuleFile& file) {
  Surroundings around{
      database_.terms, database_.functions, database_.timeTerms, *file.source, warnings_, syntax.annotations.name, {},
      file.instans};
  around.poll = [this] { database_.network.poll(); };
  if (!file.isUsers()) return around;
  around.outcomesAt = [this, &file](std::uint64_t offset, bool isFilter) {
    return outcomes_.emplace_back(std::make_shared<Outcomes>(file.source, offset, isFilter));
  };
  return around;
}

std::vector<std::string> RuleBook::takeFailingExpressions(std::size_t first) {
  std::vector<std::string> warnings;
  const auto isSettled = [&](const std::shared_ptr<Outcomes>& outcomes) {
    if (outcomes->hasOnlyErrors()) warnings.push_back(outcomes->warning());
    return outcomes->hasOnlyErrors() || outcomes->hasValue() || outcomes.use_count() == 1;
  };
  outcomes_.erase(std::remove_if(outcomes_.begin() + static_cast<std::ptrdiff_t>(first), outcomes_.end(), isSettled),
                  outcomes_.end());
  return warnings;
}

void RuleBook::noteEdit() {
  ++edition_;
  editedIn_ = database_.terms.epoch();
}

void RuleBook::warn() {
  for (const std::string& warning : std::exchange(warnings_, {})) database_.observer.onWarning(warning);
}

RuleBook::Planned RuleBook::planOrdinary(const ast::Rule& syntax, const RuleFile& file, Agenda& agenda,
                                         const PassObserver& onPass, bool isOfFormat1) {
  Planned planned{nullptr, timeline_.windows.windowsOf(syntax, file)};
  Surroundings around = surroundings(syntax, file);
  around.onPass = onPass;
  around.isOfFormat1 = isOfFormat1;
  for (const auto& window : planned.windows) around.windows.push_back(window->graph());
  if (!planned.windows.empty() || countEventPatterns(syntax.query) > 0) {
    ast::forEachExpression(syntax.query, [&](const ast::Expression& expression) {
      planned.needsBounds = planned.needsBounds || expression.term.text.starts_with("urn:weir:window");
      timeline_.showsEventTimes = timeline_.showsEventTimes || expression.term.text == "urn:weir:eventTime";
    });
  }
  const bool isStanding = &agenda == &database_.agenda;
  planned.rule = std::make_unique<Rule>(syntax, planRule(syntax, around), *file.source, agenda,
                                        (reportsChanges || file.reportsChanges) && isStanding);
  timeline_.windows.showTo(planned.rule->plan.source, planned.windows);
  if (planned.rule->plan.matchesEvents) timeline_.showEventsTo(planned.rule->plan.source);
  planned.rule->info.file = file.name;
  planned.rule->info.number = nextNumber++;
  planned.rule->info.isQuery = !isStanding;
  planned.rule->origin = {file.source, syntax.span};
  planned.rule->warnsOfLosses = file.isUsers();
  if (planned.rule->plan.hold > 0 && isStanding) planned.rule->holdRows(timeline_.holds);
  // A server's order must follow from its checkpoints, which do not say when a quad came.
  if (file.instans && isStanding && !database_.network.isRepeatable)
    planned.rule->followInstans(syntax, database_.arrivals(), database_.terms);
  return planned;
}

std::unique_ptr<MaintainedRule> RuleBook::planMaintainedRule(const ast::Rule& syntax, const RuleFile& file,
                                                             const PassObserver& onPass) {
  Dependencies dependencies = Dependencies::of(syntax, file, database_.terms);
  Surroundings around = surroundings(syntax, file);
  around.onPass = onPass;
  auto rule = std::make_unique<MaintainedRule>(database_.maintainer(), std::move(dependencies),
                                               planMaintained(syntax, around, file.isLibrary),
                                               syntax.annotations.inconsistency);
  rule->isAsleep = syntax.annotations.isLazy && rule->concludes;
  rule->file = file.name;
  rule->warnsOfLosses = file.isUsers();
  rule->origin = {file.source, syntax.span};
  if (auto suspension = suspended_.extract({file.name, syntax.span.offset})) {
    rule->isSuspended = true;
    rule->health = {1, RuleHealth::State::Failed, std::move(suspension.mapped())};
  }
  return rule;
}

void RuleBook::maintain(std::vector<std::unique_ptr<MaintainedRule>> rules, const PassObserver& onPass) {
  std::vector<Branches*> concluding;
  for (const auto& rule : rules) {
    if (rule->concludes && !rule->isAsleep) concluding.push_back(&rule->needed);
  }
  dropImpliedRules(concluding, database_.terms);
  for (std::size_t i = 0; onPass && i < rules.size(); ++i) {
    onPass(rules[i]->name(), kImpliedRulesPass, rules[i]->needed);
    onPass(rules[i]->name(), kLinearRecursionPass, database_.maintainer().linearised(*rules[i]));
  }
  database_.maintainer().add(std::move(rules));
}

RuleBook::PlannedFile RuleBook::plan(const RuleFile& file, const Walk& walk, const PassObserver& onPass,
                                     bool isOfFormat1) {
  PlannedFile planned;
  Readership readers;
  // These count only afterwards, since a library's rules read every predicate and would keep its own @lazy rules awake.
  Readership ofLibrary;
  walk([&](const ast::Rule& syntax) {
    (file.isLibrary ? ofLibrary : readers).add(syntax);
    if (isMaintained(syntax, file)) {
      planned.maintained.push_back(planMaintainedRule(syntax, file, onPass));
    } else {
      planned.ordinary.push_back(planOrdinary(syntax, file, database_.agenda, onPass, isOfFormat1));
    }
  });
  database_.addReaders(readers);
  for (const auto& rule : planned.maintained) rule->isAsleep = rule->isAsleep && database_.maySleep(rule->dependencies);
  database_.addReaders(ofLibrary);
  return planned;
}

void RuleBook::unlessRefused(const std::function<void()>& work) {
  const std::size_t firstNumber = nextNumber;
  try {
    work();
  } catch (const Error&) {
    nextNumber = firstNumber;
    warnings_.clear();
    // A window that no rule has would gather events for ever.
    dropIdleWindows();
    throw;
  }
}

RuleBook::Batch RuleBook::admit(const RuleFile& file, const Walk& walk, const PassObserver& onPass, bool isOfFormat1) {
  Batch batch;
  unlessRefused([&] {
    PlannedFile planned = plan(file, walk, onPass, isOfFormat1);
    warn();
    if (!planned.maintained.empty()) maintain(std::move(planned.maintained), onPass);
    batch = std::move(planned.ordinary);
  });
  noteEdit();
  return batch;
}

void RuleBook::dropIdleWindows() {
  timeline_.windows.tidy();
  database_.endRound();
}

void RuleBook::check(const RuleFile& file) { admit(file, walkOf(file)); }

void RuleBook::noteUseOfInput(const Rule& rule) {
  if (rule.update) usedOfInput_ = ReadPredicates::all();
  usedOfInput_.addOfInput(rule.plan.source, database_.store);
  for (const TemplateQuad& quad : rule.plan.inserts) usedOfInput_.add(quad.terms[kPredicate]);
}

/// As RuleFile::prefetchAfter() does for syntax trees.
void RuleBook::prefetchAfter(std::span<const Planned> rest) {
  if (rest.size() <= 3) return;
  prefetchBytes(rest[3].rule.get(), sizeof(Rule));
  prefetchItems(rest[2].rule->plan.source);
  for (const Branch& branch : rest[1].rule->plan.source) {
    prefetchItems(branch.body.atoms);
    prefetchItems(branch.body.filters);
    prefetchItems(branch.names);
  }
}

void RuleBook::enlist(Batch& batch, Archive* history) {
  database_.endRound();
  for (Planned& planned : batch) {
    prefetchAfter(std::span(&planned, batch.data() + batch.size()));
    Rule& rule = *rules_.emplace_back(std::move(planned.rule));
    noteUseOfInput(rule);
    if (history != nullptr) {
      history->record("rule", [&](Archive& own) { rule.restore(database_.network, own); });
    } else {
      rule.connect(database_.network);
    }
    WindowSet::Windows windows = std::move(planned.windows);
    if (!windows.empty() && !rule.isRetired()) timeline_.windows.watch(rule, std::move(windows), planned.needsBounds);
  }
  database_.agenda.endRound();
  for (const auto& rule : std::span(rules_).last(batch.size())) {
    if (history != nullptr) rule->dropQueue();
    database_.observer.onStart(rule->info);
  }
}

void RuleBook::load(RuleFile&& file) {
  const auto consume = [&](const Visit& visit) {
    for (; !file.rules.empty(); file.rules.pop_front()) {
      file.prefetchAfter(0);
      visit(file.rules.front());
    }
  };
  load(file, consume, {});
}

void RuleBook::load(const RuleFile& file, const Walk& walk, const PassObserver& onPass) {
  const bool needsClock = file.usesTime() && std::ranges::any_of(file.rules, readsClock);
  dropIdleWindows();
  Batch batch = admit(file, walk, onPass);
  if (needsClock) timeline_.showClock();
  enlist(batch, nullptr);
  database_.endStep();
}

void RuleBook::sortByNumber() {
  std::ranges::sort(rules_, {}, [](const std::unique_ptr<Rule>& rule) { return rule->info.number; });
}

void RuleBook::retire(const std::function<bool(const Rule&)>& isGone) {
  for (const auto& rule : rules_) {
    if (!isGone(*rule)) continue;
    rule->retire();
    if (rule->info.constructs) database_.observer.endBatch();
  }
  timeline_.windows.tidy();
  database_.agenda.tidy();
  std::erase_if(rules_, [&](const std::unique_ptr<Rule>& rule) { return isGone(*rule); });
  noteEdit();
}

void RuleBook::unload(const std::string& name) {
  retire([&](const Rule& rule) { return rule.info.file == name; });
  if (Maintainer* maintainer = database_.existingMaintainer()) maintainer->remove(name);
  database_.endRound();
  database_.endStep();
}

std::uint64_t RuleBook::runOnce(const ast::Rule& syntax, const RuleFile& file) {
  database_.wakeFor(Readership::of(syntax));
  const bool borrowsClock = readsClock(syntax) && !timeline_.isClockShown();
  BOOST_SCOPE_EXIT_ALL(&) {
    if (borrowsClock) timeline_.hideClock();
  };
  if (borrowsClock) {
    timeline_.showClock();
    database_.endRound();
  }
  ++database_.steps;
  Network network(database_.store, database_.evaluator, database_.network.host(), Network::Purpose::OneQuery);
  network.isRepeatable = database_.network.isRepeatable && (syntax.inserts || syntax.deletes);
  Agenda agenda;
  const std::size_t firstOutcomes = outcomes_.size();
  const std::unique_ptr<Rule> rule = planOrdinary(syntax, file, agenda).rule;
  warn();
  rule->connect(network);
  network.throwIfFailed();
  agenda.endRound();
  agenda.endStep();
  Observer& observer = database_.observer;
  observer.onStart(rule->info);
  for (Instance instance; agenda.pop(instance); network.poll()) executor_.act(instance);
  if (rule->info.asks && rule->firings == 0) observer.onBoolean(rule->info, false);
  if (rule->info.constructs) observer.endBatch();
  executor_.applyChanges(false);
  warnings_ = takeFailingExpressions(firstOutcomes);
  outcomes_.resize(firstOutcomes);
  // An error is how SPARQL says "no" to an ill-typed row, so a query that has found something is left in peace.
  if (rule->firings > 0 && !rule->plan.isOneGroup && !rule->modifies() && !rule->info.constructs) warnings_.clear();
  warn();
  return rule->firings;
}

std::map<std::uint64_t, RuleHealth*> RuleBook::healthOf(const std::string& file) const {
  std::map<std::uint64_t, RuleHealth*> health;
  for (const auto& rule : rules_) {
    if (rule->info.file == file) health[rule->origin.span.offset] = &rule->health;
  }
  if (const Maintainer* maintainer = database_.existingMaintainer()) {
    for (const auto& rule : maintainer->rules()) {
      if (rule->file == file) health[rule->origin.span.offset] = &rule->health;
    }
  }
  return health;
}

void RuleBook::mark(Marks& marks) const {
  usedOfInput_.mark(marks);
  database_.agenda.markNewRows(marks);
  marks.addSettled(editedIn_, [&] {
    for (const auto& rule : rules_) rule->mark(marks);
  });
}

}  // namespace weir::engine
