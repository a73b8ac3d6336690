#pragma once

#include "engine/ruleset/rule_file.hpp"
#include "engine/shapes/shapes_graph.hpp"

namespace weir::engine::shapes {

/// The rule file of a shapes graph is named by this and the graph's name.
constexpr std::string_view kFilePrefix = "weir:shapes:";

/// The maintained rules that validate data against these shapes, and that draw the conclusions of their SHACL rules.
/// `now` is the literal for NOW(), which only a validation that runs once can have. Throws SyntaxError.
RuleFile compile(ShapesGraph& graph, const std::optional<std::string>& now = {});
/// The same for the shapes of a Turtle document, such as RuleFile::shapes.
RuleFile compile(const std::string& name, std::string_view turtle, const parser::Options& options);

}  // namespace weir::engine::shapes
