// Replacing a rule file.
#include "engine/runtime/rule_book.hpp"

namespace weir::engine {

RuleBook::PlannedFile RuleBook::planReplacement(const RuleFile& file) {
  PlannedFile made;
  unlessRefused([&] {
    PlannedFile planned = plan(file, walkOf(file), {}, false);
    if (!planned.maintained.empty()) database_.maintainer().checkInsteadOf(file.name, planned.maintained);
    made = std::move(planned);
  });
  return made;
}

void RuleBook::rehearse(const RuleFile& file) {
  const std::size_t firstNumber = nextNumber;
  planReplacement(file);
  nextNumber = firstNumber;
  warnings_.clear();
  dropIdleWindows();
}

/// All are exchanged before anything settles, so a conclusion that still follows never leaves.
void RuleBook::reviseMaintained(std::vector<std::unique_ptr<MaintainedRule>> rules, const RuleFile& file,
                                const KeptRules& kept) {
  Maintainer* maintainer = database_.existingMaintainer();
  if (maintainer == nullptr) return;
  maintainer->remove(file.name);
  const std::size_t count = rules.size();
  maintain(std::move(rules), {});
  for (const auto& rule : std::span(maintainer->rules()).last(count)) {
    if (rule->findings && kept.contains(rule->origin.span.offset)) rule->findings->commit();
  }
}

void RuleBook::revise(const RuleFile& file, const KeptRules& kept) {
  dropIdleWindows();
  PlannedFile planned = planReplacement(file);
  warn();

  std::map<std::uint64_t, Rule*> before;
  for (const auto& rule : rules_) {
    if (rule->info.file == file.name) before[rule->origin.span.offset] = rule.get();
  }
  Batch added;
  for (Planned& next : planned.ordinary) {
    if (const auto same = kept.find(next.rule->origin.span.offset); same != kept.end()) {
      before.at(same->second)->takePlaceOf(*next.rule);
      database_.observer.onStart(next.rule->info);
    } else {
      added.push_back(std::move(next));
    }
  }
  planned.ordinary.clear();
  retire([&](const Rule& rule) { return rule.info.file == file.name && rule.origin.source != file.source; });

  reviseMaintained(std::move(planned.maintained), file, kept);
  if (std::ranges::any_of(file.rules, readsClock)) timeline_.showClock();
  enlist(added, nullptr);
  sortByNumber();
  dropIdleWindows();
  database_.endStep();
}

}  // namespace weir::engine
