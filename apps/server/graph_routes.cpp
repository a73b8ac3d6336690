// https://www.w3.org/TR/sparql11-http-rdf-update/
#include <fmt/core.h>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "apps/http/multipart.hpp"
#include "apps/server/replies.hpp"
#include "apps/server/routes.hpp"
#include "engine/expr/strings.hpp"
#include "engine/io/decompression.hpp"
#include "engine/io/graph_writer.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

/// The IRI that the path or the parameters give; empty for the default graph. Nothing if the request is to the store.
std::optional<std::string> identifiedGraph(const Call& call) {
  call.allowOnly({"graph", "default"});
  const bool isDirect = !call.name.empty();
  if (call.parameters.size() + (isDirect ? 1 : 0) > 1)
    throw Error("a request names one graph: by ?graph=IRI, by ?default or by its path");
  if (call.flag("default")) return "";
  std::optional<std::string> graph = isDirect ? call.request.url() : call.parameters.first("graph");
  if (graph && (!parser::hasScheme(*graph) || !canBeIri(*graph) || !parser::isValidUtf8(*graph)))
    throw Error(fmt::format("graph: \"{}\" is no absolute IRI, such as urn:model", parser::excerpt(*graph)));
  if (graph && parser::iri::isEngineGraph(*graph))
    throw Error(fmt::format("<{}> is the engine's own graph", parser::excerpt(*graph)));
  return graph;
}

std::string requiredGraph(const Call& call) {
  const std::optional<std::string> graph = identifiedGraph(call);
  if (!graph) throw Error("name a graph, as in /data?graph=IRI or /data?default");
  return *graph;
}

/// The store keeps no empty graph, but the default graph is always there.
void checkGraphIsThere(const std::string& graph, const std::vector<Quad>& quads) {
  if (!graph.empty() && quads.empty())
    throw http::Refusal(http::kNotFound, fmt::format("there is no graph <{}>", parser::excerpt(graph)));
}

GraphFormat checkedRdfFormat(std::optional<GraphFormat> format, std::string_view what) {
  if (format && isRdf(*format)) return *format;
  throw http::Refusal(http::kUnsupportedType,
                      fmt::format("the Content-Type of {} must be text/turtle, application/n-triples, "
                                  "application/rdf+xml, application/ld+json, application/trig or application/n-quads",
                                  what));
}

/// A form is held whole, and its merged files are one entry of the log, which SQLite bounds.
SizeLimit formLimit(const Call& call) {
  return std::min<SizeLimit>({{call.context.options.maxExpandedSize, "--max-expanded-size"},
                              {memoryForOneInput(), "--max-memory"},
                              {512 * parser::kMebibyte, "the most for a form"}});
}

/// The RDF merge of a form's files, in N-Quads, so that the log has one document.
std::string mergedFormParts(const Call& call, const Command& whole) {
  Dictionary terms;
  std::uint64_t scopes = 0;
  std::uint64_t room = call.context.options.maxExpandedSize;
  const SizeLimit limit = formLimit(call);
  std::string text;
  for (const http::FormPart& part : http::formPartsOf(call.request)) {
    Command command = whole;
    command.text = part.body;
    if (!part.fileName.empty()) command.name = parser::excerpt(part.fileName);
    // Browsers and curl know no media type for most RDF files.
    const std::optional<GraphFormat> declared = graphFormatOfMediaType(part.type);
    command.format = checkedRdfFormat(
        declared && declared != GraphFormat::Json ? declared : graphFormatNamed(suffixOf(part.fileName)), "each part");
    if (isCompressed(part.body)) room -= expandedSize(part.body, room);
    const Pieces pieces = readPieces(command, call.context.setup);
    for (UnitReader reader(pieces.reader(), {UnitKind::Document}, terms, scopes); reader.next();) {
      const TermWriter words(terms);
      for (const Quad& quad : reader.quads()) {
        appendQuadLine(quad, words, text);
        if (text.size() <= limit.bytes) continue;
        throw TooLarge(fmt::format("the form unfolds to more than {} bytes ({}); send each file by itself", limit.bytes,
                                   limit.option));
      }
    }
  }
  return text;
}

Command graphCommand(Call& call, Command::Kind kind, const std::string& graph) {
  Command command{kind, {}, "data", call.base()};
  command.namedGraphs = {graph};
  // The protocol resolves relative IRIs against the graph that is written.
  if (!graph.empty() && call.context.setup.inputs[0].base.empty()) command.base = graph;
  const std::string type = call.request.mediaType();
  if (type == "multipart/form-data") {
    call.expandBody(formLimit(call));
    command.text = mergedFormParts(call, command);
    command.format = GraphFormat::NQuads;
    return command;
  }
  command.text = std::move(call.request.body);
  if (command.text.empty()) return command;
  // Without a type, the protocol says to try RDF/XML.
  command.format = type.empty() ? GraphFormat::RdfXml : checkedRdfFormat(graphFormatOfMediaType(type), "a graph");
  return command;
}

http::Response applyToGraph(DurableEngine& durable, Command& command, const Pieces& pieces) {
  http::Response response{http::kNoContent};
  for (const std::string& warning : durable.apply(command, pieces).warnings) addWarning(warning, response);
  return response;
}

/// With `isFresh`, the server has chosen the graph's name, and the reply tells it.
void submitGraphWrite(Call& call, Command::Kind kind, const std::string& graph, bool isFresh) {
  const auto parsed = std::make_shared<std::pair<Command, Pieces>>(graphCommand(call, kind, graph), Pieces());
  parsed->second = readPieces(parsed->first, call.context.setup);
  const auto write = [parsed, graph, isFresh](DurableEngine& durable) {
    const bool wasThere = graph.empty() || !durable.engine().quadsOf(graph).empty();
    http::Response response = applyToGraph(durable, parsed->first, parsed->second);
    if (wasThere || durable.engine().quadsOf(graph).empty()) return response;
    response.status = http::kCreated;
    if (!isFresh) return response;
    response.headers.emplace_back("Location", graph);
    response.type = "application/json";
    response.body = jsonText({{"graph", graph}}) + "\n";
    return response;
  };
  call.submit(JobQueue::Job::Kind::Write, call.once(parsed->first, write), parsed->first.text.size(),
              parsed->second.bytes());
}

/// A restart lays the store out anew, so this goes by the terms' text.
void sortTriples(std::vector<Quad>& quads, const Dictionary& terms) {
  const auto keyOf = [&](const Quad& quad) {
    return std::tuple(terms[quad[kSubject]].text(), terms[quad[kPredicate]].text(), terms[quad[kObject]].text());
  };
  std::sort(quads.begin(), quads.end(), [&](const Quad& one, const Quad& other) { return keyOf(one) < keyOf(other); });
}

}  // namespace

void getGraph(Call& call) {
  const auto read = [graph = requiredGraph(call), format = preferredGraphFormat(call.request),
                     most = call.context.options.maxRows](DurableEngine& durable) {
    Engine& engine = durable.engine();
    std::vector<Quad> quads = engine.quadsOf(graph);
    checkGraphIsThere(graph, quads);
    if (quads.size() > most)
      throw Error(fmt::format("the graph has more than {} triples (--max-rows); query a part of it at /sparql", most));
    if (format != GraphFormat::TriG && format != GraphFormat::NQuads) {
      for (Quad& quad : quads) quad[kGraph] = id::kDefaultGraph;
    }
    sortTriples(quads, engine.terms());
    return graphReply(format, graphText(quads, format, engine.terms()));
  };
  call.submit(JobQueue::Job::Kind::Read, read);
}

void putGraph(Call& call) { submitGraphWrite(call, Command::Kind::ReplaceGraph, requiredGraph(call), false); }

void postGraph(Call& call) {
  if (const std::optional<std::string> graph = identifiedGraph(call))
    return submitGraphWrite(call, Command::Kind::AddToGraph, *graph, false);
  const std::string store = call.request.url();
  const std::string name = to_string(boost::uuids::random_generator()());
  submitGraphWrite(call, Command::Kind::AddToGraph, store + (store.ends_with('/') ? "" : "/") + name, true);
}

void deleteGraph(Call& call) {
  Command command{Command::Kind::ReplaceGraph, {}, "data"};
  command.namedGraphs = {requiredGraph(call)};
  const auto drop = [command](DurableEngine& durable) mutable {
    checkGraphIsThere(command.namedGraphs[0], durable.engine().quadsOf(command.namedGraphs[0]));
    return applyToGraph(durable, command, {});
  };
  call.submit(JobQueue::Job::Kind::Write, call.once(command, drop));
}

}  // namespace weir::engine
