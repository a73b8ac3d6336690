#pragma once

#include "apps/cli/script.hpp"
#include "engine/core/engine.hpp"

namespace weir::engine {

/// Checks the options about shapes. `weir validate` becomes a run that reads all data, then loads the shapes, and
/// then answers the query for the report. Throws UsageError.
void settleValidation(Script& script);
/// The query of the action that settleValidation() has added.
RuleFile reportQuery(const Script& script);
/// Throws Error if weir:violations has any result.
void failUnlessConforming(Engine& engine);

}  // namespace weir::engine
