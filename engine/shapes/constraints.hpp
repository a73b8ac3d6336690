#pragma once

#include "engine/shapes/sparql_checks.hpp"

namespace weir::engine::shapes {

/// Turns shapes into checks on one view of the data, and writes the rules that those need.
///
/// A shape that another refers to gets two working properties: one for the nodes that it is asked about, and one for
/// those of them that fail. A node thus conforms unless there is a finite reason why it does not, which is what a
/// recursive shape means.
class Constraints {
 public:
  Constraints(ShapesGraph& graph, RuleWriter& rules, SparqlChecks& sparql, DataView view)
      : graph_(graph), rules_(rules), sparql_(sparql), view_(std::move(view)) {}

  /// For the nodes that have the working property `focus`.
  Scope scopeOf(Id shape, const std::string& focus);
  /// All but sh:property.
  std::vector<Check> checksOf(const Scope& scope);
  /// Those that are not deactivated.
  std::vector<Id> propertyShapesOf(Id shape);
  /// Whether sh:property leads from the shape back to it.
  bool isOwnProperty(Id shape);
  /// What to put after `pattern`, which binds the variable, to keep the solutions in which its value conforms to the
  /// shape, or those in which it does not.
  struct Conformance {
    std::string holds;
    std::string fails;
  };
  Conformance conformance(Id shape, const std::string& pattern, const std::string& variable);
  /// The same as its `holds`, for a rule whose conclusions may bring more nodes to check. A node seems to conform until
  /// its failures are derived. That must not reach such a conclusion, which could then come and go for ever.
  std::string settledConformance(Id shape, const std::string& pattern, const std::string& variable);
  /// A pattern that binds ?class to the subclasses of a class, and to that itself.
  std::string subclassesOf(Id type);
  /// Writes the rules of the shapes that have been referred to.
  void finish();

 private:
  struct Referred {
    std::string asked;
    std::string fails;
    std::string conforms = {};
  };
  using Parameter = const Statement&;

  // constraints.cpp
  std::optional<std::string> inlined(Id shape, const std::string& variable, int depth);
  std::optional<std::string> inlinedLogic(Parameter parameter, const std::string& variable, int depth);
  std::string isInstance(const std::string& variable, Id type);
  void writeFailures(const Scope& scope, const Referred& referred);
  void refuseRecursion(Parameter negating, Id shape);
  // core_checks.cpp
  std::optional<Check> checkOf(Parameter parameter, const Scope& scope);
  Check newCheck(Parameter parameter, std::string expected, std::vector<std::string> patterns);
  std::optional<Check> countCheck(Parameter parameter, const Scope& scope, const std::string& filters,
                                  const std::string& what);
  std::optional<Check> qualifiedCheck(Parameter parameter, const Scope& scope);
  Check pairCheck(Parameter parameter, const Scope& scope);
  Check logicCheck(Parameter parameter, const Scope& scope);
  Check closedCheck(Parameter parameter, const Scope& scope);
  std::string described(Id shape, int depth = 0);

  ShapesGraph& graph_;
  RuleWriter& rules_;
  SparqlChecks& sparql_;
  DataView view_;
  std::map<Id, Referred> referred_;
  std::vector<Id> unwritten_;
  std::string within_;  ///< relates each class to those of `classes_` that it is below
  std::set<Id> classes_;
};

}  // namespace weir::engine::shapes
