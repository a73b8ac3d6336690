#pragma once

#include <cmath>

#include "engine/shapes/constraints.hpp"

namespace weir::engine::shapes {

/// SHACL rules (https://www.w3.org/TR/shacl-af/#rules), as maintained rules.
///
/// All rules reach their fixpoint together. But a rule's conditions and negations must not see what the rule itself or
/// a later one concludes, or a default value would take itself back. For a property that such a rule may conclude, they
/// read a working property instead, which has the asserted triples and those that earlier rules have concluded.
class Inference {
 public:
  Inference(ShapesGraph& graph, RuleWriter& rules, SparqlChecks& sparql)
      : graph_(graph), rules_(rules), sparql_(sparql) {}

  /// Takes the rules of a shape, for the nodes that have the working property `focus`.
  void add(Id shape, const std::string& focus);
  /// Writes them all.
  void finish();

 private:
  /// The shape's sh:order, and then the rule's.
  using Order = std::pair<double, double>;
  struct Rule {
    Id shape;
    Id node;
    std::string focus;
    Order order;
    std::optional<EmbeddedQuery> query = {};
    std::vector<std::array<std::string, 3>> head = {};
    std::string body = {};
  };
  /// The lowest and the highest order of the rules that conclude a property.
  struct Writers {
    Order first{HUGE_VAL, HUGE_VAL};
    Order last{-HUGE_VAL, -HUGE_VAL};
  };

  double orderOf(Id node);
  void noteWriter(const std::string& predicate, Order order);
  std::string earlier(std::string_view iri, Order order);
  Constraints& constraintsAt(Order order);
  // node_expressions.cpp
  /// Appends a pattern to `body`, and returns the term or the variable that has each value.
  std::string evaluate(const Statement& expression, Order order, std::string& body, int depth);
  std::string combine(const Statement& operation, Order order, std::string& body, int depth);
  std::string newVariable() { return "?weir_" + std::to_string(++variables_); }

  void translateConstruct(Rule& rule, EmbeddedQuery& query);
  void translate(Rule& rule);
  void write(Rule& rule);

  ShapesGraph& graph_;
  RuleWriter& rules_;
  SparqlChecks& sparql_;
  std::deque<Rule> all_;
  std::map<std::string, Writers> writers_;  ///< by the predicate's text; under "" those whose predicate is computed
  std::map<Order, Constraints> constraints_;
  std::map<std::pair<std::string, Order>, std::string> earlier_;  ///< the working properties that rules write
  std::size_t variables_ = 0;
};

}  // namespace weir::engine::shapes
