#include "apps/cli/preparation.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <filesystem>

#include "apps/cli/questions.hpp"
#include "apps/cli/rule_loading.hpp"
#include "apps/cli/validation.hpp"
#include "engine/core/libraries.hpp"

namespace weir::engine {
namespace {

namespace fs = std::filesystem;

void checkNames(const Script& script, const ParsedFiles& files, const std::set<std::string>& chosenAmong) {
  for (const Action& action : script.actions) {
    for (const auto* list : {&action.options.skippedRules, &action.options.onlyRules}) {
      for (const std::string& name : *list) {
        if (chosenAmong.contains(name)) continue;
        throw UsageError(fmt::format("--{}-rules: no rule loaded after it is named \"{}\"",
                                     list == &action.options.onlyRules ? "only" : "skip", parser::excerpt(name)));
      }
    }
    const auto hasRule = [&](const auto& entry) {
      return std::any_of(entry.second.rules.begin(), entry.second.rules.end(),
                         [&](const ast::Rule& rule) { return rule.annotations.name == action.value; });
    };
    if (action.kind == Action::Kind::WhyNot && std::none_of(files.begin(), files.end(), hasRule)) {
      throw UsageError(fmt::format("--why-not: no rule is named \"{}\"", parser::excerpt(action.value)));
    }
  }
}

/// Some mistakes only show when a rule is planned, so that is tried on an engine of its own first. Generated files of
/// many rules are left out unless they use time, as most such mistakes are in windows and patterns.
void tryPlanning(const ParsedFiles& files, const EngineOptions& settings) {
  constexpr std::size_t kManyRules = 1000;
  Engine trial;
  trial.configure(settings, {});
  const Attachment silence = trial.onMessage([](const std::string&) {});
  for (const auto& [action, file] : files) {
    const bool isBuiltIn = file.isLibrary && entailmentLibraries().contains(action->value);
    if (action->kind <= Action::Kind::Query && !isBuiltIn && (file.rules.size() < kManyRules || file.usesTime()))
      trial.check(file);
  }
}

RuleFile fileOf(const Action& action, const Script& script, Engine& engine) {
  if (script.validates && &action == &script.actions.back()) return reportQuery(script);
  if (action.kind != Action::Kind::Shapes) return parseRules(action, engine);
  Scratch scratch;
  const Id now = engine.terms().intern(makeInstant(Type::DateTime, wallClock(), 0, scratch));
  return compileShapes(action, script.validates ? std::optional(TermWriter(engine.terms()).text(now)) : std::nullopt,
                       engine);
}

}  // namespace

ParsedFiles prepare(const Script& script, Engine& engine) {
  ParsedFiles files;
  std::set<std::string> names;
  for (const Action& action : script.actions) {
    if (action.kind == Action::Kind::Input && !hasConnector(action.value)) {
      isRemote(action.value) ? void(script.settings.remote.check(action.value)) : checkReadable(action.value);
    }
    if (action.kind == Action::Kind::Why) termsOfWhy(action.value);
    if (!action.parsesRules()) continue;
    RuleFile& file = files[&action] = fileOf(action, script, engine);
    if (action.isStanding()) chooseRules(file, action.options, names);
    const auto isChosen = [&](const ast::Rule& rule) {
      return std::ranges::count(action.options.onlyRules, rule.annotations.name) > 0;
    };
    if (action.kind == Action::Kind::Shapes && !action.options.onlyRules.empty() &&
        std::ranges::none_of(file.rules, isChosen))
      engine.say(displayName(action.value) +
                 ": warning: --only-rules leaves out all these shapes; put it after --shapes");
  }
  checkNames(script, files, names);
  tryPlanning(files, script.settings);
  return files;
}

void announce(const ParsedFiles& files, bool watchesQueries, Engine& engine) {
  for (const auto& [action, file] : files)
    engine.announce(file, action->isStanding(), action->isStanding() || watchesQueries);
}

void applyAction(const Action& action, const ParsedFiles& files, Engine& engine) {
  switch (action.kind) {
    case Action::Kind::Update: return engine.update(files.at(&action));
    case Action::Kind::Advance: return engine.advanceTo(action.time);
    case Action::Kind::Execute: return engine.execute();
    default: assert(action.isStanding()); return engine.start(files.at(&action));
  }
}

void checkOutputs(const Script& script, const std::vector<std::string>& paths) {
  std::set<fs::path> written;
  std::error_code ignored;
  for (const std::string& path : paths) {
    if (path.empty() || path == "-" || fs::is_other(path, ignored)) continue;
    if (!written.insert(fs::weakly_canonical(fs::absolute(path, ignored), ignored)).second) {
      throw UsageError(fmt::format("{}: two kinds of output would overwrite each other", path));
    }
    const auto isRead = [&](const Action& action) { return fs::equivalent(action.value, path, ignored); };
    for (const Action& action : script.actions) {
      if (action.kind <= Action::Kind::Input && (isRead(action) || std::ranges::any_of(action.further, isRead))) {
        throw UsageError(fmt::format("{}: an output would overwrite this input", path));
      }
    }
  }
}

void failIfSkipped(const Engine& engine, std::uint64_t before) {
  const std::uint64_t count = engine.skipped() - before;
  if (count > 0) throw Error(fmt::format("{} malformed unit{} skipped", count, count == 1 ? " was" : "s were"));
}

void limitMemory(std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
  setrlimit(RLIMIT_DATA, &limit);
}

}  // namespace weir::engine
