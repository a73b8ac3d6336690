#include "engine/inspect/diagnostics.hpp"
#include "engine/inspect/scope_lint.hpp"

namespace weir::engine {

void Diagnostics::watch(const ast::Rule& rule, const RuleFile& file) {
  if (file.isLibrary) return;
  names_.noteMadeBy(rule);
  events_.noteMadeBy(rule);
  if (file.isBuiltIn) return;
  names_.watch(rule, file);
  events_.watch(rule, file);
  geometries_.watch(rule, file);
  shapes_.watch(rule, file);
}

void Diagnostics::forget(const std::string& file) {
  names_.forget(file);
  events_.forget(file);
  shapes_.forget(file);
}

std::vector<std::string> Diagnostics::review(bool isAtEnd) {
  std::vector<std::string> warnings = runtime_.rules.takeFailingExpressions();
  const auto add = [&](const std::vector<std::string>& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  if (hasUnits_ || (isAtEnd && runtime_.database.store.size() > 0)) add(names_.review(isAtEnd));
  add(geometries_.review());
  if (!seesAllEvents) return warnings;
  if (isAtEnd) add(events_.reviewChannels());
  if (isAtEnd) add(shapes_.review());
  add(events_.review(isAtEnd));
  add(alarms_.review(isAtEnd));
  return warnings;
}

std::vector<std::string> Diagnostics::reviewQuery(const RuleFile& file, std::uint64_t solutions) {
  const ast::Rule& query = file.rules.front();
  const bool mayBeEmpty = solutions == 0 || (query.query.grouped && query.query.groupBy.empty());
  if (!file.isUsers() || (!mayBeEmpty && !query.dataset.isRestricted())) return {};
  NameWatch names(runtime_);
  names.watch(query, file, !mayBeEmpty);
  names.noteStored();
  std::vector<std::string> warnings = names.review(true);
  if (!mayBeEmpty) return warnings;
  for (const UnboundVariable& variable : findUnboundVariables(query, file.instans)) {
    if (!variable.isSlip) warnings.push_back(file.source->warning(variable.span.offset, variable.cause));
  }
  return warnings;
}

}  // namespace weir::engine
