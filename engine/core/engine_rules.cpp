// The engine's rule files and queries.
#include <boost/scope_exit.hpp>

#include "engine/core/engine.hpp"
#include "engine/inspect/partition_lint.hpp"
#include "engine/inspect/proof.hpp"
#include "engine/inspect/why_not.hpp"
#include "engine/shapes/shapes_graph.hpp"

namespace weir::engine {

RuleFile Engine::parse(std::string_view text, const std::string& name, const std::string& base,
                       parser::Language language) const {
  const parser::Options options{name, base, options_.instans, options_.limits};
  return RuleFile::parse(parser::readRuleText(std::make_unique<parser::StringSource>(text), options), name, options,
                         language);
}

void Engine::announce(const RuleFile& file, bool isStanding, bool isWatched) {
  for (const auto& [prefix, iri] : file.prefixes) addPrefix(prefix, iri);
  sayAll(file.warnings);
  // The trees of a large file do not fit the cache, so one pass serves both.
  std::vector<std::string> warnings;
  for (std::size_t place = 0; place < file.rules.size(); ++place) {
    file.prefetchAfter(place);
    const ast::Rule& rule = file.rules[place];
    if (!file.shapes) lint_.read(rule, file, isStanding, warnings);
    if (isWatched) diagnostics_.watch(rule, file);
  }
  sayAll(warnings);
  if (isStanding && !file.shapes) sayAll(lintForPartitions(file, partitioning().property));
  if (isWatched) diagnostics_.watch(file);
  runtime_.time.isUsed = runtime_.time.isUsed || file.usesTime();
}

std::size_t Engine::countRules() const {
  const Maintainer* maintainer = runtime_.database.existingMaintainer();
  return runtime_.rules.rules().size() + (maintainer != nullptr ? maintainer->rules().size() : 0);
}

void Engine::enrol(LoadedFile file) {
  const auto place = files_.insert(files_.end(), std::move(file));
  filesByName_.emplace(place->name, place);
}

void Engine::start(LoadedFile file, const std::function<void()>& load) {
  const std::size_t rulesBefore = countRules();
  try {
    load();
  } catch (const Error&) {
    // Rules that fail when they fire have been loaded all the same.
    if (countRules() == rulesBefore) {
      diagnostics_.forget(file.name);
    } else {
      enrol(std::move(file));
    }
    throw;
  }
  enrol(std::move(file));
}

void Engine::start(const RuleFile& file) {
  start(LoadedFile::of(file), [&] { runtime_.load(file); });
}

void Engine::start(RuleFile&& file) {
  start(LoadedFile::of(file), [&] { runtime_.load(std::move(file)); });
}

void Engine::load(const RuleFile& file) {
  announce(file, true, true);
  adopt(defaults_);
  start(file);
}

void Engine::forget(const std::string& file) {
  diagnostics_.forget(file);
  while (auto entry = filesByName_.extract(file)) files_.erase(entry.mapped());
}

void Engine::revise(const RuleFile& file, const KeptRules& kept) {
  forget(file.name);
  announce(file, true, true);
  adopt(defaults_);
  enrol(LoadedFile::of(file));
  runtime_.revise(file, kept);
}

void Engine::readShapes(const std::string& location, const InputOptions& input, shapes::ShapesGraph& graph) {
  const OnWait onWait = [this] { poll(); };
  const std::string name = displayName(location);
  const jsonld::ContextAccess contexts{&options_.contexts, &options_.remote, onWait, !isRemote(location)};
  if (!isRemote(location)) {
    return graph.read(openFile(location, onWait), graphFormatNamed(suffixOf(location)).value_or(GraphFormat::Turtle),
                      fileOptions(name, fileIriOf(location), input), contexts);
  }
  HttpReply reply = fetch({location, "text/turtle, application/rdf+xml;q=0.9, */*;q=0.1"}, options_.remote, onWait);
  if (reply.warning) say(*reply.warning);
  const GraphFormat format = reply.format(location).value_or(GraphFormat::Turtle);
  graph.read(std::move(reply.body), format, fileOptions(name, reply.address, input), contexts);
}

void Engine::loadShapes(const RuleFile& file) {
  assert(file.shapes);
  if (fileNamed(file.name) == nullptr) return load(file);
  rehearse(file);
  revise(file, {});
}

void Engine::unload(const std::string& name) {
  forget(name);
  runtime_.unload(name);
}

const LoadedFile* Engine::fileNamed(const std::string& name) const {
  const auto found = filesByName_.find(name);
  return found == filesByName_.end() ? nullptr : &*found->second;
}

void Engine::query(const RuleFile& file) {
  const std::uint64_t solutions = runtime_.query(file);
  sayAll(diagnostics_.reviewQuery(file, solutions));
}

void Engine::ask(const RuleFile& query, ResultSink& sink, const MessageHandler& onWarning) {
  const Attachment warnings = onMessage(onWarning);
  if (query.isUsers()) sayAll(Lint().read(query, false));
  std::list<ResultSink*> others{&sink};
  const std::size_t nextRule = runtime_.rules.nextNumber;
  const auto swap = [&] {
    sinks_.swap(others);
    std::swap(terms().labels, queryLabels_);
    runtime_.rules.nextNumber = nextRule;
  };
  swap();
  BOOST_SCOPE_EXIT_ALL(&) { swap(); };
  this->query(query);
}

void Engine::select(const std::string& query, const std::function<void(const RuleInfo&, const Id* row)>& onRow) {
  struct Rows final : ResultSink {
    std::function<void(const RuleInfo&, const Id* row)> take;
    void onRow(const RuleInfo& rule, const Id* row, bool /*isAdded*/) override { take(rule, row); }
  } rows;
  rows.take = onRow;
  RuleFile file = RuleFile::parse(query, "generated query", {"generated query"}, parser::Language::Query);
  file.isBuiltIn = true;
  ask(file, rows, printMessage);
}

std::string Engine::proofOf(const Quad& quad, const TermWriter& writer) {
  runtime_.database.wakeFor();
  return engine::proofOf(quad, runtime_.database, writer);
}

std::string Engine::whyNot(const ast::Rule& rule, const RuleFile& file) {
  runtime_.database.wakeFor(Readership::of(rule));
  return engine::whyNot(rule, file, runtime_);
}

}  // namespace weir::engine
