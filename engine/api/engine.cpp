#include <fmt/core.h>

#include "engine/api/state.hpp"
#include "engine/api/terms.hpp"

namespace weir {
namespace {

/// Lets the options use the prefixes of a query or an update, as on the command line.
engine::RuleFile announced(engine::RuleFile file, engine::Engine& core) {
  core.announce(file, false, false);
  core.adopt(core.defaults());
  return file;
}

}  // namespace

Engine::Engine() : state_(std::make_unique<State>()) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

void Engine::onResult(std::function<void(const Result&)> callback) {
  state_->call([&] { state_->setResultCallback(std::move(callback)); });
}

void Engine::onMessage(std::function<void(const std::string&)> callback) {
  state_->call([&] { state_->setMessageCallback(std::move(callback)); });
}

void Engine::onPulse(std::function<void()> callback) {
  state_->call([&] { state_->setPulseCallback(std::move(callback)); });
}

void Engine::defineFunction(const std::string& iri, Function function) {
  using engine::Value;
  const auto adapted = [iri, function = std::move(function)](std::span<const Value> values, engine::Dictionary& terms,
                                                             engine::Scratch&) {
    std::vector<Term> arguments;
    for (const Value& value : values) {
      if (value.isNone()) return Value{};
      arguments.push_back(engine::toPublic(value, terms));
    }
    try {
      const std::optional<Term> result = function(arguments);
      return result ? terms[engine::fromPublic(*result, terms)] : Value{};
    } catch (const std::exception& error) {
      throw parser::Error(fmt::format("<{}>: {}", iri, error.what()));
    }
  };
  state_->call([&] { state_->core.define(iri, adapted); });
}

Result Engine::query(std::string_view text) {
  Result result;
  state_->callCancellably([&] {
    result = state_->answer(announced(state_->parse("<query>", text, parser::Language::Query), state_->core));
  });
  return result;
}

void Engine::update(std::string_view text) {
  state_->callCancellably([&] {
    engine::Engine& core = state_->core;
    const engine::RuleFile request = announced(state_->parse("<update>", text, parser::Language::Update), core);
    try {
      state_->cancellation.whileUnchanged([&] { core.update(request); });
    } catch (const engine::Cancelled&) {
      core.abandon();
      throw;
    }
  });
}

void Engine::interrupt() {
  state_->core.interrupt();
  state_->core.requestPulse();
}

void Engine::cancel(Stop stop) { state_->cancellation.ask(stop); }

}  // namespace weir
