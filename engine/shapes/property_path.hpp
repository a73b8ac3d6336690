#pragma once

#include "engine/shapes/rule_writer.hpp"
#include "engine/shapes/shapes_graph.hpp"

namespace weir::engine::shapes {

/// https://www.w3.org/TR/shacl/#property-paths
struct PropertyPath {
  enum class Kind { Inverse, ZeroOrMore, OneOrMore, ZeroOrOne, Alternative, Sequence, Predicate };

  Kind kind = Kind::Predicate;
  Id predicate = id::kUnbound;
  std::vector<PropertyPath> parts = {};

  /// The path that is the statement's object.
  static PropertyPath of(const Statement& statement, ShapesGraph& graph);
  /// Nothing for a node shape.
  static std::optional<PropertyPath> ofShape(Id shape, ShapesGraph& graph);
  /// In SPARQL's syntax.
  std::string text(const std::function<std::string(Id)>& spell) const;
  std::string code(const ShapesGraph& graph) const;
  /// Appends the triples of a copy of it to `out`, and returns its node. `newNode` gives the blank ones.
  std::string describe(const ShapesGraph& graph, const std::function<std::string()>& newNode, std::string& out) const;
};

/// The value nodes of ?this, each once (https://www.w3.org/TR/shacl/#value-nodes).
class ValueNodes {
 public:
  /// A path of more than one step gets rules that follow it from the nodes that have the working property `focus`.
  ValueNodes(const std::optional<PropertyPath>& path, const std::string& focus, const std::string& name,
             const ShapesGraph& graph, const DataView& view, RuleWriter& rules);

  /// A pattern that binds this variable.
  std::string bind(std::string_view variable) const;
  /// A condition on a term, or on a variable that is bound.
  std::string contain(std::string_view term) const;

 private:
  enum class Access { Self, Forward, Backward, Fact };

  Access access_ = Access::Self;
  std::string predicate_;
};

}  // namespace weir::engine::shapes
