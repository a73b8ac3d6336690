#include <fmt/core.h>

#include "apps/cli/preparation.hpp"
#include "apps/cli/subcommands.hpp"
#include "apps/server/serve.hpp"
#include "engine/core/input.hpp"

namespace weir::engine {
namespace {

/// Carries out the options that load files.
void fillServer(const Script& script, Engine& engine) {
  const ParsedFiles files = prepare(script, engine);
  announce(files, false, engine);
  for (const Action& action : script.actions) {
    if (hasConnector(action.value)) continue;
    engine.adopt(action.options);
    if (action.isStanding() && engine.fileNamed(files.at(&action).name) != nullptr)
      throw UsageError(
          fmt::format("{}: a server knows rule files by their stems, and has one of this name", action.value));
    if (action.kind == Action::Kind::Input) {
      Input(engine, InputFile{action.value, action.format}, action.options).takeAll();
      engine.release();
    } else {
      applyAction(action, files, engine);
    }
  }
}

}  // namespace

void serveScript(const Script& script, Engine& caller) {
  ServerOptions server = script.server;
  DurableOptions state = script.state;
  state.setup = {script.settings, {script.current}};
  state.outputs = script.outputs;
  for (const Action& action : script.actions) {
    if (hasConnector(action.value)) {
      server.sources.push_back(inputAddress(action.value, action.format, script.settings.partitioning));
      state.setup.inputs.push_back(action.options);
    } else {
      state.fill = [&script](Engine& engine) { fillServer(script, engine); };
    }
  }
  serve(server, state, std::bind_front(&Engine::say, &caller), std::bind_front(&Engine::isInterrupted, &caller));
}

}  // namespace weir::engine
