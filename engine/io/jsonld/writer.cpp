#include "engine/io/jsonld/writer.hpp"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/store/row.hpp"
#include "parser/error.hpp"

namespace weir::engine::jsonld {

void Writer::startLine() { file_.text += std::exchange(isOpen_, true) ? ",\n" : "[\n"; }

void Writer::close() {
  file_.text += std::exchange(isOpen_, false) ? "\n]\n" : "[]\n";
  file_.wrote();
}

void Writer::writeResource(Id term) {
  std::string text;
  terms_.plain(term, text);
  appendQuoted(text, file_.text);
}

void Writer::writeObject(Id term) {
  std::string& out = file_.text;
  const Dictionary& dictionary = terms_.terms();
  const Value& value = dictionary[term];
  if (value.type == Type::Iri || value.type == Type::Blank) {
    out += R"({"@id":)";
    writeResource(term);
  } else {
    appendQuoted(value.text(), out += R"({"@value":)");
    if (value.type == Type::LangString) {
      const auto [language, direction] = languageAndDirection(dictionary[value.tag].text());
      appendQuoted(language, out += R"(,"@language":)");
      if (!direction.empty()) appendQuoted(direction, out += R"(,"@direction":)");
    } else if (value.tag != id::kString) {
      out += R"(,"@type":)";
      writeResource(value.tag);
    }
  }
  out += '}';
}

void Writer::writeNode(std::span<const Quad> quads) {
  // A key may occur only once. The classes go under @type, whose rank is 0.
  boost::unordered_flat_map<Id, std::size_t> ranks;
  byPredicate_.clear();
  for (const Quad& quad : quads) {
    const bool isClass = quad[kPredicate] == id::kType && terms_.terms()[quad[kObject]].type == Type::Iri;
    byPredicate_.emplace_back(isClass ? 0 : ranks.try_emplace(quad[kPredicate], ranks.size() + 1).first->second, quad);
  }
  std::stable_sort(byPredicate_.begin(), byPredicate_.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::string& out = file_.text;
  out += R"({"@id":)";
  writeResource(quads[0][kSubject]);
  std::optional<std::size_t> last;
  for (const auto& [rank, quad] : byPredicate_) {
    out += last && last != rank ? "]," : ",";
    if (last != rank) {
      if (rank == 0) out += R"("@type")";
      if (rank != 0) writeResource(quad[kPredicate]);
      out += ":[";
    }
    last = rank;
    if (rank == 0) writeResource(quad[kObject]);
    if (rank != 0) writeObject(quad[kObject]);
  }
  out += "]}";
  file_.wrote();
}

void Writer::writeGraph(std::span<const Quad> quads, bool isEvent) {
  for (const Quad& quad : quads) {
    if (!terms_.terms()[quad[kObject]].isTriple()) continue;
    throw parser::Error(fmt::format("JSON-LD 1.1 cannot hold the triple term {}; write TriG, Turtle or N-Quads",
                                    parser::excerpt(terms_.text(quad[kObject]))));
  }
  const bool isNamed = quads[0][kGraph] != id::kDefaultGraph;
  const bool isWrapped = isNamed || (isEvent && quads.front()[kSubject] != quads.back()[kSubject]);
  startLine();
  if (isNamed) {
    file_.text += R"({"@id":)";
    writeResource(quads[0][kGraph]);
    file_.text += R"(,"@graph":[)";
  } else if (isWrapped) {
    file_.text += R"({"@included":[)";
  }
  for (auto first = quads.begin(); first != quads.end();) {
    const auto end =
        std::find_if(first, quads.end(), [&](const Quad& quad) { return quad[kSubject] != (*first)[kSubject]; });
    if (first != quads.begin()) file_.text += isWrapped ? "," : ",\n";
    writeNode({std::exchange(first, end), end});
  }
  if (isWrapped) file_.text += "]}";
  file_.wrote();
}

}  // namespace weir::engine::jsonld
