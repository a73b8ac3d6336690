#include "tests/w3c/manifest.hpp"

#include "tests/support/harness.hpp"

namespace weir::test {

std::string localName(const std::string& cell) {
  const std::size_t start = cell.find_last_of("#/") + 1;
  return cell.substr(start, cell.size() - start - 1);
}

std::string bare(const std::string& cell) { return cell.substr(1, cell.find_last_of(cell[0] == '<' ? '>' : '"') - 1); }

std::string pathOf(const std::string& cell) { return engine::pathOfFileIri(bare(cell)).value(); }

Rows quadsAt(const std::string& cell) {
  return readQuads(readFile(pathOf(cell)), engine::graphFormatNamed(engine::suffixOf(pathOf(cell))).value(),
                   bare(cell));
}

Document::Document(const std::string& path) : triples_(quadsAt("<" + engine::fileIriOf(path) + ">")) {
  for (const Cells& quad : triples_) objects_.insert({{quad[0], localName(quad[1])}, quad[2]});
}

std::vector<std::string> Document::all(const std::string& subject, const std::string& property) const {
  std::vector<std::string> found;
  for (auto [at, end] = objects_.equal_range({subject, property}); at != end; ++at) found.push_back(at->second);
  return found;
}

std::string Document::one(const std::string& subject, const std::string& property) const {
  const std::vector<std::string> found = all(subject, property);
  return found.empty() ? "" : found[0];
}

std::vector<std::string> Document::list(std::string node) const {
  if (node.empty() || localName(node) == "nil") return {};
  if (one(node, "first").empty()) return {node};
  std::vector<std::string> members;
  for (; !one(node, "first").empty(); node = one(node, "rest")) members.push_back(one(node, "first"));
  return members;
}

std::vector<std::string> Document::subjectsWith(const std::string& property) const {
  std::vector<std::string> found;
  for (const auto& entry : objects_) {
    if (entry.first.second == property) found.push_back(entry.first.first);
  }
  return found;
}

std::vector<std::string> datasetOptions(const Document& manifest, const std::string& node) {
  std::vector<std::string> options;
  for (const std::string& file : manifest.all(node, "data"))
    options.insert(options.end(), {"--background", pathOf(file)});
  for (const std::string& graph : manifest.all(node, "graphData")) {
    const bool isLabelled = graph.starts_with("_:");
    options.insert(options.end(), {"-g", bare(isLabelled ? manifest.one(graph, "label") : graph), "--background",
                                   pathOf(isLabelled ? manifest.one(graph, "graph") : graph)});
  }
  return options;
}

}  // namespace weir::test
