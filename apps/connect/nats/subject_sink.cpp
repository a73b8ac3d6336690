#include "apps/connect/nats/subject_sink.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

namespace weir::engine::nats {
namespace {

/// A stream's memory of ids is not relied on for this last part of its duplicate window.
constexpr std::chrono::seconds kWindowMargin{5};
/// By how much the clocks of two machines may differ.
constexpr std::chrono::seconds kClockSkew{60};

/// The server has refused a message that it may take later. The connection is as good as before.
class NotTakenYet : public parser::Error {
 public:
  using Error::Error;
};

/// As the server counts it.
std::int64_t storedSizeOf(const Message& message) {
  std::size_t size = std::string_view("NATS/1.0\r\nNats-Msg-Id: \r\n\r\n").size() + message.id.size();
  for (const auto& [name, value] : message.headers) size += name.size() + value.size() + 4;
  return static_cast<std::int64_t>(size + message.body.size());
}

}  // namespace

void SubjectSink::doubtSince(const Message& message, std::int64_t second) {
  doubts_.emplace(message.id, Doubt{message.subject, std::chrono::seconds(second)});
}

std::vector<Sink::Verdict> SubjectSink::sendSome(std::span<const Message> messages) {
  std::vector<Verdict> verdicts;
  // A failure after some progress is left to the next call, so that the caller can note the progress first.
  retrier_.run([&] {
    try {
      attempt(messages, verdicts);
    } catch (const NotTakenYet&) {
      if (verdicts.empty()) throw;
    } catch (const Json::exception& error) {
      disconnect();
      if (verdicts.empty()) throw parser::Error(fmt::format("the server's reply is not understood: {}", error.what()));
    } catch (const parser::Error&) {
      disconnect();
      if (verdicts.empty()) throw;
    }
  });
  return verdicts;
}

void SubjectSink::disconnect() {
  destinations_.clear();
  connection_.reset();
  mayAskForInfo_ = true;
}

void SubjectSink::attempt(std::span<const Message> messages, std::vector<Verdict>& verdicts) {
  if (!connection_) connection_ = dialer_.dial();
  const bool goTogether = survey(messages) && !isTight_;
  for (const auto& [subject, destination] : destinations_) resolveDoubts(destination);
  // The first goes alone to find out whether there is a leader, so that later ones do not get through in its place.
  publish(messages.first(1), verdicts);
  while (verdicts.size() < messages.size())
    publish(messages.subspan(verdicts.size(), goTogether ? std::dynamic_extent : 1), verdicts);
  isTight_ = false;
}

/// A stream that refuses messages when it is full could take a later one that is smaller, or that comes just as a
/// consumer has made room. Its settings can change at any time, so they are asked for whenever order is at stake.
bool SubjectSink::survey(std::span<const Message> messages) {
  std::map<std::string, std::size_t> counts;
  for (const Message& message : messages) ++counts[message.subject];
  bool goTogether = true;
  for (const auto& [subject, count] : counts) {
    auto found = destinations_.find(subject);
    const bool isNew = found == destinations_.end();
    if (isNew) found = destinations_.emplace(subject, Destination{Stream(*connection_, subject), {}}).first;
    auto& [stream, info] = found->second;
    if (isNew || count > 1) info = infoOf(stream);
    if (!info.acknowledges)
      throw Misconfigured(fmt::format("the stream {} confirms no message; turn its no_ack off", stream.name()));
    goTogether = goTogether && (count == 1 || !info.refusesWhenFull);
  }
  return goTogether;
}

/// A user who may only publish gets the cautious assumptions.
StreamInfo SubjectSink::infoOf(const Stream& stream) {
  try {
    if (mayAskForInfo_) return stream.info();
  } catch (const Forbidden&) {
    mayAskForInfo_ = false;
  }
  StreamInfo assumed;
  assumed.refusesWhenFull = true;
  assumed.duplicateWindow = 2 * kWindowMargin;
  return assumed;
}

void SubjectSink::resolveDoubts(const Destination& destination) {
  const Stream& stream = destination.stream;
  const std::chrono::seconds now(std::time(nullptr));
  std::optional<std::chrono::seconds> since;
  for (const auto& [id, doubt] : doubts_) {
    if (doubt.subject == stream.subject()) since = std::min(since.value_or(doubt.since), doubt.since);
  }
  if (!since || now - *since + kWindowMargin < destination.info.duplicateWindow) return;
  const StreamInfo info = stream.info();
  std::uint64_t next = stream.firstAfter(std::chrono::nanoseconds(*since - kClockSkew).count(), info);
  while (next <= info.last.sequence && !doubts_.empty()) {
    retrier_.pulse();
    const std::vector<Message> found = stream.messagesFrom(next);
    if (found.empty()) break;
    for (const Message& message : found) {
      if (doubts_.erase(message.id) > 0) stored_.insert(message.id);
    }
    next = found.back().position.sequence + 1;
  }
  std::erase_if(doubts_, [&](const auto& entry) { return entry.second.subject == stream.subject(); });
}

/// Sends the messages together, and adds a verdict for each, or throws at the first that has none.
void SubjectSink::publish(std::span<const Message> messages, std::vector<Verdict>& verdicts) {
  if (stored_.erase(messages[0].id) > 0) {
    verdicts.emplace_back();
    return;
  }
  const auto isStored = [&](const Message& message) { return stored_.contains(message.id); };
  messages = {messages.begin(), std::find_if(messages.begin(), messages.end(), isStored)};
  std::vector<Json> replies;
  const std::int64_t now = std::time(nullptr);
  try {
    replies = connection_->exchange(messages);
  } catch (const parser::Error&) {
    for (const Message& message : messages) doubtSince(message, now);
    throw;
  }
  std::optional<Refusal> obstacle;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::optional<Refusal> refusal = Refusal::in(replies[i]);
    if (obstacle) {
      if (refusal) continue;
      doubts_.erase(messages[i].id);
      stored_.insert(messages[i].id);
    } else if (refusal && !isFinal(*refusal, messages[i])) {
      obstacle = refusal;
    } else {
      doubts_.erase(messages[i].id);
      verdicts.push_back(refusal
                             ? Verdict(fmt::format("{}; raise the limit, or have the rule give less", refusal->what()))
                             : std::nullopt);
    }
  }
  if (!obstacle) return;
  isTight_ = true;
  const bool isFull = obstacle->code == JSStreamStoreFailedErr || obstacle->code == JSAccountResourcesExceededErr;
  if (!isFull) throw parser::Error(fmt::format("its stream refuses a message: {}", obstacle->what()));
  throw NotTakenYet(
      fmt::format("its stream has no room: {}; consume its messages or raise its limits", obstacle->what()));
}

/// Whether the refusal is about the message itself, and not about the state of the stream.
bool SubjectSink::isFinal(const Refusal& refusal, const Message& message) {
  constexpr int kHeadersTooLarge = 10097;  // the library has no name for it
  if (refusal.code == JSStreamMessageExceedsMaximumErr || refusal.code == kHeadersTooLarge) return true;
  if (refusal.code != JSStreamStoreFailedErr) return false;
  // The server gives all failures of its store one code, and spells this one so.
  const std::string_view reason = refusal.what();
  if (reason == "message to large" || reason == "message too large") return true;
  if (reason != "maximum bytes exceeded") return false;
  const std::int64_t limit = infoOf(destinations_.at(message.subject).stream).maxBytes;
  return limit > 0 && storedSizeOf(message) >= limit;
}

}  // namespace weir::engine::nats
