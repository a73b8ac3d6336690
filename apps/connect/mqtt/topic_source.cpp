#include "apps/connect/mqtt/topic_source.hpp"

#include <fmt/core.h>

#include "apps/connect/envelope.hpp"
#include "engine/core/partitioning.hpp"

namespace weir::engine::mqtt {
namespace {

/// Of 23 letters and digits, which is what every broker must take.
std::string clientNameOf(std::uint64_t reader, const std::string& filter) {
  constexpr std::uint64_t kElevenDigits = (std::uint64_t{1} << 44U) - 1;
  return fmt::format("weir{:011x}{:08x}", reader & kElevenDigits, checksumOf(filter));
}

std::int64_t chained(std::int64_t before, const Connection::Delivery& delivery) {
  const Message& message = delivery.message;
  const std::uint32_t head = checksumOf(fmt::format("{} {} {}", before, delivery.number, message.subject));
  return static_cast<std::int64_t>(std::uint64_t{head} << 31U ^ checksumOf(message.body)) | 1;
}

}  // namespace

TopicSource::TopicSource(const Address& address, RemoteAccess access, Bookmark bookmark, RetryPolicy retryPolicy)
    : address_(address),
      access_(std::move(access)),
      retrier_(address.shown(), std::move(retryPolicy)),
      client_(clientNameOf(bookmark.reader.value_or(newSenderNumber()), address.subject)),
      life_(bookmark.reader ? SessionLife::Forever : SessionLife::Minutes),
      last_(bookmark.after),
      hasSubscribed_(bookmark.after.sequence > 0) {}

std::vector<Message> TopicSource::next() {
  std::vector<Message> messages;
  retrier_.run([&] {
    try {
      const bool isNew = !connection_;
      if (isNew) {
        connection_ = std::make_unique<Connection>(address_, access_, client_, life_, retrier_);
        mustSubscribe_ = true;
      }
      // Sending would acknowledge the messages that have come together with the broker's greeting.
      if (connection_->deliveries().empty() && std::exchange(mustSubscribe_, false)) {
        subscribe();
      } else if (!isNew) {
        connection_->send();
        connection_->receive();
      }
      messages = takeDeliveries(isNew && connection_->hasResumed());
    } catch (const parser::Error&) {
      // What has been read meanwhile is not acknowledged, and comes again.
      connection_.reset();
      throw;
    }
  });
  return messages;
}

void TopicSource::subscribe() {
  connection_->subscribe(address_.subject);
  connection_->send();
  connection_->receiveUntil([this] { return !connection_->receipts().empty(); });
  constexpr int kFirstRefusal = 128;
  const int granted = std::exchange(connection_->receipts(), {}).front().reason;
  if (granted >= kFirstRefusal) {
    throw Misconfigured(
        fmt::format("the broker refuses the subscription: {}; let this user read the topic", reasonText(granted)));
  }
  if (granted == 0)
    retrier_.warn("the broker grants only QoS 0, so messages are lost while weir is away; raise its limit");
  if (std::exchange(hasSubscribed_, true) && !connection_->hasResumed()) {
    retrier_.warn(
        "the broker has not kept weir's session, so what was published while weir was away is lost; turn the broker's "
        "persistence on, and give weir a --state");
  }
}

std::vector<Message> TopicSource::takeDeliveries(bool mayRepeat) {
  std::vector<Connection::Delivery> deliveries = std::exchange(connection_->deliveries(), {});
  // Some brokers count from 1 again whenever all is acknowledged, so that a new message could pass for a repeat.
  const bool canTell = !deliveries.empty() && deliveries.front().number > 1;
  std::vector<Message> messages;
  std::int64_t checksum = 0;
  for (Connection::Delivery& delivery : deliveries) {
    if (canTell) checksum = chained(checksum, delivery);
    Message& message = delivery.message;
    message.position.storedAt = checksum;
    // A device may call its payload anything, so the format of the option counts for more.
    if (address_.format)
      std::erase_if(message.headers, [](const auto& header) { return header.first == "Content-Type"; });
    // An empty payload only clears a retained message.
    if (!message.body.empty() || !message.header("Weir-Clock").empty()) messages.push_back(std::move(message));
    if (mayRepeat && canTell && checksum == last_.storedAt) messages.clear();
  }
  for (Message& message : messages) message.position.sequence = ++last_.sequence;
  if (!messages.empty()) last_ = messages.back().position;
  return messages;
}

void TopicSource::leave() {
  try {
    if (!connection_ && hasSubscribed_) throw parser::Error("it cannot be reached");
    if (connection_) connection_->leave(address_.subject);
  } catch (const parser::Error& error) {
    retrier_.warn(fmt::format("the session {} stays at the broker: {}", client_, error.what()));
  }
  connection_.reset();
}

}  // namespace weir::engine::mqtt
