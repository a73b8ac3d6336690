#include "apps/server/routes.hpp"

#include <fmt/format.h>

#include "apps/common/option_values.hpp"
#include "apps/server/cors.hpp"
#include "engine/io/decompression.hpp"

namespace weir::engine {
namespace {

struct Endpoint {
  enum Trait : unsigned {
    kPublic = 1,      ///< it gives no data, and needs no token
    kMayRead = 2,     ///< the read token gets as far as the route, although the method is not GET
    kParsesData = 4,  ///< its parser unpacks the body, which stays compressed in memory and in the log
  };

  std::string_view method;
  std::string_view path;  ///< a * stands for one segment, and ** for any further ones
  void (*serve)(Call&);
  unsigned traits = 0;
};

constexpr std::array kRoutes{
    Endpoint{"POST", "/events", postEvents, Endpoint::kParsesData},
    Endpoint{"GET", "/events", getEvents},
    Endpoint{"GET", "/channels", listChannels},
    Endpoint{"POST", "/clock", postClock},
    Endpoint{"GET", "/rules", listRules},
    Endpoint{"GET", "/rules/*", getRules},
    Endpoint{"PUT", "/rules/*", putRules},
    Endpoint{"PATCH", "/rules/*", patchRules},
    Endpoint{"DELETE", "/rules/*", deleteRules},
    Endpoint{"GET", "/rules/*/results", getResults},
    Endpoint{"GET", "/shapes", listShapes},
    Endpoint{"GET", "/shapes/*", getShapes},
    Endpoint{"PUT", "/shapes/*", putShapes},
    Endpoint{"DELETE", "/shapes/*", deleteShapes},
    Endpoint{"GET", "/violations", getViolations},
    Endpoint{"GET", "/sparql", serveSparql},
    Endpoint{"POST", "/sparql", serveSparql, Endpoint::kMayRead},
    Endpoint{"GET", "/data**", getGraph},
    Endpoint{"PUT", "/data**", putGraph, Endpoint::kParsesData},
    Endpoint{"POST", "/data**", postGraph, Endpoint::kParsesData},
    Endpoint{"DELETE", "/data**", deleteGraph},
    Endpoint{"POST", "/requests", postRequest, Endpoint::kParsesData},
    Endpoint{"GET", "/requests", listRequests},
    Endpoint{"GET", "/requests/*", getRequest},
    Endpoint{"DELETE", "/requests/*", deleteRequest},
    Endpoint{"GET", "/requests/*/results", getRequestResults},
    Endpoint{"GET", "/health", getHealth, Endpoint::kPublic},
    Endpoint{"GET", "/metrics", getMetrics},
    Endpoint{"GET", "/warnings", getWarnings},
    Endpoint{"GET", "/page/network", getNetwork},
    Endpoint{"GET", "/page/*", getPage, Endpoint::kPublic},
    Endpoint{"GET", "/", getPage, Endpoint::kPublic},
};

/// What the * stands for, if the path fits.
std::optional<std::string_view> fit(std::string_view path, std::string_view pattern) {
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return path == pattern ? std::optional("") : std::nullopt;
  if (!path.starts_with(pattern.substr(0, star))) return {};
  if (pattern.ends_with("**"))
    return path.size() == star || path[star] == '/' ? std::optional(path.substr(star)) : std::nullopt;
  const std::string_view name = path.substr(star, path.find('/', star) - star);
  return !name.empty() && path.substr(star + name.size()) == pattern.substr(star + 1) ? std::optional(name)
                                                                                      : std::nullopt;
}

/// Null if there is none.
const Endpoint* endpointFor(const http::Request& request) {
  const auto* found = std::find_if(kRoutes.begin(), kRoutes.end(), [&](const Endpoint& route) {
    return route.method == request.method && fit(request.path, route.path);
  });
  return found == kRoutes.end() ? nullptr : found;
}

/// As Allow lists them. The path * is the server as a whole. Throws http::Refusal if there are none.
std::string methodsAt(const std::string& path) {
  std::vector<std::string_view> methods;
  for (const Endpoint& route : kRoutes) {
    if ((path == "*" || fit(path, route.path)) && std::count(methods.begin(), methods.end(), route.method) == 0)
      methods.push_back(route.method);
  }
  if (methods.empty())
    throw http::Refusal(http::kNotFound, fmt::format("there is nothing at {}", parser::excerpt(path)));
  return fmt::format("{}", fmt::join(methods, ", "));
}

void prepareBody(Call& call, const Endpoint& endpoint) {
  const std::string& body = call.request.body;
  if (body.empty()) return;
  checkContentEncoding(call.request);
  if ((endpoint.traits & Endpoint::kParsesData) == 0)
    return call.expandBody({call.context.setup.settings.limits.ruleFileSize, "--max-rule-file-size"});
  if (isCompressed(body)) expandedSize(body, call.context.options.maxExpandedSize);
}

}  // namespace

Permission permissionFor(const http::Request& request) {
  // A browser sends no token with its preflight.
  if (request.method == "OPTIONS") return Permission::Public;
  const Endpoint* endpoint = endpointFor(request);
  // Such a request only gets 404 or 405.
  if (endpoint == nullptr) return Permission::Read;
  if ((endpoint->traits & Endpoint::kPublic) != 0) return Permission::Public;
  return request.method == "GET" || (endpoint->traits & Endpoint::kMayRead) != 0 ? Permission::Read : Permission::Write;
}

void route(RouteContext& context, http::Request request, Permission granted, http::Respond respond) {
  const Endpoint* endpoint = endpointFor(request);
  if (endpoint == nullptr) {
    const std::string methods = methodsAt(request.path);
    if (request.method == "OPTIONS") return respond(optionsResponse(request, methods));
    throw http::Refusal(http::kMethodNotAllowed, "this takes " + methods, {{"Allow", methods}});
  }
  Call call{context,
            {},
            http::Fields::decode(request.query, {"from", "to", "graph"}),
            parser::percentDecode(fit(request.path, endpoint->path).value_or("")),
            std::move(respond),
            granted};
  std::erase_if(call.parameters, [](const auto& parameter) { return parameter.first == kTokenParameter; });
  call.request = std::move(request);
  try {
    // No route reads the body of a GET, which may have come without a token.
    if (call.request.method != "GET") prepareBody(call, *endpoint);
    endpoint->serve(call);
  } catch (const TooLarge& error) {
    throw http::Refusal(http::kTooLarge, error.what());
  } catch (const Error& error) {
    throw http::Refusal(http::kBadRequest, error.what());
  } catch (const http::Refusal& refusal) {
    if (refusal.response.status == http::kUnavailable) ++context.overloads;
    throw;
  }
}

void Call::expandBody(SizeLimit limit) {
  if (!isCompressed(request.body)) return;
  request.body = expanded(request.body, std::min({context.options.maxExpandedSize, "--max-expanded-size"}, limit));
  expansion = request.body.size();
}

std::string Call::base() const {
  const std::string& given = context.setup.inputs[0].base;
  return given.empty() ? request.scheme + "://" + request.authority + parser::percentEncode(request.path, "/%") : given;
}

Command Call::command(Command::Kind kind, std::string label) {
  return {kind, std::move(request.body), std::move(label), base()};
}

bool Call::flag(std::string_view parameter) const {
  const std::optional<std::string> text = parameters.first(parameter);
  return text && (text->empty() || value::boolean(*text));
}

void Call::allowOnly(std::initializer_list<std::string_view> names) const {
  for (const auto& parameter : parameters) {
    if (std::find(names.begin(), names.end(), parameter.first) != names.end()) continue;
    throw http::Refusal(http::kBadRequest,
                        fmt::format("there is no parameter \"{}\" here{}{}", parser::excerpt(parameter.first),
                                    names.size() > 0 ? "; there are: " : "", fmt::join(names, ", ")));
  }
}

std::optional<Nanoseconds> Call::time(std::string_view parameter) const {
  const std::string text = parameters.first(parameter).value_or("");
  try {
    return text.empty() ? std::nullopt : std::optional(value::instant(text, context.setup.inputs[0].timeUnit));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", parameter, error.what()));
  }
}

std::function<http::Response(DurableEngine&)> Call::once(const Command& command,
                                                         std::function<http::Response(DurableEngine&)> work) const {
  constexpr std::size_t kLongestKey = 1024;
  const std::string key = request.header("idempotency-key");
  if (key.empty()) return work;
  if (key.size() > kLongestKey) throw Error(fmt::format("an Idempotency-Key has at most {} bytes", kLongestKey));
  return [key, checksum = Journal::Number{checksumOf(command.text)}, first = std::move(work)](DurableEngine& durable) {
    const std::optional<Journal::Receipt> receipt = durable.journal.receiptFor(key, durable.cutoff());
    if (receipt && receipt->checksum != checksum) throw Error("this Idempotency-Key has been used for another body");
    if (receipt && receipt->reply.empty())
      return http::Response{http::kNoContent, {}, {}, {{"Idempotent-Replayed", "true"}}};
    if (receipt)
      return http::Response{http::kOk, "application/json", receipt->reply, {{"Idempotent-Replayed", "true"}}};
    http::Response response = first(durable);
    durable.journal.addReceipt(key, {checksum, response.body}, journalTime(wallClock()));
    return response;
  };
}

http::Response jsonReply(http::Status status, Json object, const StateMachine::Outcome& outcome) {
  if (!outcome.failures.empty()) object["failures"] = outcome.failures;
  if (!outcome.warnings.empty()) object["warnings"] = outcome.warnings;
  return http::Response::json(status, jsonText(object));
}

}  // namespace weir::engine
