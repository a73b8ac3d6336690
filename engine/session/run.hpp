#pragma once

#include "engine/session/session.hpp"

namespace weir::engine {

/// Carries out a command line. Whatever goes wrong, its outputs are complete and well formed when it returns.
void run(const Script& script, Session& session);

}  // namespace weir::engine
