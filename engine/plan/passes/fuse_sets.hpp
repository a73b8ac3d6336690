#pragma once

#include "engine/plan/passes/pass.hpp"

namespace weir::engine {

/// Lets a threshold do the work of the sets before and after it, as EXISTS has them.
///
///     before                              after
///     distinct (?t) of                    distinct threshold (?t) of
///       threshold (?t) of                   ?e :at ?t
///         distinct (?t) of ?e :at ?t
void fuseSets(Branches& plan, const PassContext& context);

}  // namespace weir::engine
