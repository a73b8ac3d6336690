#include "engine/nats/channel.hpp"

#include <algorithm>
#include <ctime>
#include <set>
#include <utility>

namespace weir::engine::nats {
namespace {

/// A stream remembers ids for two minutes, unless it is told otherwise. Beyond this, that is not relied on.
constexpr std::int64_t kTrustedSeconds = 5;
/// By how much the clocks of two machines may differ.
constexpr std::int64_t kSkewSeconds = 60;

void dropStored(Connection& connection, std::vector<Message>& messages, const Patience& patience) {
  std::set<std::string> subjects;
  for (const Message& message : messages) subjects.insert(message.subject);
  const std::int64_t since = messages.front().madeAt - kSkewSeconds;
  for (const std::string& subject : subjects) {
    for (std::uint64_t left = connection.follow(subject, {0, since}); left > 0 && !messages.empty();) {
      patience.onWait();
      std::set<std::string> stored;
      const std::vector<Message> found = connection.fetch();
      for (const Message& message : found) stored.insert(message.id);
      std::erase_if(messages, [&](const Message& message) { return stored.contains(message.id); });
      left -= std::min<std::uint64_t>(left, found.size());
      connection.acknowledge();
    }
  }
}

}  // namespace

std::vector<Message> Reader::next() {
  std::vector<Message> messages;
  link_.run([&](Connection& connection, bool isNew) {
    isNew ? void(connection.follow(link_.address().subject, {last_})) : connection.acknowledge();
    messages = connection.fetch();
  });
  std::erase_if(messages, [&](const Message& message) { return message.sequence <= last_; });
  if (!messages.empty()) last_ = messages.back().sequence;
  return messages;
}

void Writer::send(std::vector<Message> messages, bool mayBeStored) {
  if (messages.empty()) return;
  link_.run([&](Connection& connection, bool /*isNew*/) {
    if (std::exchange(mayBeStored, true) && !messages.empty() &&
        std::time(nullptr) - messages.front().madeAt > kTrustedSeconds) {
      dropStored(connection, messages, link_.patience());
    }
    connection.publish(messages);
  });
}

}  // namespace weir::engine::nats
