#include <fmt/core.h>

#include "apps/cli/live_inputs.hpp"
#include "apps/cli/preparation.hpp"
#include "apps/cli/subcommands.hpp"
#include "apps/connect/partition_router.hpp"
#include "apps/connect/sender.hpp"

namespace weir::engine {
namespace {

void sendInput(const Action& action, Engine& engine, PartitionRouter& router) {
  for (Input input(engine, InputFile{action.value, action.format}, action.options); input.read(); engine.safepoint()) {
    if (input.isPatch())
      throw UsageError(input.name() + ": weir publish sends no RDF Patch; run weir with this input and --patch-output");
    if (input.quads().empty()) continue;
    input.awaitTurn(false);
    action.options.isBackground ? router.addBackground(input.quads()) : router.addUnit(input.quads());
  }
}

void sendRules(const RuleFile& file, PartitionRouter& router) {
  const Envelope::Kind kind = file.isLibrary ? Envelope::Kind::Entailment : Envelope::Kind::Rules;
  router.addToAll({kind, {}, file.name, file.firstBase}, file.source->text);
}

}  // namespace

void publish(const Script& script, Engine& engine) {
  const std::uint64_t skippedBefore = engine.skipped();
  const ParsedFiles files = prepare(script, engine);
  for (const auto& [action, file] : files) {
    if (!action->options.skippedRules.empty() || !action->options.onlyRules.empty())
      throw UsageError("weir publish sends rule files whole, so it takes no --skip-rules or --only-rules");
  }
  announce(files, false, engine);
  const std::uint64_t number = newSenderNumber();
  Sender sender(number, engine.options().remote, retryPolicyOf(engine));
  PartitionRouter router(parseAddress(script.destination).subject, engine.partitioning(), number, engine.terms(),
                         engine.runtime().timeline.stamps, [&](std::vector<Message> messages) {
                           sender.sendInput(script.destination, std::move(messages));
                         });
  const Attachment flushing = engine.onIdle([&] { router.flush(); });
  try {
    for (const Action& action : script.actions) {
      engine.adopt(action.options);
      action.isStanding() ? sendRules(files.at(&action), router) : sendInput(action, engine, router);
    }
  } catch (const parser::SyntaxError&) {
    // The input ends here, and the good units before it count.
    router.flush();
    throw;
  }
  router.flush();
  if (router.lacksKeys()) {
    engine.say(fmt::format("warning: no unit had the property <{}>, so every partition got them all",
                           parser::excerpt(engine.partitioning().property)));
  }
  failIfSkipped(engine, skippedBefore);
}

}  // namespace weir::engine
