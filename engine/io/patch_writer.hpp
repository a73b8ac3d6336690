#pragma once

#include "engine/rdf/term_writer.hpp"
#include "engine/ruleset/result_sink.hpp"

namespace weir::engine {

/// One transaction of RDF Patch.
void appendTransaction(std::span<const Change> changes, const TermWriter& writer, std::string& out);

}  // namespace weir::engine
