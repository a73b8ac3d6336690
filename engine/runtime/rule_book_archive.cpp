// What the rules have gathered, as part of a checkpoint.
#include "engine/runtime/rule_book.hpp"

namespace weir::engine {

void RuleBook::transferWindows(Archive& archive, const std::set<std::size_t>& rules) {
  archive.record("windows", [&](Archive& own) { timeline_.windows.transferContents(own, rules); });
}

void RuleBook::transferReports(Archive& archive, const std::set<std::size_t>& rules) {
  archive.record("reports", [&](Archive& own) {
    timeline_.windows.transferReports(own, rules);
    own(nextNumber);
  });
}

void RuleBook::transferSuspensions(Archive& archive, const std::optional<std::string>& file) {
  if (archive.version() == 1) return;
  std::vector<std::pair<std::pair<std::string, std::uint64_t>, std::string>> all;
  if (const Maintainer* maintainer = database_.existingMaintainer()) {
    for (const auto& rule : maintainer->rules()) {
      if (rule->isSuspended && (!file || rule->file == *file))
        all.push_back({{rule->file, rule->origin.span.offset}, rule->health.lastCause});
    }
  }
  archive.record("suspended rules", [&](Archive& own) { own(all); });
  if (archive.isReading()) suspended_ = {all.begin(), all.end()};
}

void RuleBook::save(Archive& archive, const std::optional<std::string>& file) {
  dropIdleWindows();
  transferSuspensions(archive, file);
  std::set<std::size_t> chosen;
  for (const auto& rule : rules_) {
    if (!file || rule->info.file == *file) chosen.insert(rule->number());
  }
  transferWindows(archive, chosen);
  for (const auto& rule : rules_) {
    if (chosen.contains(rule->number())) archive.record("rule", [&](Archive& own) { rule->save(own); });
  }
  transferReports(archive, chosen);
}

void RuleBook::restore(std::span<const RuleFile> files, Archive& archive) {
  dropIdleWindows();
  transferSuspensions(archive, {});
  // All conclusions and windows must be there before any rule is connected, or it would take them for changes.
  Batch batch;
  for (const RuleFile& file : files) {
    for (Planned& planned : admit(file, walkOf(file), {}, archive.version() == 1)) batch.push_back(std::move(planned));
    if (std::any_of(file.rules.begin(), file.rules.end(), readsClock)) timeline_.showClock();
  }
  suspended_.clear();
  transferWindows(archive, {});
  enlist(batch, &archive);
  std::set<std::size_t> restored;
  for (const auto& rule : std::span(rules_).last(batch.size())) restored.insert(rule->number());
  transferReports(archive, restored);
  sortByNumber();
  dropIdleWindows();
  try {
    database_.endStep();
  } catch (const Error& repeated) {
    database_.observer.onWarning(repeated.what());
  }
}

void RuleBook::transferAgenda(Archive& archive) {
  std::vector<Instance> instances;
  for (Instance instance; database_.agenda.pop(instance);) instances.push_back(instance);
  const auto requeue = [&](const Instance& instance) {
    instance.rule->requeue(instance);
    database_.agenda.endStep();
  };
  std::for_each(instances.begin(), instances.end(), requeue);
  archive.list(instances, [&](Instance& instance) {
    const std::size_t number = archive.pass(archive.isReading() ? 0 : instance.rule->info.number);
    const auto isEarlier = [&](const auto& rule) { return rule->info.number < number; };
    const auto found = std::partition_point(rules_.begin(), rules_.end(), isEarlier);
    if (found == rules_.end()) throw Error("the stored state has an instance of a rule that it lacks");
    (*found)->transferInstance(archive, instance.row);
    archive(instance.isAdded);
    instance.rule = found->get();
    if (archive.isReading()) requeue(instance);
  });
}

}  // namespace weir::engine
