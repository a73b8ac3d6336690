#include "engine/io/graph_writer.hpp"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/io/rdfxml_writer.hpp"
#include "engine/store/row.hpp"

namespace weir::engine {

void groupQuads(std::vector<Quad>& quads) {
  if (quads.size() < 2) return;
  boost::unordered_flat_set<Quad, QuadHash> seen;
  boost::unordered_flat_map<std::pair<Id, Id>, std::uint32_t> firsts;
  std::vector<std::pair<std::uint64_t, Quad>> keyed;
  const auto placeOf = [&](Id graph, Id subject) {
    return firsts.try_emplace({graph, subject}, static_cast<std::uint32_t>(firsts.size())).first->second;
  };
  for (const Quad& quad : quads) {
    if (!seen.insert(quad).second) continue;
    const std::uint64_t graph = placeOf(quad[kGraph], id::kUnbound);
    keyed.emplace_back(graph << 32U | placeOf(quad[kGraph], quad[kSubject]), quad);
  }
  std::stable_sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  quads.clear();
  for (const auto& entry : keyed) quads.push_back(entry.second);
}

void appendQuadLine(const Quad& quad, const TermWriter& terms, std::string& out) {
  for (const Id term : quad) {
    if (term == id::kDefaultGraph) continue;
    terms.nTriples(term, out);
    out += ' ';
  }
  out += ".\n";
}

void GraphWriter::writeLines() {
  for (const Quad& quad : quads_) {
    appendQuadLine(quad, terms_, file_.text);
    file_.wrote();
  }
}

void GraphWriter::writeGraph(std::span<const Quad> quads) {
  std::string& out = file_.text;
  const std::string_view indent = format_ == GraphFormat::TriG ? "  " : "";
  if (quads[0][kGraph] != id::kDefaultGraph) {
    terms_.turtle(quads[0][kGraph], out);
    out += ' ';
  }
  if (format_ == GraphFormat::TriG) out += "{\n";
  for (std::size_t i = 0; i < quads.size(); ++i) {
    out += indent;
    i > 0 && quads[i - 1][kSubject] == quads[i][kSubject] ? void(out += "   ") : terms_.turtle(quads[i][kSubject], out);
    quads[i][kPredicate] == id::kType ? void(out += " a") : terms_.turtle(quads[i][kPredicate], out += ' ');
    terms_.turtle(quads[i][kObject], out += ' ');
    out += i + 1 < quads.size() && quads[i + 1][kSubject] == quads[i][kSubject] ? " ;\n" : " .\n";
    file_.wrote();
  }
  if (format_ == GraphFormat::TriG) out += "}\n";
}

void GraphWriter::write(bool areEvents) {
  if (format_ == GraphFormat::Turtle || format_ == GraphFormat::NTriples) {
    for (Quad& quad : quads_)
      hasLostGraphs_ = std::exchange(quad[kGraph], id::kDefaultGraph) != id::kDefaultGraph || hasLostGraphs_;
  }
  groupQuads(quads_);
  if (format_ == GraphFormat::NQuads || format_ == GraphFormat::NTriples) {
    writeLines();
  } else {
    for (; !jsonLd_ && prefixes_ != nullptr && declared_ < prefixes_->size(); ++declared_) {
      file_.text += fmt::format("@prefix {}: <{}> .\n", (*prefixes_)[declared_].first, (*prefixes_)[declared_].second);
    }
    for (auto first = quads_.begin(); first != quads_.end();) {
      const auto end =
          std::find_if(first, quads_.end(), [&](const Quad& quad) { return quad[kGraph] != (*first)[kGraph]; });
      const std::span<const Quad> graph(std::exchange(first, end), end);
      if (jsonLd_) {
        jsonLd_->writeGraph(graph, areEvents);
      } else {
        writeGraph(graph);
      }
    }
  }
  quads_.clear();
}

void GraphWriter::close() {
  if (jsonLd_) jsonLd_->close();
}

void GraphWriter::mark(Marks& marks) const {
  for (const Quad& quad : quads_) marks.addAll(quad);
}

std::string graphText(std::span<const Quad> quads, GraphFormat format, const Dictionary& terms,
                      const Prefixes* prefixes) {
  if (format == GraphFormat::RdfXml) return rdfXmlText(quads, terms);
  OutputFile memory;
  TermWriter words(terms);
  words.usePrefixes(prefixes);
  GraphWriter writer(format, words, prefixes, memory);
  for (const Quad& quad : quads) writer.add(quad);
  writer.write(false);
  writer.close();
  return std::move(memory.text);
}

}  // namespace weir::engine
