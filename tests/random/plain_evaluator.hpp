#pragma once

#include <map>
#include <set>

#include "engine/expr/evaluator.hpp"
#include "parser/sparql/ast.hpp"

namespace weir::test {

using engine::Id;
using Solution = std::map<std::string, Id>;
using Solutions = std::vector<Solution>;

/// SPARQL from scratch, by nested loops over a set of quads. Of the engine, it uses only the scalar operators.
class PlainEvaluator {
 public:
  PlainEvaluator(engine::Dictionary& terms, const std::set<engine::Quad>& quads)
      : terms_(terms), quads_(quads), scalars_(terms) {}

  Solutions run(const ast::Rule& rule, Id graph = engine::id::kDefaultGraph);

 private:
  struct Scope {
    std::set<Id> graphs;
    Solution outer;
    const Solutions* group = nullptr;
  };
  using Pairs = std::vector<std::pair<Id, Id>>;

  Solutions select(const ast::Select& query, const Scope& scope);
  Solutions grouped(const ast::Select& query, const Solutions& input, const Scope& scope);
  Solutions group(const ast::Pattern& pattern, const Scope& scope, bool filters = true);
  Solutions element(const Solutions& left, const ast::Pattern& pattern, const Scope& scope);
  Solutions optional(const Solutions& left, const ast::Pattern& pattern, const Scope& scope);
  Solutions graph(const ast::Pattern& pattern, const Scope& scope);
  Solutions triple(const ast::Triple& pattern, const Scope& scope);
  Solutions values(const ast::Table& table);
  Pairs path(const ast::Path& steps, Id from, Id to, const Scope& scope);
  Pairs repetition(const ast::Path& steps, Id from, Id to, const Scope& scope);
  std::set<std::array<Id, 3>> triples(const Scope& scope) const;
  bool passesFilters(const ast::Pattern& group, const Solution& solution, const Scope& scope);
  engine::Expr substitute(const ast::Expression& expression, const Solution& solution, const Scope& scope);
  Id value(const ast::Expression& expression, const Solution& solution, const Scope& scope);
  Id aggregate(const ast::Expression& call, const Scope& scope);
  bool bind(Solution& solution, const ast::Term& term, Id value);

  engine::Dictionary& terms_;
  const std::set<engine::Quad>& quads_;
  engine::Evaluator scalars_;
  std::set<Id> named_;
};

}  // namespace weir::test
