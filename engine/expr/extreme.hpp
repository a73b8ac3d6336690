#pragma once

#include "engine/expr/accumulator.hpp"

namespace weir::engine {

/// The accumulator of MIN, MAX and SAMPLE.
std::unique_ptr<Accumulator> makeExtreme(const Aggregate& aggregate, const Dictionary& terms);

}  // namespace weir::engine
