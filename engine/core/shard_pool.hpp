#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "engine/core/shard.hpp"

namespace weir::engine {

/// The shards, and the threads that take each of them through the parcels in order. The lead's thread takes a turn too
/// whenever it would have to wait, so the others need only fill the remaining cores.
class ShardPool {
 public:
  /// Its functions are for the lead's thread.
  ShardPool(Engine& lead, std::size_t count);
  ShardPool(const ShardPool&) = delete;
  ShardPool& operator=(const ShardPool&) = delete;
  ~ShardPool();

  /// Sending more than this many parcels ahead gains nothing.
  static constexpr std::size_t kDepth = 8;

  std::size_t size() const { return seats_.size(); }
  /// Only while no parcel is out.
  Engine& engine(std::size_t number) { return seats_[number].shard->engine(); }
  /// The parcels that have been sent, and not received.
  std::size_t parcelsOut() const { return out_.size(); }
  void send(std::unique_ptr<Parcel> parcel);
  /// The oldest parcel, once all shards have done it. Without `waits`, null if they have not. Throws what the lead's
  /// poll() does.
  std::unique_ptr<Parcel> receive(bool waits);

 private:
  struct Seat {
    std::unique_ptr<Shard> shard;
    Attachment pulses;
    std::size_t done = 0;  ///< of the parcels that are out
    bool isTaken = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  std::size_t doneByAll() const;
  /// Takes some shard through its next parcel, if one is free and has any. `last` is the thread's latest seat.
  bool takeTurn(Lock& lock, Seat*& last);
  void serve();
  void watch();
  /// Gives up the work of the shards that have done this many of the parcels that are out.
  void haltBeyond(std::size_t parcels);
  void stop();

  Engine& lead_;
  std::thread::id leadThread_ = std::this_thread::get_id();
  Seat* leadSeat_ = nullptr;
  std::vector<Seat> seats_;
  std::deque<std::unique_ptr<Parcel>> out_;
  std::size_t needed_ = SIZE_MAX;  ///< how many of those count; none does after the first with a failure
  bool isStopping_ = false;
  std::mutex mutex_;
  std::condition_variable hasWork_;
  std::condition_variable hasProgress_;  ///< for the lead
  std::condition_variable stopping_;
  std::vector<std::thread> threads_;
};

}  // namespace weir::engine
