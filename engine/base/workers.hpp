#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>

namespace weir::engine {

/// The caller's thread, and perhaps a second one that shares short bursts of work with it.
class Workers {
 public:
  using Task = std::function<void(std::size_t number, bool isOnHelper)>;

  Workers() = default;
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Runs the tasks 0 to `count` - 1, each on whichever thread is free, and returns when all are done.
  void run(std::size_t count, const Task& task);
  template <class First, class Second>
  void runBoth(const First& first, const Second& second) {
    run(2, [&](std::size_t number, bool) { number == 0 ? first() : second(); });
  }

  bool hasHelper = false;  ///< it starts when there is first work for it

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
