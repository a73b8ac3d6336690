#pragma once

#include "engine/session/session.hpp"

namespace weir::engine {

/// `weir serve`. It has a store of its own: `caller` only takes its messages, and ends it by being interrupted.
void serve(const Script& script, Session& caller);

}  // namespace weir::engine
