#include "engine/api/cancellation.hpp"

namespace weir::engine {
namespace {

constexpr const char* kCancelled = "cancelled";

/// The runtime drops its agenda and completes the policy's removal only for an Error.
struct StoppedBetweenSteps : Error {
  StoppedBetweenSteps() : Error(kCancelled) {}
};

}  // namespace

void Cancellation::ask(Stop stop) {
  if (stop == Stop::AfterStep) dropsAgenda_ = true;
  isAsked_ = true;
  engine_.requestPulse();
}

void Cancellation::during(const std::function<void()>& work) {
  isAsked_ = false;
  dropsAgenda_ = false;
  const Attachment steps = engine_.attach(*this);
  const Attachment waits = engine_.onIdle([this] { check(); });
  try {
    work();
  } catch (const StoppedBetweenSteps&) {
    throw Cancelled(kCancelled);
  }
}

void Cancellation::whileUnchanged(const std::function<void()>& work) {
  const Runtime& runtime = engine_.runtime();
  const std::uint64_t changes = runtime.executor.changes;
  const std::uint64_t firings = runtime.executor.firings;
  const Attachment pulses = engine_.onPulse([&] {
    const bool isUnchanged = runtime.executor.changes == changes && runtime.executor.firings == firings;
    if (isUnchanged && !runtime.database.isInRound) check();
  });
  work();
}

void Cancellation::check() const {
  if (isAsked_) throw Cancelled(kCancelled);
}

/// Sinks are flushed between steps, several times a second.
void Cancellation::flush() {
  if (dropsAgenda_) throw StoppedBetweenSteps();
}

}  // namespace weir::engine
