#pragma once

#include "engine/shapes/shapes_graph.hpp"

namespace weir::engine::shapes {

/// A constraint that a value node meets or fails by itself, whatever the data graph has.
struct ValueTest {
  std::string condition;  ///< an expression that is never an error
  std::string expected;   ///< for a person
};

/// The test of a variable that this statement about a shape asks for, if it is of that kind.
std::optional<ValueTest> valueTestOf(const Statement& parameter, const std::string& variable, ShapesGraph& graph);

}  // namespace weir::engine::shapes
