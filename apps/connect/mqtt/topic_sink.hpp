#pragma once

#include "apps/connect/mqtt/connection.hpp"

namespace weir::engine::mqtt {

/// Publishes messages at QoS 1. One that the broker has not acknowledged is published again, so it may come twice.
class TopicSink final : public Sink {
 public:
  TopicSink(const Address& address, RemoteAccess access, RetryPolicy retryPolicy)
      : address_(address), access_(std::move(access)), retrier_(address.shown(), std::move(retryPolicy)) {}

  void doubt(const Message& /*message*/) override {}
  std::vector<Verdict> sendSome(std::span<const Message> messages) override;

 private:
  void attempt(std::span<const Message> messages, std::vector<Verdict>& verdicts);

  Address address_;
  RemoteAccess access_;
  Retrier retrier_;
  std::unique_ptr<Connection> connection_;
  std::chrono::steady_clock::time_point lastUse_;
  bool hasFailed_ = false;  ///< since the last verdict
};

}  // namespace weir::engine::mqtt
