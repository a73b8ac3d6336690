#pragma once

#include "engine/expr/functions.hpp"

namespace weir::engine {

/// Dempster-Shafer theory over fuzzy sets, for rules/evidence.rq. Combining is recursive and sums at every level, which
/// maintained rules cannot do with aggregates, so that library spells its bodies of evidence out as texts:
///
///     a fuzzy set:  ELEMENT=DEGREE ELEMENT=DEGREE …
///     evidence:     MASS SET;MASS SET;…
void defineEvidenceFunctions(Functions& functions);

}  // namespace weir::engine
