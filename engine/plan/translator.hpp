#pragma once

#include <map>
#include <optional>

#include "engine/plan/planner.hpp"
#include "engine/plan/relation.hpp"
#include "parser/sparql/scope.hpp"

namespace weir::engine {

/// The pass "translate": from a rule's syntax tree to a union of joins, with a memory wherever SPARQL's algebra needs
/// one (https://www.w3.org/TR/sparql11-query/#sparqlQuery).
///
///     before                          after
///     ?s a :Sensor                    ?s a :Sensor . ?s :room ?r
///     OPTIONAL { ?s :room ?r }        united with: ?s a :Sensor, and ?s not in distinct #1
///                                     distinct #1: ?s of ?s :room ?r
///
/// A state of format 1 has the histories of a rule's nodes in the order, and with the columns, that this pass gives
/// them. So new rewrites belong in later passes; tests/program/test_migration.py notices a change here.
class Translator {
 public:
  /// The outer solutions of an EXISTS. Every group inside starts from them, which is SPARQL's substitution.
  struct Seed {
    Block block;
    std::map<Name, Name> tags;  ///< each variable's value outside, before anything inside could bind it
  };
  struct Context {
    std::vector<Id> graphs;  ///< the active graph is their merge, unless there is `graph`
    /// Inside GRAPH ?g: the hidden name of the active graph. A block that lacks it holds in every graph.
    Name graph = Algebra::kNoName;
    bool overlays = false;  ///< `graph` is seen together with the default graph
    const Seed* seed = nullptr;
    /// Under --compat=instans: the variable of the innermost GRAPH, and those of the GRAPHs around that one.
    Name graphVariable = Algebra::kNoName;
    Names outerGraphVariables = {};
    /// Outside a window by key: `graph` is that window's part, and keeps solutions apart without being the active
    /// graph.
    bool onlyParts = false;
  };
  struct Ordering {
    Name name;
    bool descending;
  };
  struct Selection {
    Relation relation;
    Names projected;
    std::vector<Ordering> order;
  };
  /// A place in a triple: a name, or else a term.
  struct End {
    Name name = Algebra::kNoName;
    Id term = id::kUnbound;

    bool isConstant() const { return name == Algebra::kNoName; }
  };

  Translator(const ast::Rule& rule, const Surroundings& surroundings);

  Algebra& algebra() { return algebra_; }
  Context outermost() const;
  End end(const ast::Term& term);
  /// Gives a plan that may have a history its StateKey.
  PlanPtr keyed(PlanPtr plan, std::string_view kind, std::uint64_t offset, const Names& columns);

  // modifiers.cpp
  /// The outermost query keeps the variables that it does not project, and leaves LIMIT without ORDER BY to the rule.
  Selection select(const ast::Select& query, const Context& context, bool isOutermost);
  // patterns.cpp
  Relation triple(End subject, End predicate, End object, const Context& context);
  /// Makes the name of the active graph strict, if there is one.
  Relation inGraph(Relation relation, const Context& context);
  // triple_terms.cpp
  /// For a term of a template. A triple term with variables is computed by an assignment, which the block gets.
  Operand operandIn(Block& block, const ast::Term& term);
  // paths.cpp
  /// The nodes that `start` reaches over `edges`, which go from `start` to `reached`.
  Relation closure(Relation starts, Relation edges, Name start, Name reached, bool isReflexive, const Context& context);
  // per_graph.cpp
  /// The solutions of a rule that is per graph in the named graphs, which get this name.
  Relation inNamedGraphs(Name graph);
  // negation.cpp
  /// `left`, for the solutions whose `keys` are, or are not, among those of `witnesses`.
  static Block semiJoin(Block left, const Names& keys, PlanPtr witnesses, bool isPresent);

  /// The hidden name of a match's number, and the pattern that it is of, if the rule is to choose among them.
  Name matchNumber = Algebra::kNoName;
  PlanPtr choosing;
  /// If the rule has a window by key, it is evaluated for each key. This is the hidden name of the key's graph.
  Name partName = Algebra::kNoName;
  std::vector<StateKey> stateKeys;  ///< all that keyed() has given

 private:
  using Conditions = std::vector<const ast::Expression*>;
  class EventsTranslator;

  // patterns.cpp
  Relation group(const ast::Pattern& pattern, const Context& context);
  /// Adds a group's elements to `left`, and its filters to `conditions`.
  Relation elements(Relation left, const ast::Pattern& pattern, const Context& context, Conditions& conditions);
  Relation element(Relation left, const ast::Pattern& pattern, const Context& context);
  static Relation start(const Context& context);
  Relation triples(Relation left, const std::vector<ast::Triple>& patterns, const Context& context);
  static void addQuad(Block& block, const std::array<End, 4>& ends, Atom::Kind kind = Atom::Kind::Stored);
  Relation graph(const ast::Pattern& pattern, const Context& context);
  Relation existingGraphs(End graph);
  /// The context of a pattern on other graphs, inside `outer`.
  static Context within(const Context& outer, std::vector<Id> graphs, Name graph = Algebra::kNoName);
  /// Binds those variables of the GRAPHs around a pattern that are among `used`, as INSTANS does.
  Relation bindGraphVariables(Relation relation, const Names& used, const Context& context);
  Relation storedGraph(const ast::Pattern& pattern, const Context& context);
  // triple_terms.cpp
  /// Whether it has a triple term that is no constant.
  bool hasOpenTripleTerm(const ast::Triple& pattern);
  Relation withTripleTerms(Relation left, const ast::Triple& pattern, const Context& context);
  /// The solutions in which the term named `whole` matches the pattern, whose variables take that name's place.
  Relation unpacked(Relation relation, Name whole, const ast::Term& pattern);
  // per_graph.cpp
  bool isPerGraph() const { return rule_.annotations.isPerGraph; }
  bool isInOverlay(const Context& context) const { return context.overlays && isPerGraph(); }
  /// semiJoin() with the solutions of a pattern that stands alone.
  Block existingInOverlay(Block left, const Names& keys, const Relation& found, bool isPresent);
  Relation preBoundSubquery(const Relation& left, const ast::Select& query, Context context);
  /// The distinct values of the graph, the constants and the chosen variables that are pre-bound.
  Block preBoundOnly(const std::function<bool(Name)>& isKept) const;
  void addPreBoundConstants(Relation& relation) const;
  Names withPreBound(Names names) const;
  // windows.cpp
  Relation inWindow(const ast::Window& declared, const ast::Pattern& pattern, const Context& context);
  /// The context of a pattern or an expression, which need not know of the key unless it reads its window.
  Context narrowed(Context context, const ast::Pattern& pattern) const;
  Context narrowed(const Context& context, const ast::Expression& expression) const;
  bool readsParts(const ast::Pattern& pattern) const;
  bool readsParts(const ast::Expression& expression) const;
  Relation parts();
  Relation bound(Relation relation, Name name, const ast::Expression& call, const Context& context);
  const ast::Window& windowNamed(const ast::Term& name) const;
  Relation windowsBy(ast::Window::Access access, const ast::Pattern& pattern, const Context& context);
  Relation window(const ast::Pattern& pattern, const Context& context);
  Id graphOf(const ast::Window& window) const { return surroundings_.windows[&window - rule_.dataset.windows.data()]; }
  // patterns.cpp
  Relation values(const ast::Table& table);
  Relation service(Relation left, const ast::Pattern& pattern);
  // paths.cpp
  Relation path(Relation left, const ast::Path& steps, End from, End to, const Context& context);
  Relation sequence(Relation left, const ast::Path& steps, End from, End to, const Context& context);
  Relation negatedSet(const ast::Path& steps, End from, End to, const Context& context);
  Relation repetition(Relation left, const ast::Path& steps, End from, End to, const Context& context);
  Relation nodes(Name node, const Context& context);
  Relation settle(Relation relation, Name name, End at);
  // negation.cpp
  Relation optional(Relation left, const ast::Pattern& pattern, const Context& context);
  Relation minus(Relation left, const ast::Pattern& pattern, const Context& context);
  /// Whether an EXISTS needs nothing of `left` but a join on `keys`, which it sets.
  bool isUncorrelated(const Block& left, Names& keys, const ast::Pattern& pattern);
  /// Sets `keys` to the names by which `left` finds its row in the result.
  PlanPtr witnesses(const Block& left, Names& keys, const ast::Pattern& pattern, const Context& context);
  Block existing(Relation left, const ast::Pattern& pattern, const Context& context, bool isPresent);
  Names tagAll(Block& block, const Names& names);
  // expressions.cpp
  Relation filter(Relation relation, const Conditions& conditions, const Context& context);
  Relation extend(Relation relation, Name name, const ast::Expression& expression, const Context& context,
                  const std::shared_ptr<Outcomes>& outcomes = {});
  Relation bind(Relation relation, const ast::Pattern& pattern, const Context& context);
  std::shared_ptr<Outcomes> outcomesOf(const ast::Expression& expression, bool isFilter) const;
  /// Gives names to the parts of an expression that are relations themselves, so that compile() can refer to them.
  Relation prepare(Relation relation, const ast::Expression& expression, const Context& context, Names& made);
  Relation timestamp(Relation relation, Name name, const ast::Expression& call, const Context& context);
  Relation once(Relation relation, std::uint64_t offset, const Context& context);
  Expr compile(const ast::Expression& expression, const Block& block);
  void checkCall(const ast::Expression& call) const;
  Expr compileCall(const ast::Expression& expression, const Block& block);
  static void addConjuncts(const ast::Expression& expression, Conditions& out);
  template <class Syntax>
  Names mentioned(const Syntax& syntax) {
    ast::Variables variables;
    ast::addMentioned(syntax, variables);
    return namesOf(variables);
  }
  Names namesOf(const ast::Variables& variables);
  // modifiers.cpp
  Relation grouping(Relation relation, const ast::Select& query, const Context& context, bool ignoresRemovals);
  Relation argument(Relation relation, Name name, const ast::Expression& aggregate, const Context& context);
  Relation slice(const Relation& relation, const ast::Select& query, Names partition,
                 const std::vector<Ordering>& order, std::uint64_t offset, std::uint64_t limit, bool ignoresRemovals);
  Names usedByModifiers(const ast::Select& query);
  void orderBy(Selection& selection, const ast::Select& query, const Context& context);
  void distinct(Selection& selection, const ast::Select& query, const Context& context, bool ignoresRemovals);
  // events.cpp
  Relation events(const ast::Pattern& pattern);

  Atom::Kind kindIn(const Context& context) const {
    return context.graph != Algebra::kNoName && context.graph == partName ? Atom::Kind::Keyed : Atom::Kind::Stored;
  }
  static Names withGraph(Names names, const Context& context) {
    if (context.graph != Algebra::kNoName) names.insert(names.begin(), context.graph);
    return names;
  }

  const ast::Rule& rule_;
  const Surroundings& surroundings_;
  Dictionary& terms_;
  Algebra algebra_;
  Name world_ = Algebra::kNoName;  ///< the named graph that a rule per graph is evaluated on
  const Seed* preBound_ = nullptr;
  const ast::Window* windowByKey_ = nullptr;
  std::optional<std::vector<Id>> namedGraphs_;      ///< if the rule restricts them
  std::optional<ast::Variables> testedForBinding_;  ///< by BOUND or COALESCE; found at the first BIND
  std::map<std::string, unsigned> constructs_;      ///< how often each has been planned
  std::map<const ast::Expression*, Name> prepared_;
  std::map<const ast::Expression*, std::uint32_t> calls_;
};

std::size_t countEventPatterns(const ast::Select& query);

inline bool contains(const Names& names, Name name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace weir::engine
