#pragma once

#include <map>

#include "apps/connect/background_courier.hpp"
#include "apps/connect/schemes.hpp"

namespace weir::engine {

/// Sends messages to the sinks of the addresses that options name, for a run without a state.
class Sender {
 public:
  Sender(std::uint64_t sender, RemoteAccess access, RetryPolicy retryPolicy)
      : sender_(sender), access_(std::move(access)), retryPolicy_(std::move(retryPolicy)) {}

  /// Throws Error, also for a message that the sink will never take.
  void sendInput(const std::string& target, std::vector<Message> messages);
  /// Such a result is set aside instead. The results for a webhook are only queued.
  void sendResults(const std::string& target, std::vector<Message> messages);
  /// Gives the warnings about those that are queued.
  void report();
  /// Waits for them.
  void finish();
  std::uint64_t setAside() const;

 private:
  void giveIds(std::vector<Message>& messages);

  std::uint64_t sender_;
  std::uint64_t sent_ = 0;
  RemoteAccess access_;
  RetryPolicy retryPolicy_;
  std::map<std::string, std::unique_ptr<Sink>> sinks_;
  std::map<std::string, std::unique_ptr<ResultCourier>> couriers_;
  std::map<std::string, BackgroundCourier> webhooks_;
};

}  // namespace weir::engine
