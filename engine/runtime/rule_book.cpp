#include "engine/runtime/rule_book.hpp"

#include "parser/sparql/scope.hpp"

namespace weir::engine {

Surroundings RuleBook::surroundings(const ast::Rule& syntax, const RuleFile& file) {
  return {
      database_.terms, database_.functions, database_.timeTerms, *file.source, warnings_, syntax.annotations.name, {},
      file.instans};
}

void RuleBook::warn() {
  for (const std::string& warning : std::exchange(warnings_, {})) database_.listener.onWarning(warning);
}

RuleBook::Planned RuleBook::planOrdinary(const ast::Rule& syntax, const RuleFile& file, Agenda& agenda) {
  Planned planned{nullptr, timeline_.windows.windowsOf(syntax, *file.source)};
  Surroundings around = surroundings(syntax, file);
  for (const auto& window : planned.windows) around.windows.push_back(window->graph());
  if (!planned.windows.empty()) {
    ast::forEachExpression(syntax.query, [&](const ast::Expression& expression) {
      planned.needsBounds = planned.needsBounds || expression.term.text.starts_with("urn:weir:window");
    });
  }
  const bool isStanding = &agenda == &database_.agenda;
  planned.rule =
      std::make_unique<Rule>(syntax, planRule(syntax, around), *file.source, agenda, reportsChanges && isStanding);
  planned.rule->info.file = file.name;
  planned.rule->info.number = numbered_++;
  planned.rule->info.isQuery = !isStanding;
  planned.rule->origin = {file.source, syntax.span};
  return planned;
}

std::unique_ptr<MaintainedRule> RuleBook::planMaintainedRule(const ast::Rule& syntax, const RuleFile& file) {
  Dependencies dependencies = Dependencies::of(syntax, file, database_.terms);
  auto rule = std::make_unique<MaintainedRule>(database_.maintainer(), std::move(dependencies),
                                               planMaintained(syntax, surroundings(syntax, file), file.isLibrary),
                                               syntax.annotations.inconsistency);
  rule->file = file.name;
  rule->origin = {file.source, syntax.span};
  return rule;
}

RuleBook::Batch RuleBook::admit(const RuleFile& file) try {
  Batch batch;
  std::vector<std::unique_ptr<MaintainedRule>> maintained;
  for (const ast::Rule& syntax : file.rules) {
    if (isMaintained(syntax, file)) {
      maintained.push_back(planMaintainedRule(syntax, file));
    } else {
      batch.push_back(planOrdinary(syntax, file, database_.agenda));
    }
  }
  warn();
  if (!maintained.empty()) database_.maintainer().add(std::move(maintained));
  return batch;
} catch (const Error&) {
  // A window that no rule has would gather events for ever.
  timeline_.windows.tidy();
  throw;
}

void RuleBook::check(const RuleFile& file) { admit(file); }

void RuleBook::load(const RuleFile& file) {
  Batch batch = admit(file);
  if (std::any_of(file.rules.begin(), file.rules.end(), readsClock)) timeline_.showClock();
  database_.endRound();
  const std::size_t first = rules_.size();
  for (Planned& planned : batch) {
    Rule& rule = *rules_.emplace_back(std::move(planned.rule));
    rule.connect(database_.network);
    if (!planned.windows.empty()) timeline_.windows.watch(rule, std::move(planned.windows), planned.needsBounds);
  }
  database_.agenda.endRound();
  for (const auto& rule : std::span(rules_).subspan(first)) database_.listener.onStart(rule->info);
  database_.endStep();
}

bool RuleBook::unload(const std::string& name) {
  const auto isOfFile = [&](const std::unique_ptr<Rule>& rule) { return rule->info.file == name; };
  for (const auto& rule : rules_) {
    if (!isOfFile(rule)) continue;
    rule->retire();
    database_.listener.onEnd(rule->info);
  }
  timeline_.windows.tidy();
  database_.agenda.tidy();
  std::size_t count = std::erase_if(rules_, isOfFile);
  if (Maintainer* maintainer = database_.existingMaintainer()) count += maintainer->remove(name);
  database_.endRound();
  database_.endStep();
  return count > 0;
}

void RuleBook::runOnce(const ast::Rule& syntax, const RuleFile& file) {
  if (readsClock(syntax)) {
    timeline_.showClock();
    database_.endRound();
  }
  ++database_.steps;
  Network network(database_.store, database_.evaluator, database_.network.host(), Network::Purpose::OneQuery);
  Agenda agenda;
  const std::unique_ptr<Rule> rule = planOrdinary(syntax, file, agenda).rule;
  warn();
  rule->connect(network);
  network.throwIfFailed();
  agenda.endRound();
  agenda.endStep();
  Listener& listener = database_.listener;
  listener.onStart(rule->info);
  for (Instance instance; agenda.pop(instance);) executor_.act(instance);
  if (rule->info.asks && rule->firings == 0) listener.onBoolean(rule->info, false);
  listener.onEnd(rule->info);
  executor_.applyChanges(false);
}

void RuleBook::mark(Marks& marks) const {
  for (const auto& rule : rules_) rule->mark(marks);
}

}  // namespace weir::engine
