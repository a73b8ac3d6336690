#include "engine/base/workers.hpp"

#include <sys/mman.h>

#include <chrono>
#include <utility>

#include "engine/base/paged_array.hpp"
#include "engine/base/spin.hpp"

namespace weir::engine {
namespace {

/// Bursts follow each other more closely than a sleeping thread can be woken, so it stays awake for a moment.
template <class T>
void waitWhile(const std::atomic<T>& watched, T value) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  const auto hasChanged = [&] { return watched != value; };
  while (std::chrono::steady_clock::now() < end) {
    if (spinBriefly(hasChanged)) return;
  }
  watched.wait(value);
}

}  // namespace

Workers::~Workers() {
  if (!thread_.joinable()) return;
  state_ = State::Stopping;
  call();
  thread_.join();
}

void Workers::call() {
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  ++calls_;
  calls_.notify_one();
}

void Workers::work(std::size_t first, bool isOnHelper, std::exception_ptr& failure) {
  try {
    for (std::size_t number = first; number < count_; number = next_++) (*task_)(number, isOnHelper);
  } catch (...) {
    failure = std::current_exception();
  }
}

void Workers::serve() {
  for (std::uint32_t heard = calls_; state_ != State::Stopping; heard = calls_) {
    if (State expected = State::Offered; state_.compare_exchange_strong(expected, State::Working)) {
      work(next_++, true, failure_);
      state_ = State::Idle;
      state_.notify_one();
    } else if (!prefaultSome()) {
      waitWhile(calls_, heard);
    }
  }
}

void Workers::run(std::size_t count, const Task& task) {
  if (!hasHelper || count < 2) {
    for (std::size_t number = 0; number < count; ++number) task(number, false);
    return;
  }
  count_ = count;
  task_ = &task;
  next_ = 1;
  state_ = State::Offered;
  call();
  std::exception_ptr failure;
  work(0, false, failure);
  if (State expected = State::Offered; !state_.compare_exchange_strong(expected, State::Idle))
    waitWhile(state_, State::Working);
  if (failure_) failure = std::exchange(failure_, {});
  if (failure) std::rethrow_exception(failure);
}

void Workers::prefault(std::span<const std::byte> memory) {
  if (!hasHelper || memory.size() < kHugePage) return;
  {
    const std::lock_guard lock(mutex_);
    unfaulted_ = memory.subspan(-reinterpret_cast<std::uintptr_t>(memory.data()) % kHugePage);
  }
  call();
}

bool Workers::prefaultSome() {
  std::span<const std::byte> page;
  {
    const std::lock_guard lock(mutex_);
    page = unfaulted_.first(std::min(unfaulted_.size(), kHugePage));
    unfaulted_ = unfaulted_.subspan(page.size());
  }
  if (page.empty()) return false;
  // Where this fails, as before Linux 5.14, the pages come on first use.
  madvise(const_cast<std::byte*>(page.data()), page.size(), MADV_POPULATE_WRITE);
  return true;
}

}  // namespace weir::engine
