#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "apps/connect/connector.hpp"

namespace weir::engine::web {

/// Reads the reply to a GET for as long as it lasts, and gives each of its blocks as a TriG message. When the reply
/// ends it asks again, and leaves out the blocks that the reply before had too, so a document of the latest readings
/// is polled. HTTP has no acknowledgement, so what a stream gives while nobody reads it is lost.
class StreamSource final : public Source {
 public:
  /// The policy's callbacks are called on a thread of the source's own, but for onWait, which next() calls.
  StreamSource(Address address, RemoteAccess access, Bookmark bookmark, RetryPolicy retryPolicy);

  std::vector<Message> next() override;
  bool isDestructive() const override { return false; }
  std::uint64_t backlog() const override { return 0; }

 private:
  struct Stopped {};
  using Fingerprints = std::unordered_set<std::size_t>;

  void follow(const std::stop_token& stop);
  /// Returns whether the reply had anything new.
  bool readReply(const std::stop_token& stop, Retrier& retrier);
  void hand(const std::stop_token& stop, Message message);

  Address address_;
  RemoteAccess access_;
  RetryPolicy retryPolicy_;
  std::uint64_t sequence_;
  Fingerprints given_;  ///< the blocks of the last whole reply, and of those that have broken off since
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool isConnected_ = false;
  std::vector<Message> ready_;
  std::exception_ptr failure_;
  std::jthread thread_;  ///< last, so that it ends before the rest is destroyed
};

}  // namespace weir::engine::web
