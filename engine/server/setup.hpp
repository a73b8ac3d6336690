#pragma once

#include "engine/session/script.hpp"

namespace weir::engine {

/// For reading again what was within the limits of its day.
constexpr parser::Limits kNoLimits{UINT64_MAX / 2, UINT32_MAX / 2, UINT32_MAX, UINT64_MAX / 2};

/// The options that decide what a server does with its input. A log is replayed under those that it was written under.
struct Setup {
  Settings settings;
  /// The first is for what comes over HTTP, and the others for the NATS inputs in their order.
  std::vector<Mode> modes;

  static Setup of(const Script& script);
  const Mode& modeOf(std::size_t source) const { return modes[source < modes.size() ? source : 0]; }
  /// Leaves out what may differ between a run and its replay, such as the addresses that may be reached.
  void transfer(Archive& archive);
  std::string bytes();
};

}  // namespace weir::engine
