#include "engine/core/shard.hpp"

namespace weir::engine {

Shard::Shard(std::size_t number, const Engine& model) : number_(number) {
  constexpr std::uint64_t kLabelsForEach = 1'000'000'000'000;
  EngineOptions options = model.options();
  options.threads = 1;
  engine_.configure(options, model.defaults());
  engine_.terms().labels.count = (number + 1) * kLabelsForEach;
}

void Shard::work(Parcel& parcel) {
  if (hasFailed_) return;
  Cursor own{parcel.shares[number_], {parcel.shares[number_].pieces, engine_.terms()}};
  Cursor common{parcel.common, {parcel.common.pieces, engine_.terms()}};
  intake_ = nullptr;
  try {
    for (std::size_t next = 0; next < parcel.steps.size();) {
      recorder_.startStep(parcel.logs[number_], next);
      const Parcel::Step& step = parcel.steps.take(next);
      if (step.intake == nullptr) {
        parcel.task(engine_);
        continue;
      }
      if (std::exchange(intake_, step.intake) != step.intake) {
        engine_.adopt(intake_->options);
        place_.file = intake_->name;
      }
      if (step.owner == number_ || step.owner == Parcel::kAll) {
        submit(step.owner == number_ ? own : common);
      } else if (step.hasTime) {
        engine_.runtime_.keepPace(step.time, step.isTimeNumeric);
      }
    }
  } catch (const std::exception&) {
    hasFailed_ = true;
    recorder_.onFailure();
  }
}

void Shard::submit(Cursor& cursor) {
  const Parcel::Unit& unit = cursor.share.units.take(cursor.unit);
  if (unit.isPiece) {
    quads_.clear();
    cursor.pieces.next(quads_);
  } else {
    cursor.share.terms.unpack(cursor.share.stretches[cursor.stretch++], engine_.terms(), cursor.known, quads_);
  }
  place_.line = unit.line;
  place_.column = unit.column;
  engine_.noteUnit(quads_, intake_->options, intake_->name);
  engine_.runtime_.submit(quads_, intake_->policy, place_);
}

}  // namespace weir::engine
