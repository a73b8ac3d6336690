#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <functional>
#include <span>
#include <string_view>

#include "parser/sparql/ast.hpp"

/// Which variables are where (https://www.w3.org/TR/sparql11-query/#variableScope).
namespace weir::ast {

/// Names in the order of their first mention. They point into the tree they came from.
class Variables {
 public:
  void add(std::string_view name);
  void add(const Term& term) {
    if (term.isVariable()) add(term.text);
    for (const Term& part : term.parts()) add(part);
  }
  bool contains(std::string_view name) const;
  std::span<const std::string_view> names() const { return {names_.data(), names_.size()}; }

 private:
  boost::container::small_vector<std::string_view, 8> names_;
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> index_;  ///< only for many names
};

void addInScope(const Pattern& pattern, Variables& out);
/// The columns of a query's result.
void addProjected(const Select& query, Variables& out);
/// Every variable that can see a binding from outside, in filters and MINUS too.
void addMentioned(const Pattern& pattern, Variables& out);
void addMentioned(const Expression& expression, Variables& out);

/// Calls `visit` with `pattern` and each pattern inside it, in subqueries and EXISTS too.
void forEachPattern(const Pattern& pattern, const std::function<void(const Pattern&)>& visit);
void forEachPattern(const Select& query, const std::function<void(const Pattern&)>& visit);
/// Calls `visit` with every expression and subexpression of a query, at any depth.
void forEachExpression(const Select& query, const std::function<void(const Expression&)>& visit);
/// Whether `expression` or a part of it, outside any EXISTS, passes `test`.
bool containsOp(const Expression& expression, bool (*test)(Op));

/// Checks the rules on SELECT expressions and grouping that the grammar does not express. Throws SyntaxError.
void checkProjection(const Select& query, const parser::SourceText& source);

}  // namespace weir::ast
