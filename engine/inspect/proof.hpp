#pragma once

#include <string>

#include "engine/runtime/database.hpp"

namespace weir::engine {

/// For --why: a proof of the quad as an indented tree, down to asserted quads, or a line that says it does not hold.
/// Nothing is recorded while rules run; each step is found again by asking the rules what concludes it.
std::string proofOf(const Quad& quad, Database& database, const TermWriter& writer);

}  // namespace weir::engine
