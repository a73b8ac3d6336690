#include "apps/connect/mqtt/topic_sink.hpp"

#include <fmt/core.h>
#include <mqtt_protocol.h>

#include <algorithm>

#include "apps/connect/envelope.hpp"

namespace weir::engine::mqtt {

std::vector<Sink::Verdict> TopicSink::sendSome(std::span<const Message> messages) {
  // What a broker of MQTT 3.1.1 is sure to take without waiting for an acknowledgement.
  constexpr std::size_t kMostAtOnce = 20;
  std::vector<Verdict> verdicts;
  retrier_.run([&] {
    try {
      attempt(messages.first(hasFailed_ ? 1 : std::min(messages.size(), kMostAtOnce)), verdicts);
      hasFailed_ = false;
    } catch (const parser::Error&) {
      connection_.reset();
      hasFailed_ = true;
      if (verdicts.empty()) throw;
    }
  });
  return verdicts;
}

void TopicSink::attempt(std::span<const Message> messages, std::vector<Verdict>& verdicts) {
  // Nothing pings the broker between calls, so it has ended a connection that was idle for long.
  const auto now = std::chrono::steady_clock::now();
  if (now - std::exchange(lastUse_, now) > std::chrono::minutes(1)) connection_.reset();
  if (!connection_) {
    connection_ = std::make_unique<Connection>(address_, access_, fmt::format("weir{:x}", newSenderNumber()),
                                               SessionLife::None, retrier_);
  }
  std::vector<std::optional<int>> numbers;
  for (const Message& message : messages) {
    if (!connection_->isVersion5() && !message.header("Weir-Kind").empty())
      throw Misconfigured("rules and background need headers, which only MQTT 5 has; use a newer broker");
    numbers.push_back(connection_->publish(message));
  }
  std::vector<Connection::Receipt>& receipts = connection_->receipts();
  for (const std::optional<int>& number : numbers) {
    const auto receipt = [&] { return std::ranges::find(receipts, number, &Connection::Receipt::number); };
    if (number) connection_->exchangeUntil([&] { return receipt() != receipts.end(); });
    const int reason = number ? receipt()->reason : MQTT_RC_PACKET_TOO_LARGE;
    if (reason < MQTT_RC_UNSPECIFIED) {
      verdicts.emplace_back();
    } else if (reason == MQTT_RC_PACKET_TOO_LARGE) {
      verdicts.emplace_back("it is larger than the broker takes; raise that limit, or have the rule give less");
    } else if (reason == MQTT_RC_PAYLOAD_FORMAT_INVALID) {
      verdicts.emplace_back("the broker does not take its format; send it to another topic");
    } else if (reason == MQTT_RC_NOT_AUTHORIZED) {
      throw Misconfigured("the broker does not let this user publish to the topic; change its access list");
    } else {
      throw parser::Error(fmt::format("the broker refuses a message: {}", reasonText(reason)));
    }
  }
  receipts.clear();
}

}  // namespace weir::engine::mqtt
