#pragma once

#include <span>
#include <vector>

#include "engine/io/formats.hpp"
#include "engine/io/jsonld/writer.hpp"
#include "engine/io/output_file.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::engine {

/// Drops repeated quads, and brings those of a graph together, and in it those of a subject. Otherwise the order stays.
void groupQuads(std::vector<Quad>& quads);
/// In N-Quads.
void appendQuadLine(const Quad& quad, const TermWriter& terms, std::string& out);

/// Gathers quads, and writes them a block for each graph, so that a reader gets each event whole.
class GraphWriter {
 public:
  /// With `prefixes`, which may grow, each is declared before it is first needed.
  GraphWriter(GraphFormat format, const TermWriter& terms, const Prefixes* prefixes, OutputFile& file)
      : format_(format), terms_(terms), prefixes_(prefixes), file_(file) {
    if (format == GraphFormat::JsonLd) jsonLd_.emplace(terms, file);
  }

  void add(const Quad& quad) { quads_.push_back(quad); }
  bool isEmpty() const { return quads_.empty(); }
  /// With `areEvents`, a reader is to get the default graph's quads of one write as one block, if the format can do
  /// that.
  void write(bool areEvents = true);
  /// After the last write.
  void close();
  /// Whether the format has made it leave out the name of a graph.
  bool hasLostGraphs() const { return hasLostGraphs_; }
  void mark(Marks& marks) const;

 private:
  void writeLines();
  void writeGraph(std::span<const Quad> quads);

  GraphFormat format_;
  const TermWriter& terms_;
  const Prefixes* prefixes_;
  std::size_t declared_ = 0;
  OutputFile& file_;
  std::optional<jsonld::Writer> jsonLd_;
  std::vector<Quad> quads_;
  bool hasLostGraphs_ = false;
};

/// A whole document. Throws Error for a property that RDF/XML cannot write.
std::string graphText(std::span<const Quad> quads, GraphFormat format, const Dictionary& terms,
                      const Prefixes* prefixes = nullptr);

}  // namespace weir::engine
