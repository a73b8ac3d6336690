#include "apps/connect/background_courier.hpp"

#include <fmt/core.h>

#include "engine/io/file_source.hpp"

namespace weir::engine {
namespace {

std::size_t roomOf(const Message& message) { return sizeof(Message) + message.body.size(); }

}  // namespace

BackgroundCourier::BackgroundCourier(Address address, RemoteAccess access, RetryPolicy retryPolicy)
    : address_(std::move(address)),
      access_(std::move(access)),
      retryPolicy_(std::move(retryPolicy)),
      thread_(std::bind_front(&BackgroundCourier::deliver, this)) {}

void BackgroundCourier::add(std::vector<Message> messages) {
  constexpr std::size_t kMostWaiting = std::size_t{64} << 20U;
  awaitBacklogBelow(kMostWaiting);
  const std::lock_guard lock(mutex_);
  for (Message& message : messages) {
    backlog_ += roomOf(message);
    ++unsettled_;
    waiting_.push_back(std::move(message));
  }
  changed_.notify_all();
}

void BackgroundCourier::report() {
  std::unique_lock lock(mutex_);
  const std::vector<std::string> warnings = std::exchange(warnings_, {});
  const std::exception_ptr failure = failure_;
  lock.unlock();
  for (const std::string& warning : warnings) retryPolicy_.onWarning(warning);
  if (failure) std::rethrow_exception(failure);
}

void BackgroundCourier::awaitBacklogBelow(std::size_t bytes) {
  auto progressAt = std::chrono::steady_clock::now();
  for (std::size_t before = SIZE_MAX;; retryPolicy_.onWait()) {
    std::unique_lock lock(mutex_);
    const bool isDone =
        changed_.wait_for(lock, std::chrono::milliseconds(kMillisecondsBetweenWaits), [&] { return backlog_ < bytes; });
    const std::size_t left = unsettled_;
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(before, left) != left) progressAt = now;
    if (!isDone && !failure_ && retryPolicy_.limit && now - progressAt > *retryPolicy_.limit) {
      failure_ = std::make_exception_ptr(parser::Error(fmt::format(
          "{}: {} result{} not delivered in time (--remote-timeout); a server with --state keeps its results "
          "until the receiver is back",
          address_.shown(), left, left == 1 ? " was" : "s were")));
    }
    lock.unlock();
    report();
    if (isDone) return;
  }
}

void BackgroundCourier::deliver(const std::stop_token& stop) {
  const auto checkStop = [&] {
    if (stop.stop_requested()) throw Stopped{};
  };
  const auto warn = [this](const std::string& warning) {
    const std::lock_guard lock(mutex_);
    warnings_.push_back(warning);
  };
  try {
    ResultCourier courier(address_, access_, {{}, checkStop, warn});
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
      const std::vector<Message> messages = std::exchange(waiting_, {});
      for (std::span<const Message> left = messages; !left.empty(); checkStop()) {
        lock.unlock();
        const std::size_t count = courier.sendSome(left);
        setAside_ = courier.setAside();
        lock.lock();
        for (const Message& message : left.first(count)) backlog_ -= roomOf(message);
        unsettled_ -= count;
        left = left.subspan(count);
        changed_.notify_all();
      }
    }
  } catch (const Stopped&) {
    // That is how it ends.
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

}  // namespace weir::engine
