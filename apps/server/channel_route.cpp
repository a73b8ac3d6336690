// The server's channels as RDF, in VoCaLS, the Vocabulary for Cataloging and Linking Streams
// (https://w3id.org/rsp/vocals).
#include <fmt/core.h>

#include "apps/compose/documents.hpp"
#include "apps/server/replies.hpp"
#include "apps/server/routes.hpp"
#include "engine/expr/strings.hpp"
#include "engine/inspect/channels.hpp"
#include "parser/iri.hpp"

namespace weir::engine {
namespace {

std::string literalOf(std::string_view text) {
  std::string out;
  appendQuoted(text, out);
  return out;
}

/// Writes the catalogue as Turtle.
class ChannelCatalogue {
 public:
  ChannelCatalogue(std::string origin, const OutputOptions& outputs) : origin_(std::move(origin)), outputs_(outputs) {}

  void add(const RuleFile& file) {
    const std::string rules = fmt::format("<{}/rules/{}>", origin_, parser::percentEncode(file.name));
    std::set<std::string> targets;
    std::string names;
    for (const ast::Rule& rule : file.rules) {
      const ChannelUse use(rule);
      for (const Channel& channel : use.reads) graphs_[channel].insert("weir:readBy " + rules);
      for (const Channel& channel : use.inserts) graphs_[channel].insert("weir:writtenBy " + rules);
      if (!use.inserts.contains({Channel::Kind::Output, {}})) continue;
      const RuleInfo info = RuleInfo::of(rule);
      targets.insert(info.selects ? outputs_.select.path : (info.asks ? outputs_.ask.path : outputs_.construct.path));
      names += "weir:rule " + literalOf(info.name) + " ; ";
    }
    if (names.empty()) return;
    std::string endpoints = resultEndpointsOf(parser::percentEncode(file.name));
    for (const std::string& target : targets) {
      if (!hasConnector(target)) continue;
      endpoints += ", " + endpoint(parseAddress(target).iri(),
                                   target == outputs_.construct.path ? "application/trig" : "application/json");
    }
    addStream("results-" + parser::percentEncode(file.name),
              fmt::format("a vocals:Stream ; dct:title {} ; {}weir:writtenBy {} ; vocals:hasEndpoint {}",
                          literalOf(file.name), names, rules, endpoints));
  }

  std::string text(const Prefixes& prefixes) {
    for (const auto& [channel, uses] : graphs_) {
      if (channel.kind != Channel::Kind::Output && canBeIri(channel.name)) addGraphs(channel, uses, prefixes);
    }
    return fmt::format(R"(@prefix dcat: <http://www.w3.org/ns/dcat#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix vocals: <http://w3id.org/rsp/vocals#> .
@prefix weir: <urn:weir:> .
<{0}/channels> a vocals:StreamDescriptor ; weir:postTo <{0}/events> .
{1})",
                       origin_, streams_);
  }

 private:
  static std::string endpoint(const std::string& url, std::string_view mediaType) {
    return fmt::format("[ a vocals:StreamEndpoint ; dcat:accessURL <{}> ; dcat:mediaType \"{}\" ]", url, mediaType);
  }

  std::string resultEndpointsOf(const std::string& file) const {
    const std::string url = fmt::format("{}/rules/{}/results", origin_, file);
    return endpoint(url, "text/event-stream") + ", " + endpoint("ws" + url.substr(4), "application/json");
  }

  /// Graphs are given out only by a rule, so the catalogue has one for the subscriber to load.
  void addGraphs(const Channel& channel, const std::set<std::string>& uses, const Prefixes& prefixes) {
    const std::string name =
        fmt::format("channel-{:08x}", checksumOf(fmt::format("{}{}", static_cast<int>(channel.kind), channel.name)));
    std::string statements = "a vocals:RDFStream ; dct:title " + literalOf(titleOf(channel, prefixes));
    std::string tap = "CONSTRUCT WHERE { ?s ?p ?o }";
    if (channel.kind == Channel::Kind::Named) {
      statements += fmt::format(" ; weir:graph <{}>", channel.name);
      tap = fmt::format("CONSTRUCT {{ GRAPH <{0}> {{ ?s ?p ?o }} }} WHERE {{ GRAPH <{0}> {{ ?s ?p ?o }} }}",
                        channel.name);
    } else if (channel.kind == Channel::Kind::Prefix) {
      statements += " ; weir:graphsStartWith " + literalOf(channel.name);
      tap = fmt::format(
          "CONSTRUCT {{ GRAPH ?g {{ ?s ?p ?o }} }} WHERE {{ GRAPH ?g {{ ?s ?p ?o }} FILTER STRSTARTS(STR(?g), {}) }}",
          literalOf(channel.name));
    }
    for (const std::string& use : uses) statements += " ; " + use;
    addStream(name, fmt::format("{} ; weir:tap [ weir:putTo <{}/rules/{}> ; weir:rules {} ; vocals:hasEndpoint {} ]",
                                statements, origin_, name, literalOf(tap), resultEndpointsOf(name)));
  }

  void addStream(const std::string& name, const std::string& statements) {
    streams_ += fmt::format("<{0}/channels> dcat:dataset <{0}/channels#{1}> .\n<{0}/channels#{1}> {2} .\n", origin_,
                            name, statements);
  }

  std::string origin_;
  const OutputOptions& outputs_;
  std::map<Channel, std::set<std::string>> graphs_;  ///< with the statements on who uses them
  std::string streams_;
};

}  // namespace

void listChannels(Call& call) {
  const GraphFormat format = preferredGraphFormat(call.request);
  // AccessControl has let no character into the authority that an IRI cannot have.
  const std::string origin = call.request.scheme + "://" + call.request.authority;
  call.submit(JobQueue::Job::Kind::Read, [format, origin](DurableEngine& durable) {
    ChannelCatalogue catalogue(origin, durable.options().outputs);
    for (const LoadedFile& file : durable.engine().files()) {
      if (!file.isLibrary && file.name != Deployments::kLibrary) catalogue.add(file.parse());
    }
    return graphReply(format, compose::converted(catalogue.text(durable.engine().prefixes()), format));
  });
}

}  // namespace weir::engine
