#pragma once

#include <set>

#include "apps/cli/script.hpp"
#include "engine/core/engine.hpp"

namespace weir::engine {

/// Reads and parses the file or library of an action.
RuleFile parseRules(const Action& action, Engine& engine);
/// `now` is as for shapes::compile().
RuleFile compileShapes(const Action& action, const std::optional<std::string>& now, Engine& engine);
/// Applies --skip-rules and --only-rules, and adds the names that the file had to `names`. A rule that only makes
/// working triples serves the others, so --only-rules keeps it.
void chooseRules(RuleFile& file, const ActionOptions& options, std::set<std::string>& names);

}  // namespace weir::engine
