#pragma once

#include <atomic>

#include "engine/core/engine.hpp"
#include "weir/weir.hpp"

namespace weir::engine {

/// Turns a request to stop into Cancelled, at a point from which the engine can go on: between units, while it waits
/// for input, in work that has changed nothing, and under Stop::AfterStep also between steps.
class Cancellation final : private ResultSink {
 public:
  explicit Cancellation(Engine& engine) : engine_(engine) {}

  /// For any thread, and for a signal handler.
  void ask(Stop stop);

  /// Runs one call of the public interface. Only the requests that come meanwhile count.
  void during(const std::function<void()>& work);
  /// Within that: runs work that may be left at any pulse, for as long as no rule has fired and no quad has changed.
  void whileUnchanged(const std::function<void()>& work);
  /// Within that: a point between units.
  void check() const;

 private:
  void flush() override;

  Engine& engine_;
  std::atomic<bool> isAsked_ = false;
  std::atomic<bool> dropsAgenda_ = false;
};

}  // namespace weir::engine
