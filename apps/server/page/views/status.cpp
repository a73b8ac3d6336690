#include "apps/server/page/views/views.hpp"
#include "engine/shapes/compiler.hpp"

namespace weir::engine::page {

Json status(DurableEngine& durable, bool isDiskFull) {
  static const Journal::Number run = journalTime(wallClock());
  const Runtime& runtime = durable.engine().runtime();
  Json files = Json::array();
  Json shapeNames = Json::array();
  for (const LoadedFile& file : durable.engine().files()) {
    if (file.hasShapes()) {
      shapeNames.push_back(file.name.substr(shapes::kFilePrefix.size()));
      continue;
    }
    files.push_back({{"name", file.name},
                     {"version", checksumOf(file.source->text)},
                     {"isEntailment", file.isLibrary},
                     {"isBuiltIn", file.isBuiltIn}});
  }
  const std::optional<Nanoseconds>& clock = runtime.timeline.clock();
  return {{"run", run},
          {"units", runtime.counters.units},
          {"late", runtime.counters.late},
          {"results", durable.feeds.results},
          {"quads", runtime.database.store.size()},
          {"clock", clock ? Json(journalTime(*clock)) : Json()},
          {"isDiskFull", isDiskFull},
          {"shapes", std::move(shapeNames)},
          {"files", std::move(files)}};
}

}  // namespace weir::engine::page
