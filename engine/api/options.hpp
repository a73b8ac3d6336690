#pragma once

#include "engine/core/options.hpp"
#include "weir/weir.hpp"

/// From the public options to those of engine/core.
namespace weir::engine {

/// Throws UsageError.
InputOptions fromPublic(const PushOptions& options, const InputOptions& defaults);

}  // namespace weir::engine
