// The public engine's inputs and its clock.
#include <fmt/core.h>

#include "engine/api/options.hpp"
#include "engine/api/state.hpp"
#include "engine/api/terms.hpp"
#include "engine/core/input.hpp"
#include "parser/vocabulary.hpp"

namespace weir {
namespace {

/// `source` is an InputText or an InputFile.
template <class Source>
void takeUnits(const Source& source, const PushOptions& given, engine::Engine& core,
               engine::Cancellation& cancellation) {
  const engine::InputOptions options = engine::fromPublic(given, core.defaults());
  core.adopt(options);
  engine::Input input(core, source, options);
  // A document may take long to read, and that changes nothing, unless real time moves the clock meanwhile.
  if (options.unit == engine::UnitKind::Document && !core.options().followsWall) {
    bool hasUnit = false;
    cancellation.whileUnchanged([&] { hasUnit = input.read(); });
    if (hasUnit) input.process();
  }
  while (input.take()) cancellation.check();
}

}  // namespace

void Engine::push(std::string_view text, Format format) { push(text, PushOptions{format}); }

void Engine::push(std::string_view text, const PushOptions& options) {
  state_->callCancellably([&] {
    const auto format = static_cast<engine::GraphFormat>(options.format.value_or(Format::TriG));
    takeUnits(engine::InputText{text, "<input>", format}, options, state_->core, state_->cancellation);
  });
}

void Engine::pushFile(const std::string& path, const PushOptions& options) {
  state_->callCancellably([&] {
    engine::InputFile file{path, engine::inputFormatNamed(engine::suffixOf(path))};
    if (options.format) file.format = static_cast<engine::GraphFormat>(*options.format);
    takeUnits(file, options, state_->core, state_->cancellation);
  });
}

void Engine::push(const std::vector<Quad>& quads) { push(quads, PushOptions{}); }

void Engine::push(const std::vector<Quad>& quads, const PushOptions& options) {
  state_->callCancellably([&] {
    engine::Engine& core = state_->core;
    const engine::InputOptions input = engine::fromPublic(options, core.defaults());
    const engine::Id defaultGraph = core.graphOf(input);
    std::vector<engine::Quad> unit;
    for (const Quad& quad : quads) {
      unit.push_back(engine::fromPublic(quad, core.terms()));
      if (!quad.graph) unit.back()[engine::kGraph] = defaultGraph;
      if (quad.graph && parser::iri::isEngineGraph(quad.graph->value))
        throw engine::UsageError(fmt::format("<{}> is the engine's own graph", quad.graph->value));
    }
    core.push(unit, input, "<input>");
  });
}

void Engine::endInput() {
  state_->callCancellably([&] {
    state_->core.release();
    state_->core.review(true);
    state_->core.reviewStream(false);
  });
}

void Engine::advanceTo(std::chrono::system_clock::time_point time) {
  state_->callCancellably([&] { state_->core.advanceTo(std::chrono::nanoseconds(time.time_since_epoch()).count()); });
}

std::optional<std::chrono::system_clock::time_point> Engine::clock() {
  using std::chrono::nanoseconds;
  using std::chrono::system_clock;
  std::optional<system_clock::time_point> time;
  state_->call([&] {
    const std::optional<engine::Nanoseconds> now = state_->core.runtime().timeline.clock();
    if (!now) return;
    if (*now < nanoseconds::min().count() || *now > nanoseconds::max().count())
      throw parser::Error("the clock is outside the years 1678 to 2261, which a time_point can hold");
    time.emplace(std::chrono::duration_cast<system_clock::duration>(nanoseconds(static_cast<nanoseconds::rep>(*now))));
  });
  return time;
}

}  // namespace weir
