#include "engine/api/options.hpp"

#include <fmt/core.h>

#include "engine/api/state.hpp"
#include "engine/core/libraries.hpp"
#include "engine/expr/strings.hpp"
#include "engine/io/json/pointer.hpp"
#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir {
namespace {

using engine::UsageError;

static_assert(static_cast<int>(Operation::ExecuteRepeatSnapshot) ==
              static_cast<int>(engine::Policy::Operation::ExecuteRepeatSnapshot));
static_assert(static_cast<int>(Options::Unit::Message) == static_cast<int>(engine::UnitKind::Message));
static_assert(static_cast<int>(Format::RdfPatch) == static_cast<int>(engine::GraphFormat::Patch));

const std::string& checkedIri(const std::string& text, std::string_view field, std::string_view owner = "Options") {
  if (engine::canBeIri(text) && parser::isValidUtf8(text)) return text;
  throw UsageError(fmt::format("{}::{}: \"{}\" is not an IRI", owner, field, parser::excerpt(text)));
}

engine::Nanoseconds checkedLength(std::chrono::nanoseconds length, std::string_view field) {
  if (length.count() < 0) throw UsageError(fmt::format("Options::{} is negative", field));
  return length.count();
}

engine::InputOptions inputOptionsOf(const Options& options) {
  engine::InputOptions input;
  if (options.policy.empty()) throw UsageError("Options::policy is empty, so no unit would have any effect");
  input.policy.operations.clear();
  for (const Operation operation : options.policy)
    input.policy.operations.push_back(static_cast<engine::Policy::Operation>(operation));
  input.unit = static_cast<engine::UnitKind>(options.unit);
  if (!options.base.empty()) input.base = input.expand(checkedIri(options.base, "base"), {});
  input.rows.base = checkedIri(options.rowBase, "rowBase");
  for (const std::string& name : options.timeProperties)
    input.timeProperties.push_back(checkedIri(name, "timeProperties"));
  if (options.ttl) input.ttls.emplace_back("", checkedLength(*options.ttl, "ttl"));
  for (const std::string& name : options.latestBy) input.latestBy.push_back(checkedIri(name, "latestBy"));
  if (options.lateness) input.lateness = checkedLength(*options.lateness, "lateness");
  try {
    engine::json::parsePointer(options.jsonEvents);
  } catch (const parser::Error& error) {
    throw UsageError(fmt::format("Options::jsonEvents: {}", error.what()));
  }
  input.rows.jsonEvents = options.jsonEvents;
  return input;
}

engine::EngineOptions engineOptionsOf(const Options& options) {
  engine::EngineOptions whole;
  whole.usesTime =
      options.ttl || options.lateness || options.followsWallClock || options.reportsTimes || !options.latestBy.empty();
  whole.reportsTimes = options.reportsTimes;
  whole.followsWall = options.followsWallClock;
  whole.reportsChanges = options.reportsChanges;
  whole.failsOnInconsistency = options.failsOnInconsistency;
  whole.rejectsViolations = options.rejectsViolations;
  whole.maxFirings = options.maxFirings;
  whole.threads = options.threads;
  for (const std::string& prefix : options.allowedRemotes) {
    if (!engine::isRemote(prefix)) throw UsageError("Options::allowedRemotes must start with http:// or https://");
    whole.remote.allow(prefix);
  }
  try {
    for (const auto& [url, path] : options.contexts) whole.contexts.map(url, path);
  } catch (const parser::Error& error) {
    throw UsageError(fmt::format("Options::contexts: {}", error.what()));
  }
  return whole;
}

}  // namespace

engine::InputOptions engine::fromPublic(const PushOptions& options, const InputOptions& defaults) {
  InputOptions input = options.isBackground ? defaults.asBackground() : defaults;
  if (!options.graph.empty()) input.graph = checkedIri(options.graph, "graph", "PushOptions");
  if (!options.channel.empty()) input.channel = checkedIri(options.channel, "channel", "PushOptions");
  return input;
}

void Engine::configure(const Options& options) {
  state_->call([&] {
    engine::Engine& core = state_->core;
    core.configure(engineOptionsOf(options), inputOptionsOf(options));
    for (const std::string& name : options.entailment) {
      engine::RuleFile file =
          state_->parse(name, engine::libraryNamed(engine::entailmentLibraries(), name), parser::Language::Rules);
      file.isLibrary = file.isBuiltIn = true;
      core.load(file);
    }
  });
}

}  // namespace weir
