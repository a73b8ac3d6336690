#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>

namespace weir::engine {

/// A second thread that shares short bursts of work with the caller's.
class HelperThread {
 public:
  using Task = std::function<void(std::size_t number, bool isOnHelper)>;

  HelperThread() : thread_([this] { serve(); }) {}
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;
  ~HelperThread();

  /// Runs the tasks 0 to `count` - 1, each on whichever thread is free, and returns when all are done.
  void run(std::size_t count, const Task& task);

 private:
  enum class State { Idle, Offered, Working, Stopping };

  void serve();
  void work(bool isOnHelper, std::exception_ptr& failure);
  void waitWhile(State state) const;

  std::atomic<State> state_ = State::Idle;
  std::atomic<std::size_t> next_ = 0;
  std::size_t count_ = 0;
  const Task* task_ = nullptr;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace weir::engine
