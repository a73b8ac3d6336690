#pragma once

#include "engine/shapes/constraints.hpp"

namespace weir::engine::shapes {

/// Writes the rules that keep validation results in weir:violations
/// (https://www.w3.org/TR/shacl/#results-validation-result).
class ResultRules {
 public:
  ResultRules(ShapesGraph& graph, RuleWriter& rules, Constraints& constraints)
      : graph_(graph), rules_(rules), constraints_(constraints) {}

  /// For a shape and its property shapes, on the nodes that have the working property `focus`.
  void write(Id shape, const std::string& focus) { write(shape, focus, {}); }

 private:
  /// The value node of a property shape is a focus node of that one's own property shapes, once for each way to it.
  /// These working properties lead from the outermost focus node to ?this.
  using Route = std::vector<std::string>;

  void write(Id shape, const std::string& focus, const Route& route);
  void writeNested(const Scope& scope, const std::vector<Id>& properties, Route route);
  void writeResult(const Scope& scope, const Check& check, const Route& route);
  std::string pathTriples(const Scope& scope, const Check& check, std::string& binds);

  ShapesGraph& graph_;
  RuleWriter& rules_;
  Constraints& constraints_;
  std::map<Id, std::string> open_;  ///< the focus of each recursive shape that is being written
};

}  // namespace weir::engine::shapes
