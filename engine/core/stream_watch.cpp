#include "engine/core/stream_watch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace weir::engine {
namespace {

constexpr std::uint64_t kLongStream = 10000;

bool isDefault(const Quad& quad) { return quad[kGraph] == id::kDefaultGraph; }

std::string growthWarning() {
  return fmt::format("warning: the store keeps growing, because nothing removes events; {}", kGrowthAdvice);
}

}  // namespace

void StreamWatch::noteGraphs(std::span<const Quad> quads, bool isBackground) {
  hasDefaultGraph_ = hasDefaultGraph_ || std::ranges::any_of(quads, isDefault);
  hasNamedGraph_ = hasNamedGraph_ || !std::ranges::all_of(quads, isDefault);
  if (!hasNamedGraph_ && !isBackground && !quads.empty()) ++unnamed_;
}

bool StreamWatch::noteUnit(std::span<const Quad> quads, const InputOptions& options) {
  assert(!quads.empty());
  // Statements that stay may be the static data before the events.
  if (!hasNamedGraph_) return unnamed_ == kLongStream && options.policy.has(Policy::Operation::Remove);
  if (isDefault(quads[0])) return false;
  if (options.unit == UnitKind::Document || !options.graph.empty()) return false;
  const bool stays = !options.policy.has(Policy::Operation::Remove) && !options.retiresUnits();
  if (stays && !hasTimes_ && events_ < kLongStream)
    hasTimes_ = runtime_.timeline.stamps.stampOf(quads).time.has_value();
  keepsEvents_ = keepsEvents_ || stays;
  return ++events_ == kLongStream;
}

std::vector<std::string> StreamWatch::ofLongStream(const std::string& inputName, const InputOptions& options) {
  std::vector<std::string> warnings = ofEndedStream();
  if (mayGrow() && !options.retiresUnits() && runtime_.database.store.size(Space::Named) >= kLongStream / 2)
    warnings.push_back(inputName + ": " + growthWarning());
  return warnings;
}

std::vector<std::string> StreamWatch::ofEndedStream() {
  if (hasNamedGraph_ == hasDefaultGraph_) return {};
  if (hasNamedGraph_) return lint_.ofEmptyDefaultGraph();
  // A background is in the default graph whatever the events will be like.
  return unnamed_ > 0 && runtime_.database.store.size(Space::Named) == 0 ? lint_.ofNoNamedGraphs()
                                                                         : std::vector<std::string>();
}

std::vector<std::string> StreamWatch::ofGrowthToCome() const {
  if (const std::string warning = lint_.ofGraphsThatPileUp(); !warning.empty()) return {warning};
  if (keepsEvents_ && hasTimes_ && mayGrow()) return {growthWarning()};
  return {};
}

}  // namespace weir::engine
