#pragma once

#include <span>

#include "engine/io/output_file.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::engine::jsonld {

/// Writes one array in the expanded form, which needs no context, with a line for each top-level node.
class Writer {
 public:
  Writer(const TermWriter& terms, OutputFile& file) : terms_(terms), file_(file) { terms_.usePrefixes(nullptr); }

  /// The quads are of one graph, and those of a subject are together. With `isEvent`, several subjects of the default
  /// graph go into one top-level node, so that a reader takes them as one block.
  void writeGraph(std::span<const Quad> quads, bool isEvent);
  void close();

 private:
  void startLine();
  void writeResource(Id term);
  void writeObject(Id term);
  void writeNode(std::span<const Quad> quads);

  TermWriter terms_;
  OutputFile& file_;
  bool isOpen_ = false;
  std::vector<std::pair<std::size_t, Quad>> byPredicate_;
};

}  // namespace weir::engine::jsonld
