#include "engine/runtime/graph_update.hpp"

#include <fmt/core.h>

namespace weir::engine {
namespace {

using Form = ast::Rule::Form;
using Target = ast::GraphReference::Kind;

Id graphOf(const ast::GraphReference& reference, Dictionary& terms) {
  return reference.kind == Target::Named ? terms.iri(reference.iri.text) : id::kDefaultGraph;
}

void addQuads(const ast::GraphReference& reference, Store& store, Dictionary& terms, std::vector<Quad>& out) {
  if (reference.kind == Target::Default || reference.kind == Target::All)
    addVisibleQuads(store, Space::Default, id::kUnbound, out);
  if (reference.kind == Target::Default) return;
  addVisibleQuads(store, Space::Named, reference.kind == Target::Named ? graphOf(reference, terms) : id::kUnbound, out);
}

}  // namespace

void addVisibleQuads(Store& store, Space space, Id graph, std::vector<Quad>& out) {
  store.match(space, graph == id::kUnbound ? 0 : bitOf(kGraph), {0, 0, 0, graph}, [&](RowId row) {
    if (store[row].has(flag::after(View::Ordinary))) out.push_back(store[row].quad);
  });
}

void GraphUpdate::collect(Store& store, Dictionary& terms, Outside& outside, std::vector<Quad>& deletes,
                          std::vector<Quad>& inserts) const {
  const Id target = graphOf(to_, terms);
  if (isEnginesOwn(store.spaceOf(target))) throw Error(fmt::format("<{}> is the engine's own graph", to_.iri.text));
  if (form_ == Form::Load) {
    inserts = outside.loadDocument(from_.iri.text, target);
    return;
  }
  if (form_ != Form::Add) addQuads(to_, store, terms, deletes);
  if (form_ == Form::Create && !deletes.empty())
    throw Error(fmt::format("the graph <{}> exists already", to_.iri.text));
  if (form_ == Form::Create || form_ == Form::Clear || form_ == Form::Drop) return;
  if (graphOf(from_, terms) == target) return deletes.clear();
  addQuads(from_, store, terms, inserts);
  if (inserts.empty() && from_.kind == Target::Named)
    throw Error(fmt::format("there is no graph <{}>", from_.iri.text));
  if (form_ == Form::Move) deletes.insert(deletes.end(), inserts.begin(), inserts.end());
  for (Quad& quad : inserts) quad[kGraph] = target;
}

void GraphUpdate::prepare(Store& store, Dictionary& terms, Outside& outside, std::vector<Quad>& deletes,
                          std::vector<Quad>& inserts) const {
  try {
    collect(store, terms, outside, deletes, inserts);
  } catch (const Error& error) {
    deletes.clear();
    inserts.clear();
    if (!silent_) throw Error(fmt::format("{}: {}", place_, error.what()));
  }
}

}  // namespace weir::engine
