// The public engine's shapes.
#include <fmt/core.h>

#include "engine/api/state.hpp"
#include "engine/shapes/compiler.hpp"
#include "engine/shapes/report.hpp"

namespace weir {
namespace {

engine::RuleFile builtInQuery(std::string_view text) {
  engine::RuleFile file =
      engine::RuleFile::parse(std::string(text), "violations", {"violations"}, parser::Language::Query);
  file.isBuiltIn = true;
  return file;
}

}  // namespace

void Engine::loadShapes(const std::string& name, std::string_view text, Format format) {
  state_->callCancellably([&] {
    engine::Engine& core = state_->core;
    engine::shapes::ShapesGraph graph(name);
    graph.read(std::make_unique<parser::StringSource>(text), static_cast<engine::GraphFormat>(format),
               core.fileOptions(name, engine::fileIriOf(name), core.defaults()),
               {&core.options().contexts, &core.options().remote});
    core.loadShapes(engine::shapes::compile(graph));
  });
}

void Engine::loadShapeFiles(const std::string& name, const std::vector<std::string>& paths) {
  state_->callCancellably([&] {
    engine::Engine& core = state_->core;
    engine::shapes::ShapesGraph graph(name);
    for (const std::string& path : paths) core.readShapes(path, core.defaults(), graph);
    core.loadShapes(engine::shapes::compile(graph));
  });
}

void Engine::unloadShapes(const std::string& name) {
  state_->callCancellably([&] {
    const std::string file = std::string(engine::shapes::kFilePrefix) + name;
    if (state_->core.fileNamed(file) == nullptr)
      throw engine::UsageError(fmt::format("no shapes named \"{}\" are loaded", name));
    state_->core.unload(file);
  });
}

Result Engine::violations() {
  Result result;
  state_->call([&] { result = state_->answer(builtInQuery(engine::shapes::kTableQuery)); });
  return result;
}

Result Engine::validationReport() {
  Result result;
  state_->call([&] { result = state_->answer(builtInQuery(engine::shapes::kReportQuery)); });
  return result;
}

}  // namespace weir
