#include "engine/core/batch.hpp"

#include "engine/core/engine.hpp"
#include "engine/core/screening.hpp"

namespace weir::engine {

Batch::Batch(Engine& engine, std::unique_ptr<parser::PieceReader> reader, GraphFormat format,
             const InputOptions& options, std::uint64_t scope)
    : engine_(engine),
      units_(engine.terms()),
      unitPolicy_(engine.unitPolicyOf(options)),
      firstScope_(scope),
      lastScope_(scope) {
  engine.adopt(options);
  const auto warn = [this](const std::string& warning) { warnings_.push_back(warning); };
  UnitReader all(std::move(reader),
                 {options.unit,
                  engine.graphOf(options),
                  options.scopesBlanksToUnit,
                  {},
                  warn,
                  format == GraphFormat::NQuads,
                  true,
                  options.topic,
                  true},
                 engine.terms(), lastScope_);
  const Stamps& stamps = engine.runtime_.timeline.stamps;
  while (all.next()) {
    units_->push_back({all.quads(), all.place(), options.isBackground ? Stamps::Stamp{} : stamps.stampOf(all.quads())});
    if (all.isPatch()) units_->back().deletes = all.deletes();
  }
}

void Batch::checkJumps(std::optional<Nanoseconds> clock, const std::string& name) const {
  std::optional<Nanoseconds> latest;
  for (const Unit& unit : *units_) engine_.runtime_.checkJump(unit.stamp, latest, unit.place);
  engine_.runtime_.checkJump({clock}, latest, {name});
}

void Batch::screen() {
  if (!engine_.screensUnits()) return;
  Screening screening(engine_.runtime_, engine_.prefixes());
  for (const Unit& unit : *units_)
    screening.admit(unit.quads, unit.deletes ? &*unit.deletes : nullptr, *unitPolicy_, unit.place);
  screening.finish();
}

void Batch::process(const std::function<void(const Unit&)>& afterEach) {
  if (firstScope_ == engine_.naming_.scopes) engine_.naming_.scopes = lastScope_;
  for (Unit& unit : *units_) {
    if (unit.deletes) {
      engine_.applyPatch(std::move(*unit.deletes), std::move(unit.quads));
    } else {
      engine_.noteQuads(unit.quads, unitPolicy_->isBackground);
      engine_.runtime_.submit(unit.quads, unitPolicy_, unit.place);
    }
    unit.quads = std::vector<Quad>();
    afterEach(unit);
  }
}

}  // namespace weir::engine
