#include <fmt/format.h>

#include "apps/compose/composer.hpp"
#include "apps/compose/documents.hpp"
#include "apps/compose/writing.hpp"
#include "apps/durable/groundings.hpp"
#include "apps/server/routes.hpp"

namespace weir::engine {
namespace {

std::uint64_t deployedNumber(DurableEngine& durable, const std::string& name) {
  const std::uint64_t number = durable.machine().deployments().numberOf("request-" + name);
  if (number == 0)
    throw http::Refusal(http::kNotFound, fmt::format("there is no request \"{}\"", parser::excerpt(name)));
  return number;
}

Json requestJson(std::uint64_t number, DurableEngine& durable, const Bridges& bridges) {
  const Deployments::Deployment& deployment = durable.machine().deployments().all().at(number);
  Json object{{"id", number},
              {"results", fmt::format("/requests/{}/results", number)},
              {"rules", "/rules/" + Deployments::fileOf(number)}};
  object.update(deployment.planJson());
  if (!deployment.violation.empty()) object["violation"] = deployment.violation;
  for (const Grounding& grounding : groundingsOf(deployment.plan, durable.engine())) {
    Json entry{{"service", grounding.service.substr(1, grounding.service.size() - 2)}, {"address", grounding.shown}};
    if (grounding.address) {
      entry["state"] = bridges.isSubscribed(*grounding.address) ? "subscribed" : "connecting";
    } else {
      entry.update({{"state", "refused"}, {"reason", grounding.obstacle}});
    }
    object["subscriptions"].push_back(std::move(entry));
  }
  return object;
}

/// One warning for all, since a plan may have hundreds of services on one host.
void warnOfRefusals(std::uint64_t number, DurableEngine& durable, StateMachine::Outcome& outcome) {
  for (const Grounding& grounding :
       groundingsOf(durable.machine().deployments().all().at(number).plan, durable.engine())) {
    if (grounding.address) continue;
    durable.say(outcome.warnings.emplace_back(
        fmt::format("request {}: warning: the service {} is not subscribed to at {}, so its events must be posted; {}",
                    number, grounding.service, grounding.shown, grounding.obstacle)));
    return;
  }
}

/// The latest reading of a leaf, as rules/services.rq keeps it.
std::string readingQuery(const compose::Leaf& leaf, const compose::Binding& binding) {
  std::vector<std::string> streams;
  for (const compose::Term& observer : binding.observers) {
    for (const compose::Property& property : binding.members[0].properties) {
      if (!property.iri.empty()) streams.push_back(fmt::format(R"(weir:node({}, {}, ""))", observer, property.iri));
      for (const compose::Term& type : property.types) {
        streams.push_back(fmt::format("weir:node({}, {}, {})", observer, type,
                                      property.feature.empty() ? R"("")" : property.feature));
      }
    }
  }
  std::string passes = "true";
  for (const auto& [comparator, value] : leaf.filters) passes += fmt::format(" && ?value {} {}", comparator, value);
  const std::string query = fmt::format(
      "SELECT ?value ?time (COALESCE({}, false) AS ?passes) {{ GRAPH weir:latest {{ [] weir:stream ?stream ; "
      "weir:value ?value ; weir:time ?time }} "
      "FILTER (?stream IN ({})) }} ORDER BY DESC(?time) ?value LIMIT 1",
      passes, fmt::join(streams, ", "));
  return compose::IriAbbreviator().prologueFor(query) + query;
}

http::Response answerOnce(StateMachine& machine, const Command& command) {
  Deployments::Deployment answer{{}, machine.deployments().parse(command)};
  compose::Composer composer(machine.engine(), answer.request, {}, {});
  answer.plan = composer.best();
  Json object = answer.planJson();
  Json& readings = object["readings"] = Json::object();
  for (const compose::Binding& binding : answer.plan.bindings) {
    const compose::Leaf& leaf = answer.request.pattern.leaves[binding.members[0].leaf];
    if (!leaf.isSelected) continue;
    Json& reading = readings[leaf.label];
    machine.engine().select(readingQuery(leaf, binding), [&](const RuleInfo& rule, const Id* row) {
      std::string bindings;
      appendBindings(rule.variables, row, TermWriter(machine.engine().terms()), bindings);
      reading = Json::parse(bindings);
    });
  }
  return jsonReply(http::kOk, std::move(object), {.warnings = composer.warnings});
}

}  // namespace

void postRequest(Call& call) {
  call.allowOnly({"once"});
  const std::optional<GraphFormat> format = graphFormatOfMediaType(call.request.mediaType());
  if (!format || format > GraphFormat::RdfXml)
    throw http::Refusal(http::kUnsupportedType,
                        "the Content-Type must be text/turtle, or another of RDF except JSON-LD");
  Command command = call.command(Command::Kind::Request, "request");
  command.format = *format;
  // What unfolds to too much is refused here, before it can exhaust the engine's memory.
  readPieces(command, call.context.setup);
  if (call.flag("once"))
    return call.submit(JobQueue::Job::Kind::Read,
                       [command](DurableEngine& durable) { return answerOnce(durable.machine(), command); });
  const auto deploy = [command, &bridges = call.context.bridges.value()](DurableEngine& durable) mutable {
    StateMachine::Outcome outcome = durable.apply(command);
    const Deployments& deployments = durable.machine().deployments();
    const std::uint64_t number = deployments.numberOf(command.name);
    warnOfRefusals(number, durable, outcome);
    http::Response response = jsonReply(http::kCreated, requestJson(number, durable, bridges), outcome);
    response.headers.emplace_back("Location", fmt::format("/requests/{}", number));
    return response;
  };
  call.submit(JobQueue::Job::Kind::Write, call.once(command, deploy), command.text.size());
}

void listRequests(Call& call) {
  call.submit(JobQueue::Job::Kind::Read, [&bridges = call.context.bridges.value()](DurableEngine& durable) {
    const Deployments& deployments = durable.machine().deployments();
    Json all = Json::array();
    for (const auto& entry : deployments.all()) all.push_back(requestJson(entry.first, durable, bridges));
    return http::Response::json(http::kOk, jsonLines(all));
  });
}

void getRequest(Call& call) {
  std::vector<std::string_view> types{"application/json"};
  for (int format = 0; format <= static_cast<int>(GraphFormat::RdfXml); ++format)
    types.push_back(mediaTypeOf(static_cast<GraphFormat>(format)));
  types.push_back(mediaTypeOf(GraphFormat::JsonLd));
  const std::string type(types[call.request.preferred(types).value_or(0)]);
  call.submit(JobQueue::Job::Kind::Read, [name = call.name, type,
                                          &bridges = call.context.bridges.value()](DurableEngine& durable) {
    const std::uint64_t number = deployedNumber(durable, name);
    const Deployments& deployments = durable.machine().deployments();
    const Deployments::Deployment& own = deployments.all().at(number);
    const std::optional<GraphFormat> format = graphFormatOfMediaType(type);
    if (format == GraphFormat::Json) return jsonReply(http::kOk, requestJson(number, durable, bridges));
    return http::Response{http::kOk, type,
                          compose::converted(compose::descriptionOf(own.request, own.plan, own.service.iri), *format)};
  });
}

void deleteRequest(Call& call) {
  call.submit(JobQueue::Job::Kind::Write, [name = call.name](DurableEngine& durable) {
    Command command{Command::Kind::Unload, {}, Deployments::fileOf(deployedNumber(durable, name))};
    durable.apply(command);
    return http::Response{http::kNoContent};
  });
}

void getRequestResults(Call& call) {
  call.name.insert(0, "request-");
  getResults(call);
}

}  // namespace weir::engine
