#pragma once

#include "apps/connect/connector.hpp"

namespace weir::engine::web {

/// Posts each message by itself, with its id as the Idempotency-Key. One that has had no answer is posted again.
class Webhook final : public Sink {
 public:
  Webhook(const Address& address, RemoteAccess access, RetryPolicy retryPolicy);

  void doubt(const Message& /*message*/) override {}
  std::vector<Verdict> sendSome(std::span<const Message> messages) override;

 private:
  /// Throws Error if it is to be tried again.
  Verdict post(const Message& message);

  std::string url_;  ///< without credentials
  RemoteAccess access_;
  std::optional<Credentials> credentials_;
  Retrier retrier_;
  int conflicts_ = 0;  ///< that the present message has met
};

}  // namespace weir::engine::web
