#include "engine/base/workers.hpp"

#include <chrono>
#include <utility>

namespace weir::engine {

Workers::~Workers() {
  if (!thread_.joinable()) return;
  state_ = State::Stopping;
  state_.notify_all();
  thread_.join();
}

/// Bursts follow each other more closely than a sleeping thread can be woken, so it stays awake for a moment.
void Workers::waitWhile(State state) const {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  while (state_ == state && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  state_.wait(state);
}

void Workers::work(bool isOnHelper, std::exception_ptr& failure) {
  try {
    for (std::size_t number = next_++; number < count_; number = next_++) (*task_)(number, isOnHelper);
  } catch (...) {
    failure = std::current_exception();
  }
}

void Workers::serve() {
  while (state_ != State::Stopping) {
    waitWhile(State::Idle);
    State expected = State::Offered;
    if (!state_.compare_exchange_strong(expected, State::Working)) continue;
    work(true, failure_);
    state_ = State::Idle;
    state_.notify_all();
  }
}

void Workers::run(std::size_t count, const Task& task) {
  if (!hasHelper || count < 2) {
    for (std::size_t number = 0; number < count; ++number) task(number, false);
    return;
  }
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  count_ = count;
  task_ = &task;
  next_ = 0;
  state_ = State::Offered;
  state_.notify_all();
  std::exception_ptr failure;
  work(false, failure);
  if (State expected = State::Offered; !state_.compare_exchange_strong(expected, State::Idle))
    waitWhile(State::Working);
  if (failure_) failure = std::exchange(failure_, {});
  if (failure) std::rethrow_exception(failure);
}

}  // namespace weir::engine
