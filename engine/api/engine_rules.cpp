// The public engine's standing rules.
#include <fmt/core.h>

#include "engine/api/state.hpp"
#include "engine/core/libraries.hpp"
#include "engine/io/decompression.hpp"
#include "engine/io/file_source.hpp"

namespace weir {
namespace {

bool hasRulesNamed(const engine::Engine& core, const std::string& name) {
  const engine::LoadedFile* file = core.fileNamed(name);
  return file != nullptr && !file->rules.empty();
}

void loadAsNew(const engine::RuleFile& file, engine::Engine& core) {
  if (hasRulesNamed(core, file.name))
    throw engine::UsageError(fmt::format("rules named \"{}\" are loaded already", file.name));
  if (core.fileNamed(file.name) != nullptr) core.unload(file.name);
  core.load(file);
}

}  // namespace

void Engine::loadRules(const std::string& name, std::string_view text) {
  state_->callCancellably([&] { loadAsNew(state_->parse(name, text, parser::Language::Rules), state_->core); });
}

void Engine::loadRuleFile(const std::string& name, const std::string& path) {
  state_->callCancellably([&] {
    engine::Engine& core = state_->core;
    const parser::Options options =
        core.fileOptions(engine::displayName(path), engine::fileIriOf(path), core.defaults());
    auto source = engine::decompressed(engine::openFile(path, [&core] { core.whileWaiting(); }), options.name);
    std::string text = parser::readRuleText(std::move(source), options);
    loadAsNew(engine::RuleFile::parse(std::move(text), name, options, parser::Language::Rules), core);
  });
}

void Engine::loadLibrary(const std::string& name) {
  state_->callCancellably([&] {
    engine::RuleFile file =
        state_->parse(name, engine::libraryNamed(engine::ruleLibraries(), name), parser::Language::Rules);
    file.isBuiltIn = true;
    loadAsNew(file, state_->core);
  });
}

std::vector<Rule> Engine::rulesOf(const std::string& name) {
  std::vector<Rule> rules;
  state_->call([&] {
    const engine::LoadedFile* loaded = state_->core.fileNamed(name);
    if (loaded == nullptr) return;
    const engine::RuleFile file = loaded->parse();
    for (const ast::Rule& rule : file.rules) {
      const engine::RuleInfo info = engine::RuleInfo::of(rule);
      rules.push_back({info.name, info.selects ? info.variables : std::vector<std::string>{}, info.constructs});
    }
  });
  return rules;
}

void Engine::unloadRules(const std::string& name) {
  state_->callCancellably([&] {
    if (!hasRulesNamed(state_->core, name))
      throw engine::UsageError(fmt::format("no rules named \"{}\" are loaded", name));
    state_->core.unload(name);
  });
}

}  // namespace weir
