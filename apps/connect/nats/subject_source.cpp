#include "apps/connect/nats/subject_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "apps/connect/envelope.hpp"

namespace weir::engine::nats {

SubjectSource::SubjectSource(const Address& address, const RemoteAccess& access, Bookmark bookmark,
                             RetryPolicy retryPolicy)
    : subject_(address.subject),
      dialer_(address, access),
      retrier_(address.shown(), std::move(retryPolicy)),
      reader_{bookmark.reader.value_or(newSenderNumber()), bookmark.reader.has_value()},
      last_(bookmark.after) {}

std::vector<Message> SubjectSource::next() {
  std::vector<Message> messages;
  retrier_.run([&] {
    try {
      if (!consumer_) connect();
      consumer_->acknowledge();
      messages = read();
    } catch (const Json::exception& error) {
      disconnect();
      throw parser::Error(fmt::format("the server's reply is not understood: {}", error.what()));
    } catch (const parser::Error&) {
      disconnect();
      throw;
    }
  });
  if (!messages.empty()) last_ = messages.back().position;
  return messages;
}

void SubjectSource::connect() {
  connection_ = dialer_.dial();
  stream_.emplace(*connection_, subject_);
  info_ = stream_->info();
  place_ = findPlace();
  if (place_ < last_.sequence) {
    retrier_.warn(fmt::format("its stream has been {} since message {} was read, and is read from message {}",
                              info_.createdAt > last_.storedAt ? "made anew" : "restored from an older copy",
                              last_.sequence, place_ + 1));
  }
  consumer_.emplace(*connection_, *stream_, info_.retention, reader_, place_);
  isCatchingUp_ = consumer_->givenBefore() > place_;
}

void SubjectSource::disconnect() {
  if (consumer_) consumer_->handOver();
  consumer_.reset();
  stream_.reset();
  connection_.reset();
}

/// The clocks of two leaders may differ, so times decide only if the last message that was read is no longer there.
std::uint64_t SubjectSource::findPlace() {
  if (last_.sequence == 0 && last_.storedAt > 0) return stream_->firstAfter(last_.storedAt, info_) - 1;
  if (last_.sequence == 0 || info_.last == last_) return last_.sequence;
  try {
    const std::optional<Message> same = stream_->messageFrom(last_.sequence);
    if (same && same->position == last_) return last_.sequence;
    return std::min(stream_->firstAfter(last_.storedAt, info_) - 1, last_.sequence);
  } catch (const Forbidden& error) {
    if (info_.createdAt > last_.storedAt || info_.last.sequence < last_.sequence) throw;
    retrier_.warn(fmt::format("{}, or a stream that is restored from an older copy goes unnoticed", error.what()));
    return last_.sequence;
  }
}

std::vector<Message> SubjectSource::read() {
  std::vector<Message> found;
  if (isCatchingUp_) {
    found = stream_->messagesFrom(place_ + 1);
    std::erase_if(found, [&](const Message& message) { return message.position.sequence > consumer_->givenBefore(); });
    isCatchingUp_ = !found.empty();
  }
  if (!isCatchingUp_) found = consumer_->fetch();
  std::vector<Message> messages;
  for (Message& message : found) {
    const StreamPosition position = message.position;
    if (position.sequence <= place_) continue;
    if (messages.empty()) warnOfGap(position.sequence);
    place_ = position.sequence;
    // A leader that was behind may have seemed to have lost these.
    if (position.sequence <= last_.sequence && position.storedAt <= last_.storedAt) continue;
    messages.push_back(std::move(message));
  }
  return messages;
}

/// A gap is no loss if other subjects fill it. Where acknowledged messages go, that cannot be told afterwards.
void SubjectSource::warnOfGap(std::uint64_t next) {
  const std::uint64_t due = place_ + 1;
  if (due == 1 || next == due || (isDestructive() && !info_.hasOneSubject)) return;
  const std::uint64_t first = std::min(stream_->info().first, next);
  if (first > due)
    retrier_.warn(fmt::format("its stream has dropped the messages {} to {} before they were read", due, first - 1));
}

}  // namespace weir::engine::nats
