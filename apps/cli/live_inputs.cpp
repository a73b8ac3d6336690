#include "apps/cli/live_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "apps/connect/envelope.hpp"
#include "apps/connect/merged_source.hpp"

namespace weir::engine {
namespace {

void takeMessage(const Message& message, const Address& address, InputOptions options, Engine& engine) {
  const std::string name = address.nameOf(message);
  Envelope envelope;
  try {
    envelope = Envelope::of(message, address.format);
  } catch (const Error& error) {
    throw parser::SyntaxError(fmt::format("{}: {}", name, error.what()));
  }
  if (envelope.hasRules()) {
    return engine.say(
        fmt::format("{}: warning: only a worker with --state takes rules from a broker, so \"{}\" is left out", name,
                    parser::excerpt(envelope.name)));
  }
  if (!envelope.base.empty()) options.base = envelope.base;
  const bool isBackground = envelope.kind == Envelope::Kind::Background;
  if (address.connector->hasTopics() && !isBackground) options.topic = message.subject;
  Input(engine, InputText{message.body, name, envelope.format, envelope.scope},
        isBackground ? options.asBackground() : options)
      .takeAll();
  engine.hearOf(envelope.clock);
}

void takeMessages(const std::vector<Message>& messages, const Address& address, InputOptions options, Engine& engine) {
  engine.adopt(options);
  if (options.base.empty()) options.base = address.iri();
  options.skipsErrors = options.skipsErrors || address.connector->hasTopics();
  for (const Message& message : messages) {
    try {
      takeMessage(message, address, options, engine);
    } catch (const Error& error) {
      // A fault such as a bad header ends a file, but of a stream it ends only this message.
      const bool isOfMessage =
          dynamic_cast<const parser::SyntaxError*>(&error) != nullptr || error.place().file == address.nameOf(message);
      if (!options.skipsErrors || !isOfMessage) throw;
      engine.say(error.what());
    }
  }
}

/// Gives each pipe a turn, and drops those that have ended. Returns whether any may have more at once.
bool takeFromPipes(std::list<Input>& pipes, Engine& engine) {
  constexpr int kUnitsInATurn = 256;
  bool hasMore = false;
  for (auto pipe = pipes.begin(); pipe != pipes.end();) {
    engine.adopt(pipe->options());
    int taken = 0;
    while (taken < kUnitsInATurn && pipe->take()) ++taken;
    hasMore = hasMore || taken == kUnitsInATurn;
    pipe = taken == kUnitsInATurn || pipe->isStarved() ? std::next(pipe) : pipes.erase(pipe);
  }
  return hasMore;
}

}  // namespace

RetryPolicy retryPolicyOf(Engine& engine) {
  return {engine.options().remote.timeout, [&engine] { engine.poll(); }, std::bind_front(&Engine::say, &engine)};
}

std::vector<const Action*> liveInputsOf(const Script& script) {
  const auto isSource = [](const Action& action) { return hasConnector(action.value); };
  const auto isStream = [](const Action& action) {
    return action.kind == Action::Kind::Input && !action.options.isBackground && !action.options.defersInputs &&
           isPipe(action.value);
  };
  auto first = std::find_if(script.actions.begin(), script.actions.end(), isSource);
  if (first == script.actions.end()) return {};
  while (first != script.actions.begin() && isStream(first[-1]) &&
         first[-1].options.policy.has(Policy::Operation::Remove))
    --first;
  std::vector<const Action*> live;
  for (const Action& action : std::span(first, script.actions.end())) {
    if (isSource(action) || isStream(action)) live.push_back(&action);
  }
  return live;
}

void followLiveInputs(const std::vector<const Action*>& inputs, Engine& engine) {
  using std::chrono::milliseconds;
  std::vector<const Action*> sources;
  std::vector<Address> addresses;
  std::list<Input> pipes;
  for (const Action* input : inputs) {
    if (hasConnector(input->value)) {
      sources.push_back(input);
      addresses.push_back(inputAddress(input->value, input->format, engine.options().partitioning));
    } else {
      pipes.emplace_back(engine, InputFile{input->value, input->format, false}, input->options);
    }
  }
  for (MergedSource merged(addresses, engine.options().remote, retryPolicyOf(engine));; engine.whileWaiting()) {
    const bool isBusy = takeFromPipes(pipes, engine);
    const auto [source, messages] = merged.next(milliseconds(isBusy ? 0 : kMillisecondsBetweenWaits));
    if (!messages.empty()) takeMessages(messages, addresses[source], sources[source]->options, engine);
  }
}

}  // namespace weir::engine
