#pragma once

#include "engine/rdf/term_writer.hpp"
#include "engine/ruleset/result_sink.hpp"

namespace weir::engine {

/// One transaction of RDF Patch.
/// `scope` goes in front of the labels of blank nodes.
void appendTransaction(std::span<const Change> changes, const TermWriter& writer, std::string_view scope,
                       std::string& out);

}  // namespace weir::engine
