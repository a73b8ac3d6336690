#pragma once

#include "engine/shapes/property_path.hpp"

namespace weir::engine::shapes {

/// A shape, and the nodes that it is applied to.
struct Scope {
  Id shape;
  std::string name;
  std::string focus;  ///< a pattern that binds ?this to each of those nodes once
  std::optional<PropertyPath> path;
  ValueNodes values;

  /// Binds ?this and a value node.
  std::string withValues(std::string_view variable = "?value") const { return focus + values.bind(variable); }
};

/// One constraint of a shape, as the patterns that find where it is broken. Each of those binds ?this.
struct Check {
  std::string name;  ///< of its parameter
  Id component;
  std::string expected;  ///< for a person
  std::vector<std::string> patterns;
  std::string value = "?value";            ///< an expression for sh:value, or nothing
  std::string path = {};                   ///< a variable for sh:resultPath, or nothing for the shape's path
  std::vector<std::string> identity = {};  ///< further variables that tell its results apart
  std::vector<std::string> messages = {};  ///< expressions; the shape's own messages come first
  Id constraint = id::kUnbound;            ///< sh:sourceConstraint
  std::string prologue = {};

  /// All of the patterns as one.
  std::string pattern() const {
    std::string all;
    for (const std::string& each : patterns) all += (all.empty() ? "{ " : "UNION { ") + each + "} ";
    return all;
  }
};

}  // namespace weir::engine::shapes
