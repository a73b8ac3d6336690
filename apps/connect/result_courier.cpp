#include "apps/connect/result_courier.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "apps/connect/partition_router.hpp"

namespace weir::engine {

void ResultCourier::doubt(const Message& message) {
  inherited_.insert(message.id);
  sink_->doubt(message);
}

std::size_t ResultCourier::sendSome(std::span<const Message> messages) {
  // The halves of a packed message must not find that the next one of their partition has gone before them.
  std::set<std::string_view> partitions;
  const auto mustWait = [&](const Message& message) {
    return isPacked(message) && !partitions.insert(message.subject).second;
  };
  messages = {messages.begin(), std::find_if(messages.begin(), messages.end(), mustWait)};
  const std::vector<Sink::Verdict> verdicts = sink_->sendSome(messages);
  for (std::size_t i = 0; i < verdicts.size(); ++i)
    settle(messages[i], verdicts[i], inherited_.erase(messages[i].id) > 0);
  return verdicts.size();
}

void ResultCourier::settle(const Message& message, const Sink::Verdict& refusal, bool mayBeStored) {
  if (!refusal) {
    ++delivered_;
    return;
  }
  const std::vector<Message> halves = isPacked(message) ? halvesOf(message) : std::vector<Message>();
  for (const Message& half : halves) {
    if (mayBeStored) sink_->doubt(half);
    settle(half, sink_->sendSome({&half, 1}).front(), mayBeStored);
  }
  if (!halves.empty()) return;
  ++setAside_;
  onWarning_(fmt::format("warning: {}: a result of {} bytes is set aside: {}. It starts: {}", address_.shown(),
                         message.body.size(), *refusal, parser::excerpt(message.body)));
}

}  // namespace weir::engine
