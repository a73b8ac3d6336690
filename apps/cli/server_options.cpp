#include <fmt/core.h>

#include <set>

#include "apps/cli/options.hpp"
#include "apps/common/option_values.hpp"
#include "apps/server/cors.hpp"

namespace weir::engine {
namespace {

ServerOptions& partOf(Script& script, const ServerOptions* /*kind*/) { return script.server; }
DurableOptions& partOf(Script& script, const DurableOptions* /*kind*/) { return script.state; }

using Text = const std::string&;

template <class Part, class Member, class Parse>
Option ofServer(const std::string& name, std::string value, std::string help, Member Part::*member, Parse parse) {
  return {
      name, "", std::move(value), Option::Scope::Run, std::move(help), [=](Script& script, const std::string& text) {
        script.serverOption = name;
        partOf(script, static_cast<const Part*>(nullptr)).*member = parse(text);
      }};
}

void checkShards(const Script& script) {
  const auto refuse = [](bool isGiven, std::string_view what) {
    if (isGiven) throw UsageError(fmt::format("--shards cannot be used with {}", what));
  };
  const auto has = [&](const auto& test) { return std::any_of(script.actions.begin(), script.actions.end(), test); };
  if (script.settings.partitioning.property.empty())
    throw UsageError("--shards needs --partition-by, the property whose value decides an event's shard");
  if (script.command == Script::Subcommand::Check) return;
  refuse(script.command != Script::Subcommand::Run || script.isPrelude,
         "anything but a plain run; for a server or a state, start a worker for each --partition");
  refuse(script.settings.partitioning.own.has_value(), "--partition; give each core a partition of its own instead");
  refuse(has([](const Action& action) { return action.kind == Action::Kind::Input && hasConnector(action.value); }),
         "a nats:// or mqtt:// input; start a worker for each --partition instead");
  refuse(script.settings.rejectsViolations, "--on-violation=reject");
  refuse(script.settings.followsWall, "--clock=wall");
  refuse(!script.outputs.patch.empty(), "--patch-output, since each shard has a store of its own");
  refuse(
      has([](const Action& action) { return action.kind >= Action::Kind::Why; }) || !script.reports.isEmpty() ||
          !script.sizesPath.empty() || !script.pagePath.empty(),
      "--why, --why-not, a report or a page of the network, which look into one engine; leave --shards out for those");
}

void checkPartitioning(const Script& script) {
  if (script.shards > 0) checkShards(script);
  const auto holdsJumps = [](const Action& action) { return action.options.holdJump.has_value(); };
  if ((script.shards > 1 || script.settings.partitioning.own) &&
      (script.current.holdJump || std::ranges::any_of(script.actions, holdsJumps)))
    throw UsageError(
        "--hold-jump needs to see the whole stream, which a shard or a partition does not; use --max-jump");
  const Partitioning& partitioning = script.settings.partitioning;
  const auto readsFile = [](const Action& action) {
    return action.kind == Action::Kind::Input && !action.options.isBackground && !hasConnector(action.value);
  };
  if (partitioning.own && partitioning.count > 0 && *partitioning.own >= partitioning.count)
    throw UsageError(fmt::format("--partition counts from 0, so the last is {}", partitioning.count - 1));
  if (partitioning.spreads() && partitioning.property.empty()) throw UsageError("--partitions needs --partition-by");
  if (!partitioning.own && partitioning.count == 0 && !partitioning.property.empty() && script.shards == 0 &&
      script.command != Script::Subcommand::Check) {
    throw UsageError("--partition-by needs --partitions or --shards, or on a worker --partition");
  }
  if (partitioning.spreads() && script.destination.empty() && !hasConnector(script.outputs.construct.path) &&
      script.command != Script::Subcommand::Check) {
    throw UsageError(
        "--partitions needs a --partition to take, or a nats:// or mqtt:// address for --to or --construct-output");
  }
  if (partitioning.own && (partitioning.count == 0 || partitioning.property.empty()) &&
      script.command == Script::Subcommand::Run &&
      std::any_of(script.actions.begin(), script.actions.end(), readsFile)) {
    throw UsageError("taking a --partition of a file needs --partition-by and --partitions");
  }
}

void settleServer(Script& script) {
  constexpr Nanoseconds kYear = kSecond * kSecondsInDay * 366;
  const OutputOptions& outputs = script.outputs;
  for (const std::string* path :
       {&outputs.select.path, &outputs.ask.path, &outputs.construct.path, &outputs.late, &outputs.patch}) {
    if (!path->empty() && *path != "-" && !hasSink(*path))
      throw UsageError(
          fmt::format("{}: a server's results go to subscribers, brokers or webhooks, not to files", *path));
  }
  if (outputs.patch == "-") throw UsageError("a server's --patch-output goes to a broker or a webhook");
  if (!script.timePath.empty() || !script.pagePath.empty() || !script.sizesPath.empty() || !script.reports.isEmpty() ||
      script.showsStatistics) {
    throw UsageError("a server writes no reports; its page and /metrics show what it does");
  }
  const ServerOptions& server = script.server;
  if (server.certificateFile.empty() && !server.keyFile.empty())
    throw UsageError("--tls-key-file needs --tls-cert-file");
  if (script.current.replay)
    throw UsageError("a server takes events as they come; give --replay to weir publish instead");
  script.settings.usesTime = true;
  if (!script.current.maxJump) script.current.maxJump = kYear;
  std::set<std::string> subjects;
  for (Action& action : script.actions) {
    if (hasConnector(action.value)) {
      const Address address = parseAddress(action.value);
      if (!subjects.insert(address.connector->hasTopics() ? address.shown() : address.subject).second)
        throw UsageError("a worker knows its inputs by their subjects, so those must differ");
    }
    using enum Action::Kind;
    if (action.kind == Query || action.kind == Dump || action.kind >= Why)
      throw UsageError("a server answers questions at /sparql, so it takes no --query, --dump, --why or --why-not");
    if (action.options.mergesInputs) throw UsageError("a server reads its files in turn, so it takes no --merge");
    if (!action.options.maxJump && hasConnector(action.value)) action.options.maxJump = kYear;
  }
}

}  // namespace

OptionGroup serverOptions() {
  using Server = ServerOptions;
  const auto asGiven = [](const std::string& text) { return text; };
  const auto count = [](const std::string& text) { return value::number(text); };
  return {
      "The server",
      {
          ofServer("listen", "HOST:PORT", "where `weir serve` listens (default 127.0.0.1:7878)", &Server::listen,
                   asGiven),
          ofServer("state", "DIR", "keep the state here, and go on from it after a restart", &DurableOptions::folder,
                   asGiven),
          ofServer("token-file", "FILE", "the bearer token that requests need; else WEIR_TOKEN is, if set",
                   &Server::tokenFile, asGiven),
          ofServer("read-token-file", "FILE", "a second token, which only queries and subscribes",
                   &Server::readTokenFile, asGiven),
          ofServer("tls-cert-file", "FILE", "serve HTTPS with this certificate chain, in PEM", &Server::certificateFile,
                   asGiven),
          ofServer("tls-key-file", "FILE", "its private key, if that is not in the same file", &Server::keyFile,
                   asGiven),
          {"allow-origin", "", "ORIGIN", Option::Scope::Run, "let the web pages of this origin call it; repeatable",
           [](Script& script, Text origin) {
             script.serverOption = "allow-origin";
             script.server.origins.push_back(webOriginOf(origin));
           }},
          ofServer("log-format", "text|json", "write each message as one line, with its time and level",
                   &Server::logFormat,
                   [](Text name) {
                     return static_cast<LogFormat>(value::choice(name, {"text", "json"}));
                   }),
          ofServer("log-requests", "BOOL", "log each request too (default false)", &Server::logsRequests,
                   value::boolean),
          ofServer("allow-hosts", "A,B", "more names by which requests may call this server", &Server::hosts,
                   value::list),
          ofServer("retain", "DURATION", "how long history, results and keys are kept (default 1d)",
                   &DurableOptions::retain, value::duration),
          ofServer("query-timeout", "DURATION", "for a query or an update at /sparql (default 10s)",
                   &Server::queryTimeout, value::milliseconds),
          ofServer("subscriber-timeout", "DURATION", "cut off a client that takes nothing for this long (default 5s)",
                   &Server::subscriberTimeout, value::milliseconds),
          ofServer("checkpoint-after", "DURATION", "the least work between two checkpoints (default 1s)",
                   &DurableOptions::checkpointAfter, value::milliseconds),
          ofServer("max-body-size", "SIZE", "of a request (default 64M)", &Server::maxBodySize, value::size),
          ofServer("max-expanded-size", "SIZE", "of a compressed request, once it is unpacked (default 1G)",
                   &Server::maxExpandedSize, value::size),
          ofServer("max-queue-size", "SIZE", "of the requests that wait (default 256M)", &Server::maxQueueSize,
                   value::size),
          ofServer("max-connections", "N", "open at a time (default 10,000)", &Server::maxConnections, count),
          ofServer("max-rows", "N", "or quads, in an answer at /sparql or /data (default 1 million)", &Server::maxRows,
                   count),
      }};
}

OptionGroup clusterOptions() {
  constexpr Option::Scope kRun = Option::Scope::Run;
  return {"Many machines",
          {
              {"to", "", "nats://HOST/SUBJECT", kRun, "where `weir publish` sends its inputs and rules",
               [](Script& script, Text address) {
                 if (!hasConnector(address)) throw Error("expected nats://HOST/SUBJECT or mqtt://HOST/TOPIC");
                 outputAddress(script.destination = address);
               }},
              {"partition-by", "", "IRI", kRun, "the property whose value decides an event's partition",
               [](Script& script, Text name) { script.settings.partitioning.property = value::iri(name); }},
              {"shards", "", "N", kRun, "spread events over N engines on threads of this process",
               [](Script& script, Text count) { script.shards = value::number(count, 1, kMostPartitions); }},
              {"partitions", "", "N", kRun, "spread events over SUBJECT.0 to SUBJECT.N-1",
               [](Script& script, Text count) {
                 script.settings.partitioning.count = value::number(count, 1, kMostPartitions);
               }},
              {"partition", "", "K", kRun, "take only the events of this partition, counted from 0",
               [](Script& script, Text number) {
                 script.settings.partitioning.own = value::number(number, 0, kMostPartitions - 1);
               }},
          }};
}

void settleDistribution(Script& script) {
  using enum Script::Subcommand;
  if (script.command == Print) return;
  ServerOptions& server = script.server;
  const auto readsSource = [](const Action& action) { return hasConnector(action.value); };
  const bool hasSource = std::any_of(script.actions.begin(), script.actions.end(), readsSource);
  if (script.command == Serve && server.listen.empty()) server.listen = "127.0.0.1:7878";
  if (script.command == Run && !script.state.folder.empty() && hasSource) script.command = Serve;
  if (script.command != Serve && !script.serverOption.empty())
    throw UsageError(fmt::format("--{} is for weir serve, or a worker with --state and a nats:// or mqtt:// input",
                                 script.serverOption));
  if ((script.command == Publish) == script.destination.empty()) throw UsageError("weir publish and --to go together");
  for (const Action& action : script.actions) {
    if (hasConnector(action.value) &&
        (action.kind != Action::Kind::Input || (script.command != Run && script.command != Serve)))
      throw UsageError("a nats:// or mqtt:// address can only be an input or an output of running rules");
    if (script.command == Publish && action.options.mergesInputs)
      throw UsageError("weir publish sends its inputs in turn, so it takes no --merge");
    if (script.command == Publish && (action.kind > Action::Kind::Library && action.kind != Action::Kind::Input))
      throw UsageError("weir publish only sends inputs and rule files");
  }
  if (hasSink(script.outputs.late)) throw UsageError("--late-output takes a file");
  if (script.command == Serve) settleServer(script);
  checkPartitioning(script);
}

}  // namespace weir::engine
