#pragma once

#include "engine/shapes/check.hpp"
#include "engine/shapes/embedded_query.hpp"

namespace weir::engine::shapes {

/// SHACL-SPARQL: sh:sparql, and the constraint components that the shapes graph declares.
class SparqlChecks {
 public:
  SparqlChecks(ShapesGraph& graph, RuleWriter& rules, std::optional<std::string> now);

  void add(const Scope& scope, const DataView& view, std::vector<Check>& out);
  /// Whether this is the parameter of a declared component.
  bool isParameter(Id predicate) const { return parameters_.contains(predicate); }

  EmbeddedQuery queryOf(const Statement& statement, std::string_view path = {}) const {
    return {statement, graph_, path, now_};
  }
  /// The BINDs of $currentShape and $shapesGraph, as far as the query has those.
  std::string bindShape(const EmbeddedQuery& query, Id shape);

 private:
  struct Parameter {
    Id predicate;
    std::string variable;  ///< without its "?"
    bool isOptional;
  };
  struct Component {
    Id iri;
    std::vector<Parameter> parameters;
  };
  using Arguments = std::vector<std::pair<std::string, Id>>;

  void declare(Id component);
  /// One for each way of choosing among the shape's values of the parameters.
  std::vector<Arguments> argumentsOf(const Component& component, Id shape) const;
  const Statement* validatorOf(const Component& component, const Scope& scope);
  Check checkOf(const Statement& text, const Scope& scope, const Arguments& arguments, Id component,
                const DataView& view);

  ShapesGraph& graph_;
  RuleWriter& rules_;
  std::optional<std::string> now_;
  std::vector<Component> components_;
  std::set<Id> parameters_;
  std::string copy_;  ///< the name of the graph with the shapes' own triples, once a query has asked for it
};

}  // namespace weir::engine::shapes
