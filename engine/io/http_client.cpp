#include "engine/io/http_client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "engine/io/http_transfer.hpp"
#include "engine/io/url.hpp"
#include "parser/error.hpp"
#include "parser/iri.hpp"

namespace weir::engine {
namespace {

constexpr long kPartialContent = 206;
constexpr long kSeeOther = 303;
constexpr long kUnauthorized = 401;
constexpr long kTooManyRequests = 429;
constexpr long kServiceUnavailable = 503;

/// The words of a page, without its tags, scripts and styles.
std::string withoutMarkup(std::string_view page) {
  std::string text;
  while (!page.empty()) {
    const std::size_t tag = std::min(page.find('<'), page.size());
    text.append(page.substr(0, tag)).append(" ");
    page.remove_prefix(tag);
    const std::size_t end = page.starts_with("<style") || page.starts_with("<script") ? page.find("</s") : 0;
    const std::size_t close = page.find('>', end);
    page.remove_prefix(close == std::string_view::npos ? page.size() : close + 1);
  }
  return text;
}

/// A server's own words, fit for one line of a message. A server may quote what it was sent, secrets included.
std::string quoteServer(std::string text, const std::optional<Credentials>& credentials) {
  constexpr std::size_t kLongest = 400;
  if (credentials && !credentials->secret.empty()) {
    const std::string& secret = credentials->secret;
    for (std::size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + secret.size()))
      text.replace(at, secret.size(), secret.size(), '*');
  }
  std::string line;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > kLongest) return line + " ...";
    line.append(line.empty() ? "" : " ").append(parser::excerpt(word));
  }
  return line;
}

/// Virtuoso sends X-SQL-State when its time limit has cut a query short, and X-SPARQL-MaxRows when its row limit has.
std::optional<std::string> whyPartial(const HttpTransfer& transfer, long status) {
  if (transfer.header("X-SQL-State") == "S1TAT")
    return "the server's time ran out: " + transfer.header("X-SQL-Message");
  if (const std::string rows = transfer.header("X-SPARQL-MaxRows"); !rows.empty())
    return fmt::format("the server gives at most {} rows", rows);
  if (status == kPartialContent) return "status 206";
  return {};
}

/// A request on its way through redirects and retries.
class Fetch {
 public:
  Fetch(HttpRequest request, const RemoteAccess& access, const OnWait& onWait)
      : request_(std::move(request)), access_(access), onWait_(onWait), deadline_(Clock::now() + access.timeout) {
    goTo(std::string(request_.address));
  }

  HttpReply run() {
    constexpr int kMostRedirects = 5;
    for (int redirects = 0;;) {
      awaitPauseEnd();
      auto transfer = std::make_unique<HttpTransfer>(request_, credentials_, access_, deadline_, onWait_);
      const long status = transfer->awaitStatus();
      if (status / 100 == 2) return replyOf(std::move(transfer), status);
      // Reading the body to its end also leaves the connection fit for the next request.
      const std::string refusal = describeReply(*transfer, status, credentials_);
      if (status == kTooManyRequests || status == kServiceUnavailable) {
        backOff(transfer->retryAfter(), refusal);
        continue;
      }
      const std::string target = transfer->redirectTarget();
      if (target.empty()) throw parser::Error(refusal);
      if (++redirects > kMostRedirects) throw parser::Error(fmt::format("<{}> redirects too often", request_.address));
      if (status == kSeeOther) request_.form.reset();
      goTo(parser::BaseIri(request_.address).resolve(target));
    }
  }

 private:
  using Clock = HttpPool::Clock;

  /// A password in an address follows redirects only within its origin.
  void goTo(const std::string& address) {
    request_.address = access_.check(address);
    base_ = base_.empty() ? withoutCredentials(address) : request_.address;
    const Url url = Url::parse(address).value_or(Url());
    if (!url.user.empty() || !url.password.empty()) written_ = url;
    if (written_ && written_->scheme == url.scheme && written_->host == url.host && written_->port == url.port) {
      credentials_ = {Credentials::Kind::Password, parser::percentDecode(written_->user),
                      parser::percentDecode(written_->password)};
    } else {
      credentials_ = access_.credentialsFor(request_.address);
    }
  }

  HttpReply replyOf(std::unique_ptr<HttpTransfer> transfer, long status) const {
    HttpReply reply{base_, transfer->header("Content-Type"), {}, {}};
    if (const std::optional<std::string> cause = whyPartial(*transfer, status)) {
      reply.warning = fmt::format(
          "warning: <{}> says that its reply is partial ({}), so results may be missing; ask it for less at a time",
          request_.address, quoteServer(*cause, credentials_));
    }
    reply.body = std::move(transfer);
    return reply;
  }

  /// Waits until the next try is due, or throws if there is to be none.
  void backOff(std::chrono::seconds asked, const std::string& refusal) {
    constexpr int kMostTries = 5;
    constexpr std::chrono::milliseconds kFirstPause{100};
    constexpr std::chrono::seconds kLongestPause{3600};
    const Clock::time_point now = Clock::now();
    const Clock::time_point pauseEnd = now + std::min(asked, kLongestPause);
    if (pauseEnd > now) access_.pool().pause(request_.address, pauseEnd);
    if (pauseEnd >= deadline_ && asked.count() > 0) {
      throw parser::Error(
          fmt::format("{}; it asks for a pause of {} s, which is beyond --remote-timeout", refusal, asked.count()));
    }
    const Clock::time_point due = std::max(pauseEnd, now + kFirstPause * (1 << refusals_));
    ++refusals_;
    if (refusals_ == kMostTries) throw parser::Error(fmt::format("{}; it was tried {} times", refusal, refusals_));
    if (due >= deadline_) throw parser::Error(refusal + "; there is no time for another try (--remote-timeout)");
    sleepUntil(due);
  }

  /// A pause that an earlier request was asked for holds for this one too.
  void awaitPauseEnd() const {
    const Clock::time_point end = access_.pool().pauseEnd(request_.address);
    if (end >= deadline_) {
      throw parser::Error(fmt::format("<{}> has asked for a pause, whose last {} s are beyond --remote-timeout",
                                      request_.address,
                                      std::chrono::ceil<std::chrono::seconds>(end - Clock::now()).count()));
    }
    sleepUntil(end);
  }

  void sleepUntil(Clock::time_point end) const {
    while (Clock::now() < end) {
      if (onWait_) onWait_();
      std::this_thread::sleep_for(std::chrono::milliseconds(kMillisecondsBetweenWaits));
    }
  }

  HttpRequest request_;
  const RemoteAccess& access_;
  const OnWait& onWait_;
  Clock::time_point deadline_;
  std::string base_;
  std::optional<Url> written_;  ///< the last address that had credentials in it
  std::optional<Credentials> credentials_;
  int refusals_ = 0;
};

}  // namespace

std::optional<GraphFormat> HttpReply::format(std::string_view asked) const {
  // Servers call JSON-LD and JSON Lines application/json too, so a suffix says more than that type.
  const std::optional<GraphFormat> declared = graphFormatOfMediaType(mediaType);
  if (declared && declared != GraphFormat::Json) return declared;
  if (const std::optional<GraphFormat> named = inputFormatNamed(suffixOf(address))) return named;
  const std::optional<GraphFormat> named = inputFormatNamed(suffixOf(asked));
  return named ? named : declared;
}

std::string describeReply(HttpTransfer& transfer, long status, const std::optional<Credentials>& credentials) {
  constexpr std::size_t kMostRead = 16384;
  std::string body = transfer.startOfBody(kMostRead);
  if (transfer.header("Content-Type").starts_with("text/html")) body = withoutMarkup(body);
  const std::string words = quoteServer(std::move(body), credentials);
  std::string text = fmt::format("{} answered with status {}", transfer.name(), status);
  if (!words.empty()) text += ": " + words;
  if (status == kUnauthorized && !credentials) text += "; give a password or a token with --credentials";
  return text;
}

HttpReply fetch(HttpRequest request, const RemoteAccess& access, const OnWait& onWait) {
  return Fetch(std::move(request), access, onWait).run();
}

}  // namespace weir::engine
