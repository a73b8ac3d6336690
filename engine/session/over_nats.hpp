#pragma once

#include "engine/exchange/envelope.hpp"
#include "engine/session/session.hpp"

namespace weir::engine {

/// What an input option names, or the worker's own partition of that.
nats::Address inputAddress(const std::string& location, const Partitioning& partitioning);
/// How the units of a message are taken on an input with this mode.
Mode modeFor(Envelope::Kind kind, Mode mode);

/// Processes the subject's messages from its first on, and never returns.
[[noreturn]] void followSubject(const Action& input, Session& session);
/// `weir publish`.
void publish(const Script& script, Session& session);

}  // namespace weir::engine
