#include "apps/connect/web/webhook.hpp"

#include <fmt/core.h>

#include "engine/io/http_transfer.hpp"
#include "engine/io/url.hpp"

namespace weir::engine::web {
namespace {

enum class Answer { Taken, Busy, Conflict, WrongAddress, Refused };

Answer answerOf(long status) {
  switch (status) {
    case 401:
    case 403:
    case 404:
    case 405:
    case 407: return Answer::WrongAddress;
    case 408:
    case 425:
    case 429: return Answer::Busy;
    case 409: return Answer::Conflict;
    default: break;
  }
  switch (status / 100) {
    case 2: return Answer::Taken;
    case 3: return Answer::WrongAddress;
    case 4: return Answer::Refused;
    default: return Answer::Busy;
  }
}

}  // namespace

Webhook::Webhook(const Address& address, RemoteAccess access, RetryPolicy retryPolicy)
    : url_(Url::parse(address.servers[0]).value_or(Url()).text),
      access_(std::move(access)),
      credentials_(credentialsOf(address, access_)),
      retrier_(address.shown(), std::move(retryPolicy), kWebPauses) {}

std::vector<Sink::Verdict> Webhook::sendSome(std::span<const Message> messages) {
  // The caller notes the progress after each call, and what it has not noted may be posted again after a crash.
  constexpr std::chrono::milliseconds kBetweenNotes{50};
  const auto end = std::chrono::steady_clock::now() + kBetweenNotes;
  std::vector<Verdict> verdicts;
  retrier_.run([&] {
    try {
      do {
        verdicts.push_back(post(messages[verdicts.size()]));
        conflicts_ = 0;
      } while (verdicts.size() < messages.size() && std::chrono::steady_clock::now() < end);
    } catch (const parser::Error& error) {
      if (verdicts.empty()) throw;
      retrier_.defer(error);
    }
  });
  return verdicts;
}

Sink::Verdict Webhook::post(const Message& message) {
  // Under an Idempotency-Key, 409 says that an earlier try is still being worked on. Others mean a repeat by it.
  constexpr int kMostConflicts = 6;
  HttpRequest request{url_, "*/*", message.body};
  request.headers = {"Content-Type: " + message.header("Content-Type"), "Idempotency-Key: " + message.id, "Expect:"};
  request.shown = "the receiver";
  HttpTransfer transfer(std::move(request), credentials_, access_, HttpPool::Clock::now() + access_.timeout,
                        [this] { retrier_.pulse(); });
  const long status = transfer.awaitStatus();
  // Reading the body to its end also leaves the connection fit for the next request.
  const std::string reply = describeReply(transfer, status, credentials_);
  const Answer answer = answerOf(status);
  if (answer == Answer::Taken) return {};
  if (answer == Answer::WrongAddress)
    throw Misconfigured(reply + "; check the address, and the receiver's permissions");
  if (answer == Answer::Refused || (answer == Answer::Conflict && ++conflicts_ == kMostConflicts))
    return reply + "; make the rule give what the receiver takes";
  throw Postponed(reply, transfer.retryAfter());
}

}  // namespace weir::engine::web
