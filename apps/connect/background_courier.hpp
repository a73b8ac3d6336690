#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "apps/connect/result_courier.hpp"

namespace weir::engine {

/// A ResultCourier on a thread of its own, with the results that wait for it in memory. The caller is held up only when
/// those take too much room, and at the end; only then does the retry policy's limit count.
class BackgroundCourier {
 public:
  /// The policy's callbacks are called on the caller's thread.
  BackgroundCourier(Address address, RemoteAccess access, RetryPolicy retryPolicy);

  /// These give the warnings that have come up, and throw Error if the policy gives up.
  void add(std::vector<Message> messages);
  void report();
  void finish() { awaitBacklogBelow(1); }
  std::uint64_t setAside() const { return setAside_; }

 private:
  struct Stopped {};

  void deliver(const std::stop_token& stop);
  void awaitBacklogBelow(std::size_t bytes);

  Address address_;
  RemoteAccess access_;
  RetryPolicy retryPolicy_;
  std::atomic<std::uint64_t> setAside_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Message> waiting_;
  std::size_t backlog_ = 0;    ///< the bytes of all that is not settled
  std::size_t unsettled_ = 0;  ///< its messages
  std::vector<std::string> warnings_;
  std::exception_ptr failure_;
  std::jthread thread_;  ///< last, so that it ends before the rest is destroyed
};

}  // namespace weir::engine
