#include "engine/core/shard_pool.hpp"

#include <algorithm>
#include <cassert>

namespace weir::engine {
namespace {

constexpr std::chrono::milliseconds kPatience{50};

}  // namespace

ShardPool::ShardPool(Engine& lead, std::size_t count) : lead_(lead), seats_(count) {
  for (std::size_t number = 0; number < count; ++number) {
    seats_[number].shard = std::make_unique<Shard>(number, lead);
    // The lead's pulses go on during its turn. What one throws is then the shard's failure.
    seats_[number].pulses = engine(number).onPulse([this] {
      if (std::this_thread::get_id() == leadThread_) lead_.poll();
    });
  }
  const std::size_t otherCores = std::max(std::thread::hardware_concurrency(), 2U) - 1;
  // A shard that waits for a SERVICE needs a thread, but no core.
  const std::size_t threads = lead.options().remote.allowsAny() ? count : std::min(count, otherCores);
  try {
    while (threads_.size() < threads) threads_.emplace_back([this] { serve(); });
    threads_.emplace_back([this] { watch(); });
  } catch (...) {
    stop();
    throw;
  }
}

ShardPool::~ShardPool() { stop(); }

void ShardPool::stop() {
  {
    const Lock lock(mutex_);
    isStopping_ = true;
  }
  hasWork_.notify_all();
  stopping_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ShardPool::send(std::unique_ptr<Parcel> parcel) {
  {
    const Lock lock(mutex_);
    out_.push_back(std::move(parcel));
  }
  hasWork_.notify_all();
}

std::unique_ptr<Parcel> ShardPool::receive(bool waits) {
  assert(!out_.empty());
  Lock lock(mutex_);
  while (doneByAll() == 0) {
    if (!waits) return nullptr;
    if (!takeTurn(lock, leadSeat_)) hasProgress_.wait_for(lock, kPatience);
    lock.unlock();
    lead_.poll();
    lock.lock();
  }
  for (Seat& seat : seats_) --seat.done;
  if (needed_ != SIZE_MAX && needed_ > 0) --needed_;
  std::unique_ptr<Parcel> oldest = std::move(out_.front());
  out_.pop_front();
  return oldest;
}

std::size_t ShardPool::doneByAll() const { return std::ranges::min_element(seats_, {}, &Seat::done)->done; }

bool ShardPool::takeTurn(Lock& lock, Seat*& last) {
  const auto isOpen = [&](const Seat& seat) { return !seat.isTaken && seat.done < out_.size(); };
  // A thread has its latest shard in its cache, and leaves it only when that is far ahead.
  if (last == nullptr || !isOpen(*last) || last->done >= doneByAll() + kDepth / 2) {
    Seat* slowest = nullptr;
    for (Seat& seat : seats_) {
      if (isOpen(seat) && (slowest == nullptr || seat.done < slowest->done)) slowest = &seat;
    }
    if (slowest == nullptr) return false;
    last = slowest;
  }
  Parcel& parcel = *out_[last->done];
  last->isTaken = true;
  lock.unlock();
  last->shard->work(parcel);
  lock.lock();
  last->isTaken = false;
  if (++last->done < out_.size()) hasWork_.notify_one();
  if (last->shard->hasFailed()) needed_ = std::min(needed_, last->done);
  haltBeyond(needed_);
  hasProgress_.notify_one();
  return true;
}

void ShardPool::haltBeyond(std::size_t parcels) {
  for (const Seat& seat : seats_) {
    if (seat.done < parcels) continue;
    seat.shard->engine().interrupt();
    seat.shard->engine().requestPulse();
  }
}

/// The lead may be in a turn when it is interrupted, and a signal handler cannot reach the shards.
void ShardPool::watch() {
  Lock lock(mutex_);
  while (!isStopping_ && !lead_.isInterrupted()) stopping_.wait_for(lock, kPatience);
  haltBeyond(0);
}

void ShardPool::serve() {
  Seat* last = nullptr;
  for (Lock lock(mutex_); !isStopping_;) {
    if (!takeTurn(lock, last)) hasWork_.wait(lock);
  }
}

}  // namespace weir::engine
