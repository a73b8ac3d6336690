#pragma once

#include "engine/expr/expression.hpp"

namespace weir::engine {

/// "+", "-", "*" or "/" on numbers, and on dates, times and durations as in
/// https://www.w3.org/TR/xpath-functions/#dateTime-arithmetic.
Value arithmetic(Op op, const Value& a, const Value& b, Scratch& scratch);
/// A sign, ABS, ROUND, CEIL or FLOOR.
Value numericFunction(Op op, const Value& number, Scratch& scratch);
/// YEAR to TZ.
Value timeFunction(Op op, const Value& instant, Scratch& scratch);

}  // namespace weir::engine
