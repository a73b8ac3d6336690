#pragma once

#include "apps/connect/mqtt/connection.hpp"

namespace weir::engine::mqtt {

/// Reads the topics of a filter at QoS 1, in a session that outlasts the connection.
///
/// A broker sends again what it has seen no acknowledgement for, in the same order and under the same packet numbers.
/// A message's position therefore has a checksum of all messages since the last acknowledgement, up to itself. If the
/// first messages of a new connection come to the checksum of the last that was taken, they are repeats.
class TopicSource final : public Source {
 public:
  TopicSource(const Address& address, RemoteAccess access, Bookmark bookmark, RetryPolicy retryPolicy);

  std::vector<Message> next() override;
  bool isDestructive() const override { return true; }
  std::uint64_t backlog() const override { return 0; }
  void leave() override;

 private:
  void subscribe();
  std::vector<Message> takeDeliveries(bool mayRepeat);

  Address address_;
  RemoteAccess access_;
  Retrier retrier_;
  std::string client_;
  SessionLife life_;
  StreamPosition last_;
  bool hasSubscribed_;
  std::unique_ptr<Connection> connection_;
  bool mustSubscribe_ = false;  ///< on this connection
};

}  // namespace weir::engine::mqtt
