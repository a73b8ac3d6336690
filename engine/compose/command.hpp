#pragma once

#include "engine/compose/model.hpp"
#include "engine/session/session.hpp"

namespace weir::engine::compose {

/// `weir compose`.
void composeFiles(const Script& script, Session& session);

/// Throws SyntaxError.
Request parseRequest(std::string_view text, GraphFormat format, const parser::Options& options);
/// A plan's Turtle in any of the RDF formats.
std::string converted(const std::string& turtle, GraphFormat format);

}  // namespace weir::engine::compose
