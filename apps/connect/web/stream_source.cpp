#include "apps/connect/web/stream_source.hpp"

#include "apps/connect/envelope.hpp"
#include "engine/io/graph_writer.hpp"
#include "engine/io/http_client.hpp"
#include "engine/io/unit_reader.hpp"

namespace weir::engine::web {

StreamSource::StreamSource(Address address, RemoteAccess access, Bookmark bookmark, RetryPolicy retryPolicy)
    : address_(std::move(address)),
      access_(std::move(access)),
      retryPolicy_(std::move(retryPolicy)),
      sequence_(bookmark.after.sequence),
      thread_(std::bind_front(&StreamSource::follow, this)) {}

std::vector<Message> StreamSource::next() {
  std::unique_lock lock(mutex_);
  do {
    retryPolicy_.onWait();
    changed_.wait_for(lock, std::chrono::milliseconds(kMillisecondsBetweenWaits), [this] { return !ready_.empty(); });
    if (failure_) std::rethrow_exception(failure_);
  } while (!isConnected_);
  changed_.notify_all();
  return std::exchange(ready_, {});
}

void StreamSource::hand(const std::stop_token& stop, Message message) {
  constexpr std::size_t kMostReady = 256;
  message.position.sequence = ++sequence_;
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, stop, [this] { return ready_.size() < kMostReady; })) throw Stopped{};
  ready_.push_back(std::move(message));
  changed_.notify_all();
}

void StreamSource::follow(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kShortestPause{1000};
  constexpr std::chrono::milliseconds kLongestPause{30'000};
  RetryPolicy policy = retryPolicy_;
  policy.onWait = [&] {
    if (stop.stop_requested()) throw Stopped{};
  };
  Retrier retrier(address_.shown(), policy, kWebPauses);
  try {
    for (std::chrono::milliseconds pause = kShortestPause;; retrier.sleep(pause)) {
      retrier.run([&] { pause = readReply(stop, retrier) ? kShortestPause : std::min(2 * pause, kLongestPause); });
    }
  } catch (const Stopped&) {
    // That is how it ends.
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

bool StreamSource::readReply(const std::stop_token& stop, Retrier& retrier) {
  constexpr std::size_t kMostRemembered = 100'000;
  constexpr std::size_t kTermsBetweenSweeps = 65536;
  const std::string& url = address_.servers[0];
  const OnWait onWait = [&] { retrier.pulse(); };
  const std::string accept = address_.format ? std::string(mediaTypeOf(*address_.format))
                                             : "application/trig, application/n-quads, text/turtle;q=0.9, */*;q=0.5";
  HttpReply reply = fetch({url, accept, {}, true}, access_, onWait);
  {
    const std::lock_guard lock(mutex_);
    isConnected_ = true;
  }
  parser::ReaderOptions options = address_.reading;
  options.name = address_.shown();
  options.base = reply.address;
  const GraphFormat format = address_.format.value_or(reply.format(url).value_or(GraphFormat::TriG));
  Dictionary terms;
  std::uint64_t scopes = 0;
  UnitReader reader(makePieceReader(std::move(reply.body), format, options), {.onWarning = retryPolicy_.onWarning},
                    terms, scopes);
  Envelope envelope;
  envelope.scope = newSenderNumber();
  Fingerprints seen;
  bool hasNews = false;
  while (true) {
    try {
      if (!reader.next()) break;
    } catch (const parser::SyntaxError& error) {
      retryPolicy_.onWarning(error.what());
      continue;
    } catch (const parser::Error&) {
      if (given_.size() < kMostRemembered) given_.merge(seen);
      throw;
    }
    std::string text = graphText(reader.quads(), GraphFormat::TriG, terms);
    const std::size_t fingerprint = std::hash<std::string>{}(text);
    if (seen.size() < kMostRemembered) seen.insert(fingerprint);
    if (!reader.quads().empty() && !given_.contains(fingerprint)) {
      hand(stop, envelope.seal(address_.subject, std::move(text)));
      hasNews = true;
    }
    if (terms.growth() > kTermsBetweenSweeps) {
      Marks marks = terms.startMarking();
      terms.sweep(marks);
    }
  }
  given_ = std::move(seen);
  return hasNews;
}

}  // namespace weir::engine::web
