#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "engine/base/prefetch.hpp"

namespace weir::engine {

/// The caller's thread, and perhaps a second one that shares short bursts of work with it.
class alignas(kCacheLine) Workers {
 public:
  using Task = std::function<void(std::size_t number, bool isOnHelper)>;

  Workers() = default;
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Runs task 0 on the caller's thread, and the others below `count`, in order, on whichever thread is free.
  /// Returns when all are done.
  void run(std::size_t count, const Task& task);
  /// Has the helper, while it is idle, make the system supply the pages of memory that is about to be written. This
  /// replaces an earlier request. It changes no content, so the memory may be freed or moved meanwhile.
  void prefault(std::span<const std::byte> memory);

  bool hasHelper = false;  ///< it starts when there is first work for it

 private:
  enum class State { Idle, Offered, Working, Stopping };

  void call();
  void serve();
  bool prefaultSome();
  void work(std::size_t first, bool isOnHelper, std::exception_ptr& failure);

  std::atomic<State> state_ = State::Idle;
  std::atomic<std::size_t> next_ = 0;
  std::size_t count_ = 0;
  const Task* task_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<std::uint32_t> calls_ = 0;  ///< the helper sleeps until this changes
  std::mutex mutex_;
  std::span<const std::byte> unfaulted_;
  std::thread thread_;
};

}  // namespace weir::engine
