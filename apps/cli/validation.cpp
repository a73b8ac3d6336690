#include "apps/cli/validation.hpp"

#include <fmt/core.h>

#include "engine/shapes/report.hpp"

namespace weir::engine {

void settleValidation(Script& script) {
  std::vector<Action>& actions = script.actions;
  const bool hasShapes = std::ranges::count(actions, Action::Kind::Shapes, &Action::kind) > 0;
  if (script.command == Script::Subcommand::Publish && hasShapes)
    throw UsageError("weir publish sends no shapes; give --shapes to each worker");
  if (script.command != Script::Subcommand::Validate) {
    if (script.reportsInTable) throw UsageError("--format=table is for weir validate; rows have --select-format=table");
    if (script.settings.rejectsViolations && !hasShapes && script.command == Script::Subcommand::Run &&
        !script.isPrelude && script.state.folder.empty())
      throw UsageError("--on-violation=reject needs --shapes");
    const auto shapes = std::ranges::find(actions, Action::Kind::Shapes, &Action::kind);
    const auto isInput = [](const Action& action) { return action.kind == Action::Kind::Input; };
    const auto isStream = [&](const Action& action) { return isInput(action) && !action.options.isBackground; };
    if (script.settings.rejectsViolations && hasShapes && script.command == Script::Subcommand::Run &&
        !script.isPrelude && std::any_of(actions.begin(), shapes, isStream) &&
        std::none_of(shapes, actions.end(), isInput))
      throw UsageError("--on-violation=reject: put --shapes before the inputs that it is to judge");
    return;
  }
  if (!hasShapes) throw UsageError("weir validate needs --shapes");
  if (std::ranges::count(actions, Action::Kind::Input, &Action::kind) == 0)
    throw UsageError("weir validate needs data, after -i");
  if (script.settings.rejectsViolations || script.shards > 0)
    throw UsageError("weir validate takes no --on-violation=reject or --shards; a run with --shapes does");
  for (Action& action : actions) {
    if (hasConnector(action.value))
      throw UsageError("weir validate needs inputs that end; a run with --shapes takes others");
    // Each named graph stays, and is validated by itself as it would be in a stream.
    action.options.policy = {};
    action.options.isBackground = true;
    action.options.defersInputs = false;
  }
  const auto placeOf = [](const Action& action) {
    return action.kind == Action::Kind::Shapes
               ? 1
               : (action.kind == Action::Kind::Query || action.kind == Action::Kind::Dump ||
                          action.kind >= Action::Kind::Why
                      ? 2
                      : 0);
  };
  std::ranges::stable_sort(actions, {}, placeOf);
  actions.push_back({Action::Kind::Query, {}, script.current});
  if (script.reportsInTable && !script.outputs.selectFormat) script.outputs.selectFormat = RowFormat::Table;
  if (script.outputs.selectFormat == RowFormat::Table && script.reportsInTable) script.outputs.usesPrefixes = true;
  if (!script.outputs.constructFormat) script.outputs.constructFormat = GraphFormat::Turtle;
  script.command = Script::Subcommand::Run;
  script.validates = true;
}

RuleFile reportQuery(const Script& script) {
  RuleFile file = RuleFile::parse(std::string(script.reportsInTable ? shapes::kTableQuery : shapes::kReportQuery),
                                  "report", {"report"}, parser::Language::Query);
  file.isBuiltIn = true;
  return file;
}

void failUnlessConforming(Engine& engine) {
  std::uint64_t count = 0;
  engine.select(
      "SELECT ?result { GRAPH <urn:weir:violations> { ?result a <http://www.w3.org/ns/shacl#ValidationResult> } }",
      [&](const RuleInfo& /*rule*/, const Id* /*row*/) { ++count; });
  if (count > 0) throw Error(fmt::format("the data does not conform: {} result{}", count, count == 1 ? "" : "s"));
}

}  // namespace weir::engine
