#include "apps/connect/sender.hpp"

#include <fmt/core.h>

namespace weir::engine {

void Sender::giveIds(std::vector<Message>& messages) {
  for (Message& message : messages) message.id = fmt::format("{}-{}", sender_, ++sent_);
}

void Sender::sendInput(const std::string& target, std::vector<Message> messages) {
  giveIds(messages);
  const Address address = parseAddress(target);
  std::unique_ptr<Sink>& sink = sinks_[target];
  if (!sink) sink = address.connector->openSink(address, access_, retryPolicy_);
  for (std::span<const Message> left = messages; !left.empty();) {
    for (const Sink::Verdict& refusal : sink->sendSome(left)) {
      if (refusal) {
        throw parser::Error(fmt::format("{}: a message of {} bytes is refused: {}", address.shown(),
                                        left.front().body.size(), *refusal));
      }
      left = left.subspan(1);
    }
  }
}

void Sender::sendResults(const std::string& target, std::vector<Message> messages) {
  giveIds(messages);
  if (isRemote(target)) {
    if (!webhooks_.contains(target)) webhooks_.try_emplace(target, parseAddress(target), access_, retryPolicy_);
    return webhooks_.at(target).add(std::move(messages));
  }
  std::unique_ptr<ResultCourier>& courier = couriers_[target];
  if (!courier) courier = std::make_unique<ResultCourier>(parseAddress(target), access_, retryPolicy_);
  for (std::span<const Message> left = messages; !left.empty();) left = left.subspan(courier->sendSome(left));
}

void Sender::report() {
  for (auto& [target, webhook] : webhooks_) webhook.report();
}

void Sender::finish() {
  for (auto& [target, webhook] : webhooks_) webhook.finish();
}

std::uint64_t Sender::setAside() const {
  std::uint64_t count = 0;
  for (const auto& [target, courier] : couriers_) count += courier->setAside();
  for (const auto& [target, webhook] : webhooks_) count += webhook.setAside();
  return count;
}

}  // namespace weir::engine
