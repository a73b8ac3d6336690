// Reading and writing one graph as a whole.
#include <fmt/core.h>

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/core/blank_matching.hpp"
#include "engine/core/engine.hpp"
#include "engine/rdf/root.hpp"
#include "engine/runtime/graph_update.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

using GraphContent = boost::unordered_flat_set<Quad, QuadHash>;

Id wholeGraphNamed(const std::string& name, Dictionary& terms) {
  if (parser::iri::isEngineGraph(name))
    throw parser::SyntaxError(fmt::format("<{}> is the engine's own graph", parser::excerpt(name)));
  return name.empty() ? id::kDefaultGraph : terms.iri(name);
}

/// Without repeats, and in the order of the document.
std::vector<Quad> readWholeGraph(UnitReader& reader, Id graph, const Dictionary& terms) {
  std::vector<Quad> quads;
  GraphContent seen;
  while (reader.next()) {
    for (const Quad& quad : reader.quads()) {
      if (quad[kGraph] != graph) {
        throw parser::SyntaxError(fmt::format("the data has statements in another graph, {}; send each graph by itself",
                                              parser::excerpt(TermWriter(terms).text(quad[kGraph]))));
      }
      if (seen.insert(quad).second) quads.push_back(quad);
    }
  }
  return quads;
}

std::vector<Quad> assertedQuadsOf(Id graph, Store& store) {
  std::vector<Quad> quads;
  store.match(store.spaceOf(graph), bitOf(kGraph), {0, 0, 0, graph}, [&](RowId row) {
    if (store[row].has(flag::kAsserted)) quads.push_back(store[row].quad);
  });
  return quads;
}

}  // namespace

std::vector<Quad> Engine::quadsOf(const std::string& graph) {
  runtime_.database.wakeFor();
  const Id name = wholeGraphNamed(graph, terms());
  Store& store = runtime_.database.store;
  std::vector<Quad> quads;
  addVisibleQuads(store, store.spaceOf(name), name, quads);
  return quads;
}

void Engine::writeGraph(const std::string& graph, std::unique_ptr<parser::PieceReader> document, bool replaces) {
  const Rooted<Id> name(terms(), wholeGraphNamed(graph, terms()));
  UnitReader reader(std::move(document), {UnitKind::Document, *name, false, {}, std::bind_front(&Engine::say, this)},
                    terms(), naming_.scopes);
  std::vector<Quad> inserts = readWholeGraph(reader, *name, terms());
  std::vector<Quad> deletes;
  if (replaces) {
    deletes = assertedQuadsOf(*name, runtime_.database.store);
    reuseBlankNodes(deletes, inserts, terms());
    const GraphContent kept(inserts.begin(), inserts.end());
    std::erase_if(deletes, [&](const Quad& quad) { return kept.contains(quad); });
  }
  noteQuads(inserts, true);
  runtime_.change(std::move(deletes), std::move(inserts));
}

}  // namespace weir::engine
