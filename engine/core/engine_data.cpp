// The ways by which data comes into the engine, beside Input and Batch, and by which it can be read.
#include <fmt/core.h>

#include "engine/core/engine.hpp"
#include "engine/core/screening.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

/// Visits the quads that queries see, and that agree with `pattern` where that is not unbound.
void forEachVisible(Database& database, const Quad& pattern, const std::function<void(const Quad&)>& visit) {
  database.wakeFor();
  Mask mask = 0;
  for (unsigned position = 0; position < pattern.size(); ++position)
    mask |= pattern[position] != id::kUnbound ? bitOf(position) : 0;
  Store& store = database.store;
  store.match(store.spaceOf(pattern[kGraph]), mask, pattern, [&](RowId row) {
    if (store[row].has(flag::after(View::Ordinary))) visit(store[row].quad);
  });
}

}  // namespace

Id Engine::graphOf(const InputOptions& input) {
  if (input.graph.empty()) return id::kDefaultGraph;
  const std::string name = input.expand(input.graph, prefixes());
  if (parser::iri::isEngineGraph(name)) throw UsageError(fmt::format("--graph: <{}> is the engine's own graph", name));
  return terms().iri(name);
}

std::shared_ptr<const UnitPolicy> Engine::unitPolicyOf(const InputOptions& input) const {
  UnitPolicy policy{input.policy, input.channel, input.isBackground};
  if (input.channel) policy.channel = input.expand(*input.channel, prefixes());
  return std::make_shared<const UnitPolicy>(std::move(policy));
}

parser::ReaderOptions Engine::readerOptions(const std::string& name, const std::string& defaultBase,
                                            const InputOptions& input) const {
  parser::ReaderOptions options{fileOptions(name, defaultBase, input)};
  options.wholeDocument = input.unit == UnitKind::Document;
  options.hasMessages = input.unit == UnitKind::Message;
  options.tracksPlaces = runtime_.time.isUsed || options_.rejectsViolations;
  options.rows = input.rowOptions(prefixes());
  return options;
}

std::unique_ptr<parser::PieceReader> Engine::readerOf(const std::string& location, std::optional<GraphFormat>& format,
                                                      const InputOptions& input, const OnWait& onWait, bool isStream) {
  if (!isRemote(location)) {
    const parser::ReaderOptions options = readerOptions(displayName(location), fileIriOf(location), input);
    return makePieceReader(openFile(location, onWait), format.value_or(GraphFormat::TriG), options,
                           {&options_.contexts, &options_.remote, onWait, true});
  }
  const std::string accept =
      "application/trig, text/turtle, application/n-quads, application/n-triples, application/rdf+xml;q=0.9, "
      "application/ld+json;q=0.8, */*;q=0.1";
  HttpReply reply = fetch({location, accept, {}, isStream}, options_.remote, onWait);
  if (reply.warning) say(*reply.warning);
  if (!format) format = reply.format(location);
  return makePieceReader(std::move(reply.body), format.value_or(GraphFormat::TriG),
                         readerOptions(displayName(location), reply.address, input),
                         {&options_.contexts, &options_.remote, onWait});
}

void Engine::push(std::vector<Quad>& quads, const InputOptions& input, const std::string& name) {
  adopt(input);
  const std::shared_ptr<const UnitPolicy> policy = unitPolicyOf(input);
  if (screensUnits()) screen(quads, nullptr, *policy, {name});
  noteQuads(quads, input.isBackground);
  runtime_.submit(quads, policy, {name});
}

void Engine::screen(std::span<const Quad> quads, const std::vector<Quad>* deletes, const UnitPolicy& policy,
                    const parser::Place& place) {
  Screening screening(runtime_, prefixes());
  screening.admit(quads, deletes, policy, place);
  screening.finish();
}

void Engine::applyPatch(std::vector<Quad> deletes, std::vector<Quad> inserts) {
  noteQuads(inserts, true);
  runtime_.patch(std::move(deletes), std::move(inserts));
}

void Engine::advanceTo(Nanoseconds time) {
  runtime_.time.isUsed = true;
  runtime_.advanceTo(time);
}

std::vector<Tuple> Engine::callService(const operation::Service& call, std::span<const Id> request) {
  if (proxies_.empty()) return services_.call(call, request);
  std::string key = call.prologue + call.pattern;
  const TermWriter writer(terms());
  for (const Id term : request) key.append("\n").append(term == id::kUnbound ? "" : writer.text(term));
  return proxies_.back()(key, [&] { return services_.call(call, request); });
}

std::vector<Quad> Engine::loadDocument(const std::string& iri, Id graph) {
  const std::optional<std::string> path = pathOfFileIri(iri);
  if (!path && !isRemote(iri))
    throw Error(fmt::format("<{}> is neither a file nor an http or https address", parser::excerpt(iri)));
  if (path && !loadsFiles_) throw Error("a server loads no files");
  std::uint64_t scope = naming_.scopes++;
  const auto read = [&] {
    const std::string location = path.value_or(iri);
    std::optional<GraphFormat> format = path ? graphFormatNamed(suffixOf(location)) : std::nullopt;
    const OnWait onWait = [this] { poll(); };
    UnitReader reader(readerOf(location, format, InputOptions().asBackground(), onWait, false),
                      {UnitKind::Document, graph}, terms(), scope);
    reader.next();
    return std::move(reader.quads());
  };
  if (proxies_.empty()) return read();
  const auto readRows = [&] {
    std::vector<Tuple> rows;
    for (const Quad& quad : read()) rows.emplace_back(quad.begin(), quad.end());
    return rows;
  };
  std::vector<Quad> quads;
  for (const Tuple& row : proxies_.back()(fmt::format("LOAD {} {}", scope, iri), readRows))
    quads.push_back({row[kSubject], row[kPredicate], row[kObject], row[kGraph]});
  return quads;
}

void Engine::match(const Quad& pattern, const std::function<void(const Quad&)>& visit) {
  forEachVisible(runtime_.database, {pattern[kSubject], pattern[kPredicate], pattern[kObject], id::kDefaultGraph},
                 visit);
}

std::vector<Quad> Engine::quadsLike(const Quad& pattern) {
  std::vector<Quad> found;
  forEachVisible(runtime_.database, pattern, [&](const Quad& quad) { found.push_back(quad); });
  return found;
}

bool Engine::hasPredicate(Id predicate) {
  runtime_.database.wakeFor();
  const Quad pattern{0, predicate, 0, id::kDefaultGraph};
  return runtime_.database.store.candidates(Space::Default, bitOf(kPredicate), pattern).count > 0;
}

std::vector<Quad> Engine::quads() {
  runtime_.database.wakeFor();
  std::vector<Quad> all;
  for (const Space space : {Space::Default, Space::Named})
    addVisibleQuads(runtime_.database.store, space, id::kUnbound, all);
  return all;
}

}  // namespace weir::engine
