#pragma once

#include "apps/common/json.hpp"
#include "apps/server/access_control.hpp"
#include "apps/server/bridges.hpp"
#include "apps/server/expansion.hpp"
#include "apps/server/options.hpp"
#include "apps/server/server_log.hpp"
#include "apps/server/subscription.hpp"

namespace weir::engine {

/// What the routes share. It outlasts every request.
struct RouteContext {
  const ServerOptions& options;
  const Setup& setup;
  JobQueue& jobs;
  ServerLog& log;
  std::function<parser::RowOptions(std::size_t source)> rowOptionsOf;
  const std::optional<Bridges>& bridges;  ///< there before the first request
  SubscriberTallies subscribers;
  std::atomic<std::uint64_t> overloads = 0;
};

/// One request, on the listener's thread. What needs the engine goes to the job queue.
struct Call {
  RouteContext& context;
  http::Request request;
  http::Fields parameters;
  std::string name;  ///< the part of the path that the route leaves open
  http::Respond respond;
  Permission permission;
  std::size_t expansion = 0;  ///< the size of the body, if that has been unpacked

  void submit(JobQueue::Job::Kind kind, std::function<http::Response(DurableEngine&)> work, std::size_t size = 0,
              std::size_t weight = 0) {
    context.jobs.submit({kind, std::move(work), std::move(respond), size, weight + expansion});
  }
  /// Unpacks the body if it is compressed. `limit` holds beside --max-expanded-size.
  void expandBody(SizeLimit limit);
  /// What the relative IRIs of the body are resolved against.
  std::string base() const;
  /// Takes the body.
  Command command(Command::Kind kind, std::string label);
  /// Throws http::Refusal for any other parameter, which is most likely misspelt.
  void allowOnly(std::initializer_list<std::string_view> names) const;
  /// A parameter that is on if it is given without a value.
  bool flag(std::string_view parameter) const;
  std::optional<Nanoseconds> time(std::string_view parameter) const;
  /// Makes `work` take effect once for each Idempotency-Key. It must give JSON, or nothing.
  std::function<http::Response(DurableEngine&)> once(const Command& command,
                                                     std::function<http::Response(DurableEngine&)> work) const;
};

/// The least that lets a request be read. Its route may ask for more once it has seen the body.
Permission permissionFor(const http::Request& request);
/// Throws http::Refusal.
void route(RouteContext& context, http::Request request, Permission granted, http::Respond respond);

void postEvents(Call& call);
void getEvents(Call& call);
void listChannels(Call& call);
void listRules(Call& call);
void getRules(Call& call);
void putRules(Call& call);
void patchRules(Call& call);
void deleteRules(Call& call);
void listShapes(Call& call);
void getShapes(Call& call);
void putShapes(Call& call);
void deleteShapes(Call& call);
void getViolations(Call& call);
void postClock(Call& call);
void getResults(Call& call);
void serveSparql(Call& call);
void describeService(Call& call);
void getGraph(Call& call);
void putGraph(Call& call);
void postGraph(Call& call);
void deleteGraph(Call& call);
void postRequest(Call& call);
void listRequests(Call& call);
void getRequest(Call& call);
void deleteRequest(Call& call);
void getRequestResults(Call& call);
void getHealth(Call& call);
void getMetrics(Call& call);
void getWarnings(Call& call);
void getNetwork(Call& call);
void getPage(Call& call);

/// Throws http::Refusal unless it can be a rule file's name.
void checkRuleFileName(const std::string& name);
/// A reply with this object, and in it the failures and the warnings of the outcome, if there are any.
http::Response jsonReply(http::Status status, Json object, const StateMachine::Outcome& outcome = {});

}  // namespace weir::engine
