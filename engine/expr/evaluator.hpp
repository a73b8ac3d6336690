#pragma once

#include <functional>
#include <optional>
#include <string>

#include "engine/expr/expression.hpp"
#include "engine/expr/regex.hpp"
#include "engine/rdf/comparison.hpp"
#include "parser/options.hpp"

namespace weir::engine {

/// Evaluates expressions (https://www.w3.org/TR/sparql11-query/#expressions). An error is a value, not an exception.
class Evaluator {
 public:
  struct Options {
    std::uint64_t termSize = parser::Limits{}.termSize;
    std::uint64_t regexSteps = 10'000'000;  ///< --max-regex-steps
    std::uint64_t nesting = parser::Limits{}.nesting;
  };

  explicit Evaluator(Dictionary& terms);

  Dictionary& terms() { return terms_; }
  const Options& options() const { return options_; }
  std::string& secret() { return secret_; }
  void setOptions(Options options) {
    options_ = options;
    regexes_ = RegexCache(options.regexSteps);
  }
  /// `row` holds the variables' terms.
  Truth test(const Expr& expr, const Id* row) {
    scratch_.reset();
    row_ = row;
    return truth(expr);
  }
  /// Whether a filter holds. Tells its Outcomes, if it has any.
  bool testNoting(const Expr& filter, const Id* row) {
    const Truth found = test(filter, row);
    if (filter.outcomes)
      found == Truth::Error ? filter.outcomes->noteError(filter, row, terms_) : filter.outcomes->noteValue();
    return found == Truth::True;
  }
  /// The value's text lasts until the next call.
  Value evaluate(const Expr& expr, const Id* row) {
    scratch_.reset();
    row_ = row;
    return value(expr);
  }
  Id term(const Expr& expr, const Id* row) { return terms_.intern(evaluate(expr, row)); }
  /// Dictionary::triple(), but a term that nests beyond --max-nesting is a failure.
  Id triple(const Triple& parts);

  /// Set when a limit is hit, which must not pass for a mere SPARQL error. The caller reports and clears it.
  std::optional<std::string> failure;

 private:
  Id idOf(const Expr& leaf) const { return leaf.isVariable() ? row_[leaf.value] : leaf.value; }
  Value value(const Expr& expr) { return expr.isLeaf() ? terms_[idOf(expr)] : compute(expr); }
  Truth comparison(Op op, const Value& a, const Value& b) const;
  Value compute(const Expr& expr);
  Truth truth(const Expr& expr);
  Truth connective(const Expr& expr, Truth decisive);
  Truth comparison(const Expr& expr);
  Truth membership(const Expr& expr);
  Truth sameTerm(const Value& a, const Value& b);
  Truth textTest(const Expr& expr);
  Truth matches(const Expr& expr);
  Value call(const Expr& expr);
  Value unary(Op op, const Value& argument);
  Value constructTerm(const Expr& expr);
  Value triple(const Expr& expr);
  Value withDirection(const Expr& expr);
  Value aboutLanguage(Op op, const Value& literal) const;
  Value concatenate(const Expr& expr);
  Value substring(const Expr& expr);
  Value replace(const Expr& expr);
  Value unique(const Expr& expr);
  const Regex* regexOf(const Value& pattern, const Expr& call, std::size_t flagsAt);
  bool fits(std::size_t size);

  Dictionary& terms_;
  Options options_;
  Scratch scratch_;
  const Id* row_ = nullptr;
  RegexCache regexes_;
  std::string secret_;  ///< makes random values differ from run to run
};

}  // namespace weir::engine
