#include "apps/server/serve.hpp"

#include <fmt/core.h>

#include "apps/http/listener.hpp"
#include "apps/server/access_control.hpp"
#include "apps/server/bridges.hpp"
#include "apps/server/cors.hpp"
#include "apps/server/routes.hpp"

namespace weir::engine {
namespace {

std::unique_ptr<http::Listener> listenerFor(const ServerOptions& options) {
  if (options.listen.empty()) return nullptr;
  std::unique_ptr<http::Listener> listener;
  try {
    listener = std::make_unique<http::Listener>(options.listen);
  } catch (const Error& error) {
    throw UsageError(fmt::format("--listen: {}", error.what()));
  }
  if (!options.certificateFile.empty()) listener->useTls({options.certificateFile, options.keyFile});
  return listener;
}

class Server {
 public:
  Server(const ServerOptions& options, const DurableOptions& state, DurableEngine::Say say,
         std::function<bool()> isStopped, std::unique_ptr<http::Listener> listener, AccessControl access)
      : options_(options),
        log_(options, std::move(say)),
        isStopped_(std::move(isStopped)),
        access_(std::move(access)),
        durable_(state, std::bind_front(&ServerLog::say, &log_),
                 [this] {
                   if (isStopped_()) throw Interrupted();
                 }),
        context_{options, state.setup, jobs_, log_, std::bind_front(&DurableEngine::rowOptionsOf, &durable_), bridges_},
        listener_(std::move(listener)) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { jobs_.abandon(); }

  void run() {
    const ServerOptions& options = options_;
    log_.markStarted();
    bridges_.emplace(options, durable_, jobs_);
    if (listener_) {
      listener_->bind();
      listener_->start({options.maxBodySize, options.maxQueueSize, options.maxConnections, options.subscriberTimeout},
                       handler());
      log_.say("weir: listening on " + listener_->url());
    }
    for (; !isStopped_(); bridges_->rethrow()) {
      jobs_.work();
      bridges_->followRequests();
    }
    drain();
  }

 private:
  http::Handler handler() {
    http::Handler handler;
    handler.screen = [this](const http::Request& request) {
      access_.checkHost(request);
      requirePermission(permissionFor(request), access_.permissionOf(request));
    };
    handler.handle = [this](http::Request request, http::Respond respond) {
      const Permission granted = access_.permissionOf(request);
      route(context_, std::move(request), granted, std::move(respond));
    };
    handler.headersFor = [this](const http::Request& request) { return corsHeaders(options_.origins, request); };
    handler.warn = std::bind_front(&ServerLog::say, &log_);
    if (options_.logsRequests) handler.note = std::bind_front(&ServerLog::note, &log_);
    return handler;
  }

  void drain() {
    jobs_.close();
    while (jobs_.hasRequests()) jobs_.work();
    // Without a state, nothing would come back for the units that wait.
    if (!durable_.journal.isDurable()) durable_.machine().releaseHeld();
    durable_.commit();
    for (bridges_->windDown(); !bridges_->isDone();) jobs_.work();
    durable_.feeds.closeAll();
    if (listener_) {
      for (listener_->stop(); !listener_->hasStopped();) jobs_.work();
    }
    try {
      if (durable_.journal.isDurable()) durable_.checkpoint();
    } catch (const StorageFailure& failure) {
      log_.say(fmt::format("warning: {}; the next start replays the log", failure.what()));
    }
  }

  const ServerOptions& options_;
  ServerLog log_;
  std::function<bool()> isStopped_;
  AccessControl access_;
  DurableEngine durable_;
  JobQueue jobs_{durable_, options_.maxQueueSize, isStopped_};
  RouteContext context_;
  std::unique_ptr<http::Listener> listener_;
  std::optional<Bridges> bridges_;
};

}  // namespace

void serve(const ServerOptions& options, const DurableOptions& state, const DurableEngine::Say& say,
           const std::function<bool()>& isStopped) {
  std::unique_ptr<http::Listener> listener = listenerFor(options);
  AccessControl access(options, !listener || listener->isLoopback());
  try {
    std::make_unique<Server>(options, state, say, isStopped, std::move(listener), std::move(access))->run();
  } catch (const StorageFailure& failure) {
    throw Error(failure.what());
  }
}

}  // namespace weir::engine
