#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/expr/accumulator.hpp"
#include "engine/expr/expression.hpp"
#include "engine/rdf/temporal.hpp"
#include "engine/store/table.hpp"
#include "parser/sparql/ast.hpp"

/// What the planner hands to the network: unions of joins, and between them the few operators that need a memory.
namespace weir::engine {

/// A variable of a Body, or a term.
class Operand {
 public:
  Operand() = default;
  static Operand variable(std::uint32_t number) { return Operand(number | kVariable); }
  static Operand constant(Id term) { return Operand(term); }

  bool isVariable() const { return (bits_ & kVariable) != 0; }
  bool isUnbound() const { return bits_ == id::kUnbound; }
  std::uint32_t number() const { return bits_ & ~kVariable; }
  Id term() const { return bits_; }
  std::uint32_t bits() const { return bits_; }
  Id in(const Id* row) const { return isVariable() ? row[number()] : term(); }
  Expr expr() const { return isVariable() ? Expr::variable(number()) : Expr::constant(term()); }
  void mark(Marks& marks) const { marks.add(isVariable() ? id::kUnbound : term()); }
  bool operator==(const Operand&) const = default;

 private:
  static constexpr std::uint32_t kVariable = 1U << 31U;
  explicit Operand(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_ = id::kUnbound;
};
using Operands = boost::container::small_vector<Operand, 4>;

struct Plan;
using PlanPtr = std::shared_ptr<Plan>;

struct Atom {
  enum class Kind : std::uint8_t {
    Memory,   ///< a row of `plan`; the unbound term joins like any other
    Stored,   ///< a quad of the store
    Keyed,    ///< a quad of one of the engine's own graphs, which a variable names
    Own,      ///< a quad of a named graph that the default graph does not have
    Overlay,  ///< a quad of the default graph, or an Own quad of the one graph that all such atoms agree on
    Link,     ///< a Stored quad that is more than a shortcut for a chain of others
    OwnLink,  ///< the same of an Own quad
    Absent,   ///< holds while `plan` does not have this row
  };

  Kind kind = Kind::Stored;
  Operands terms;
  PlanPtr plan;

  bool readsStore() const { return !plan; }
  bool operator==(const Atom&) const = default;
};

struct Assignment {
  std::uint32_t variable;
  Expr expr;
};

/// A conjunction. Invariant: each variable is bound either by an atom that is not Absent, or by one assignment, and
/// then no atom has it. An assignment uses only earlier ones.
struct Body {
  std::uint32_t variables = 0;
  std::vector<Atom> atoms;
  std::vector<Expr> filters;
  std::vector<Assignment> assignments;
  /// Comparisons that hold wherever the filters do. They are never tested, but say where in a sorted index to search.
  /// A Call says that two geometries meet, or with a third argument that they are within so many radians.
  std::vector<Expr> bounds = {};

  /// Null if an atom binds the variable.
  const Assignment* assignmentOf(std::uint32_t variable) const {
    const auto found = std::find_if(assignments.begin(), assignments.end(),
                                    [&](const Assignment& assignment) { return assignment.variable == variable; });
    return found == assignments.end() ? nullptr : &*found;
  }

  /// Replaces each use of a variable by what `replacement` gives for its number.
  template <class Replacement>
  void substitute(const Replacement& replacement) {
    const auto inExpr = [&](Expr& leaf) {
      if (leaf.isVariable()) leaf = replacement(leaf.value).expr();
    };
    for (Atom& atom : atoms) {
      for (Operand& term : atom.terms) term = term.isVariable() ? replacement(term.number()) : term;
    }
    for (Expr& filter : filters) filter.forEachLeaf(inExpr);
    for (Expr& bound : bounds) bound.forEachLeaf(inExpr);
    for (Assignment& assignment : assignments) {
      assignment.variable = replacement(assignment.variable).number();
      assignment.expr.forEachLeaf(inExpr);
    }
  }
};

struct Branch {
  Body body;
  Operands output;
  std::vector<std::string> names;  ///< of the variables, for display; empty for the planner's own
  unsigned port = 0;               ///< of a rule that takes rows of several kinds

  /// Body::substitute(), in the output too.
  template <class Replacement>
  void substitute(const Replacement& replacement) {
    body.substitute(replacement);
    for (Operand& operand : output) operand = operand.isVariable() ? replacement(operand.number()) : operand;
  }
};
/// The multiset union of its branches' outputs.
using Branches = std::vector<Branch>;

namespace operation {

struct Bag {
  static constexpr std::string_view kName = "memory";
};
struct Set {
  static constexpr std::string_view kName = "distinct";
};
struct Values {
  static constexpr std::string_view kName = "values";
  std::vector<Tuple> rows;
};
/// From the keys and an argument for each aggregate, to the keys and the results.
struct Group {
  static constexpr std::string_view kName = "group";
  /// An argument that keeps a group in being without counting in it.
  static constexpr Id kNothing = id::kDefaultGraph;

  std::size_t keys = 0;
  std::vector<Aggregate> aggregates;
};
struct Ordering {
  std::uint32_t column;
  bool descending;
};
/// ORDER BY, OFFSET and LIMIT among the rows that agree in their first `partition` columns.
struct Slice {
  static constexpr std::string_view kName = "slice";
  std::size_t partition = 0;
  std::vector<Ordering> order;
  std::uint64_t offset = 0;
  std::uint64_t limit = UINT64_MAX;
};
/// From rows, and limits that have the rows' first `keys` columns and then some values, to the rows that pass the
/// filters with a limit of their key, once for each such limit.
struct Threshold {
  static constexpr std::string_view kName = "threshold";
  struct Term {
    Expr expr;
    bool isNegative;
  };
  /// A comparison whose sides are sums. Its outcome can only change where these two sums meet.
  struct Comparison {
    Expr filter;  ///< its variables are the columns of a row, and after them the values of a limit
    std::vector<Term> ofRow;
    std::vector<Term> ofLimit;
  };
  std::size_t keys = 0;
  std::size_t values = 0;
  std::vector<Comparison> comparisons;
  bool isSet = false;  ///< it gives each row that passes only once
};

/// Gives each occurrence of a row two more columns: a term of its own, and the time at which it came.
struct Once {
  static constexpr std::string_view kName = "once";
};
/// From starts (graph, node) and edges (graph, from, to), to (graph, start, a node that it reaches).
struct Closure {
  static constexpr std::string_view kName = "path";
  bool isReflexive = false;
};
/// From (endpoint, the values of `sent`), to the same with the values of `received`.
struct Service {
  static constexpr std::string_view kName = "service";
  std::string prologue;
  std::string pattern;
  std::vector<std::string> sent;
  std::vector<std::string> received;
  bool silent = false;
  std::string place;
};
/// A BDPL pattern, with a source for each EVENT. Its rows are the variables and then the match's number in its step.
struct Events {
  static constexpr std::string_view kName = "pattern";
  /// The size of a pattern that has no window.
  static constexpr Nanoseconds kForEver = Nanoseconds{1'000'000'000'000'000} * kSecond;
  struct Leaf {
    Columns variables;              ///< which of the pattern's variables each column of the source is
    Columns certain;                ///< those that are always bound
    std::vector<Expr> guards;       ///< the filters that need variables of other events
    std::vector<Expr> bounds = {};  ///< as in a Body, for the guards
    /// In a trend: the filters with PREV, which an event that follows no other of its match need not pass.
    std::vector<Expr> links = {};
    /// For each PREV: the variable that takes its value, and the one that it reads in the event before.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> previous = {};
  };
  /// An aggregate over the events of a run.
  struct Summary {
    std::uint32_t variable;
    Aggregate aggregate;
    Expr argument;
  };
  struct Step {
    ast::EventExpression::Kind kind;
    std::uint32_t leaf = 0;
    std::vector<Step> operands;
    std::uint64_t times = 0;
    Columns same;
    bool isNext = false;
    std::optional<std::uint64_t> most = {};  ///< of a run
    std::vector<Summary> summaries = {};
    std::vector<Assignment> measures = {};  ///< computed from the summaries
  };

  std::vector<Leaf> leaves;
  Step root;
  ast::EventPattern::Scope scope;
  Int128 size = 0;  ///< nanoseconds, or events
  ast::Annotations::Selection selection;
  bool exclusive = false;
  bool isChosenByRule = false;  ///< selection waits until the rest of the WHERE clause has had its say
  std::string rule;
  /// Patterns on the store and filters that a match must pass to be of any use to the rule. Its first variables are the
  /// pattern's, and it has no assignments.
  Body context = {};
  bool isContextWhole = false;  ///< a match that passes the context gives the rule a solution

  bool isTrend = false;  ///< it is a chain of events and runs

  bool chooses() const { return exclusive || selection != ast::Annotations::Selection::All; }
};

}  // namespace operation

/// What a stored state calls a node that has a history. It follows from the rule's text alone, so a pass may move the
/// node or reorder its columns, as long as it takes these names along.
struct StateKey {
  std::string construct;             ///< its kind and its offset in the text, as in "group@120"; unique in the rule
  std::vector<std::string> columns;  ///< as in "?sensor" or "aggregate@1"
};

struct Plan {
  std::variant<operation::Bag, operation::Set, operation::Values, operation::Group, operation::Slice, operation::Once,
               operation::Closure, operation::Threshold, operation::Service, operation::Events>
      operation;
  std::size_t width = 0;
  std::vector<Branches> sources;
  bool ignoresRemovals = false;  ///< its input is the matches of an event pattern, which are never taken back
  StateKey key = {};

  template <class Operation>
  const Operation* as() const {
    return std::get_if<Operation>(&operation);
  }
};

}  // namespace weir::engine
