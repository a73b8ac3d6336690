#include "engine/core/shard.hpp"

#include "engine/base/prefetch.hpp"

namespace weir::engine {

Shard::Shard(std::size_t number, const Engine& model) : number_(number) {
  constexpr std::uint64_t kLabelsForEach = 1'000'000'000'000;
  EngineOptions options = model.options();
  options.threads = 1;
  engine_.configure(options, model.defaults());
  engine_.terms().labels.count = (number + 1) * kLabelsForEach;
  thread_ = std::thread([this] { run(); });
}

Shard::~Shard() {
  engine_.interrupt();
  {
    const std::lock_guard lock(mutex_);
    isStopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Shard::send(Parcel& parcel) {
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&parcel);
  }
  changed_.notify_all();
}

bool Shard::hasDone(std::uint64_t parcels, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return done_ >= parcels ||
         (patience.count() > 0 && changed_.wait_for(lock, patience, [&] { return done_ >= parcels; }));
}

void Shard::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return isStopping_ || !waiting_.empty(); });
    if (isStopping_) return;
    Parcel& parcel = *waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    if (!hasFailed_) work(parcel);
    lock.lock();
    ++done_;
    changed_.notify_all();
  }
}

/// The lead has written the parcel on another core, so each line of it would be a miss.
void Shard::prefetchAfter(std::size_t step, const Parcel& parcel) const {
  constexpr std::size_t kAhead = 8;
  if (step + 2 * kAhead >= parcel.steps.size()) return;
  prefetchBytes(&parcel.steps[step + 2 * kAhead], sizeof(Parcel::Step));
  if (const Parcel::Step& soon = parcel.steps[step + kAhead]; soon.isFor(number_)) parcel.terms.prefetch(soon.quads);
}

void Shard::work(Parcel& parcel) {
  known_.clear();
  intake_ = nullptr;
  try {
    for (std::size_t i = 0; i < parcel.steps.size(); ++i) {
      prefetchAfter(i, parcel);
      recorder_.startStep(parcel.logs[number_], i);
      process(parcel.steps[i], parcel);
    }
  } catch (const std::exception&) {
    hasFailed_ = true;
    recorder_.onFailure();
  }
}

void Shard::process(const Parcel::Step& step, const Parcel& parcel) {
  if (step.intake == nullptr) return parcel.task(engine_);
  if (std::exchange(intake_, step.intake) != step.intake) {
    engine_.adopt(intake_->options);
    place_.file = intake_->name;
  }
  if (!step.isFor(number_)) {
    if (step.time) engine_.runtime_.keepPace(*step.time, step.isTimeNumeric);
    return;
  }
  if (std::exchange(knownIn_, engine_.terms().epoch()) != engine_.terms().epoch()) known_.clear();
  parcel.terms.unpack(step.quads, engine_.terms(), known_, quads_);
  place_.line = step.line;
  place_.column = step.column;
  engine_.noteUnit(quads_, intake_->options, intake_->name);
  engine_.runtime_.submit(quads_, intake_->policy, place_);
}

}  // namespace weir::engine
