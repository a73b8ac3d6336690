#pragma once

#include <chrono>
#include <optional>
#include <weir/weir.hpp>

namespace weir::python {

/// Stops a call after Ctrl-C, as gently as it can in the time that a user will wait: after the unit under way, then
/// after the step under way, and at last in the middle of that step, which leaves the engine unusable.
class Interruption {
 public:
  using Clock = std::chrono::steady_clock;

  bool hasBegun() const { return start_.has_value(); }
  void begin(Engine& engine) {
    if (!start_) start_ = Clock::now();
    engine.cancel(Stop::AfterUnit);
  }
  /// To be called now and then while the call goes on.
  void insist(Engine& engine) const {
    constexpr std::chrono::seconds kForUnit{1};
    constexpr std::chrono::seconds kForStep{5};
    if (!start_) return;
    const Clock::duration waited = Clock::now() - *start_;
    if (waited > kForUnit) engine.cancel(Stop::AfterStep);
    if (waited > kForStep) engine.interrupt();
  }

 private:
  std::optional<Clock::time_point> start_;
};

}  // namespace weir::python
