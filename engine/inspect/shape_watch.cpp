#include "engine/inspect/shape_watch.hpp"

#include "parser/sparql/scope.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {

void ShapeWatch::watch(const RuleFile& file) {
  hasHadShapes_ = hasHadShapes_ || file.shapes;
  if (file.shapes && !file.rules.empty()) shapes_[file.name] = file.shapes->name;
}

void ShapeWatch::watch(const ast::Rule& rule, const RuleFile& file) {
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) {
    if (pattern.term.text == parser::iri::kViolations)
      readers_.try_emplace(file.name, Origin{file.source, pattern.term.span});
  });
}

void ShapeWatch::forget(const std::string& file) {
  shapes_.erase(file);
  readers_.erase(file);
}

std::vector<std::string> ShapeWatch::review() {
  std::vector<std::string> warnings;
  for (const auto& entry : std::exchange(readers_, {})) {
    if (!hasHadShapes_)
      warnings.push_back(entry.second.warning("this graph is empty without shapes; load some with --shapes"));
  }
  const Maintainer* maintainer = runtime_.database.existingMaintainer();
  if (shapes_.empty() || maintainer == nullptr || runtime_.counters.quads == 0) return warnings;
  for (const auto& rule : maintainer->rules()) {
    if (rule->derivations > 0 && rule->name().ends_with("/target")) shapes_.erase(rule->file);
  }
  for (const auto& entry : std::exchange(shapes_, {})) {
    warnings.push_back(entry.second +
                       ": warning: no node of the data has been the target of a shape, so nothing was validated; check "
                       "the namespaces, and load the ontology as data if the targets are superclasses");
  }
  return warnings;
}

}  // namespace weir::engine
