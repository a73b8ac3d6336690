#pragma once

#include <string_view>
#include <vector>

#include "parser/sparql/ast.hpp"
#include "parser/sparql/lexer.hpp"
#include "parser/sparql/macros.hpp"
#include "parser/sparql/parser.hpp"
#include "parser/string_map.hpp"

namespace weir::parser {

/// Recursive descent over https://www.w3.org/TR/sparql12-query/#sparqlGrammar, whose productions name the functions.
class Grammar {
 public:
  Grammar(const SourceText& source, const Options& options, Language language);

  /// Reads the next rule, or returns false at the end of the file.
  bool rule(ast::Rule& rule, std::vector<std::string>& warnings);
  const Lexer& lexer() const { return in_; }

 private:
  /// Counts towards --max-nesting while it lives. A link of a chain such as a + b + c weighs less than a bracket.
  class Nesting {
   public:
    static constexpr std::uint64_t kLinksInALevel = 16;

    explicit Nesting(Grammar& grammar, std::uint64_t links = kLinksInALevel)
        : grammar_(grammar), before_(grammar.depth_) {
      deepen(links);
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { grammar_.depth_ = before_; }
    void deepen(std::uint64_t links = 1);

   private:
    Grammar& grammar_;
    std::uint64_t before_;
  };
  /// What a block of triples may hold.
  enum class Place { Where, Template, DeleteTemplate, InsertData, DeleteData };

  /// What the stream dialects say in the middle of a rule, about the rule as a whole.
  struct StreamClauses {
    std::vector<ast::Window> windows;  ///< of subqueries, and of CQELS's STREAM
    std::optional<ast::Rule::Stream> stream;
    ast::Term period;                    ///< C-SPARQL's COMPUTED EVERY
    std::optional<Span> bareExpression;  ///< the first in a SELECT that lacks its brackets
  };

  // triples.cpp
  bool at(Token::Kind kind) const { return in_.token().kind == kind; }
  std::uint64_t offset() const { return in_.token().span.offset; }
  ast::Term tokenAs(ast::Term::Kind kind);
  ast::Term variable();
  ast::Term iri();
  ast::Term varOrIri();
  bool atLiteral() const;
  ast::Term literal();
  std::uint64_t integer();
  ast::Term blankNode();
  ast::Term freshBlankNode(Span span);
  void refuseBlankNode(Span span) const;
  bool atTriples() const;
  bool atVerb() const;
  void triplesSameSubject(std::vector<ast::Triple>& out);
  void propertyList(const ast::Term& subject, std::vector<ast::Triple>& out);
  void verb(ast::Triple& triple);
  ast::Term graphNode(std::vector<ast::Triple>& out);
  ast::Term collection(std::vector<ast::Triple>& out);
  ast::Path pathAlternative();
  ast::Path pathSequence();
  ast::Path pathElement();
  ast::Path pathPrimary();
  ast::Path pathLink();
  ast::Template quads(Place place, bool allowsGraphs = true);
  void triplesTemplate(std::vector<ast::Triple>& out);

  // reification.cpp
  /// The triples that reify go to `reified`. Without it, as inside a triple term, there can be no reified triple.
  ast::Term partOfTriple(std::vector<ast::Triple>* reified);
  ast::Term quotedTriple(std::vector<ast::Triple>* reified);
  ast::Term anonymous();
  ast::Term simpleVerb();
  ast::Term tripleTerm();
  ast::Term reifiedTriple(std::vector<ast::Triple>& out);
  ast::Term reifier();
  static void reify(const ast::Term& node, ast::Term triple, std::vector<ast::Triple>& out);
  bool atAnnotation() const { return in_.is("~") || in_.is("{|"); }
  void annotation(const ast::Triple& annotated, std::vector<ast::Triple>& out);
  /// One of VALUES or of an expression, which has no blank nodes.
  ast::Term groundTripleTerm(bool allowsVariables);
  static ast::Expression expressionOf(const ast::Term& term);

  // expressions.cpp
  /// An operand of which only the effective boolean value counts.
  ast::Expression condition(ast::Expression operand) const;
  ast::Expression expression();
  ast::Expression conjunction();
  ast::Expression relational();
  ast::Expression additive();
  ast::Expression multiplicative();
  ast::Expression unary();
  ast::Expression primary();
  ast::Expression bracketted();
  bool atConstraint() const;
  ast::Expression constraint();
  ast::Expression iriOrFunction();
  ast::Expression builtInCall();
  ast::Expression exists();
  void needAggregates(Span span) const;
  std::string fraction();
  void aggregateArguments(ast::Expression& call);
  void expressionList(ast::Expression& call);

  // functions.cpp
  void functionDefinition();
  ast::Expression expandCall(const Macro& macro, const ast::Expression& call);

  // graphs.cpp
  void graphGraphPattern(ast::Pattern& element);
  std::optional<ast::Pattern> channelTest(const ast::Term& graph);
  ast::Term templateGraph();
  ast::Pattern patternOf(const ast::Template& graphs);
  void bindComputedGraphs(ast::Rule& rule);

  // patterns.cpp
  ast::Pattern groupGraphPattern();
  bool graphPatternNotTriples(ast::Pattern& element);
  void groupOrUnion(ast::Pattern& element);
  void service(ast::Pattern& element);
  void bind(ast::Pattern& element);
  ast::Table dataBlock();
  void selectClause(ast::Select& query);
  ast::Binding selectExpression();
  void whereAndModifiers(ast::Select& query);
  void solutionModifiers(ast::Select& query);
  ast::Binding groupCondition();
  bool orderCondition(ast::Select& query);

  // windows.cpp
  void needRules(Span span, std::string_view what) const;
  void registerClause(ast::Rule& rule);
  bool streamOperator();
  void datasetClauses(std::string_view keyword, ast::Dataset& dataset);
  void subqueryWindows();
  ast::Window namedWindow();
  void windowSpecification(ast::Window& window);
  void windowKey(ast::Window& window);
  void checkWindowsInParts(const ast::Rule& rule) const;
  void pastWindow(ast::Window& window);
  ast::Term windowSize();
  void window(ast::Pattern& element);
  void stream(ast::Pattern& element);
  void finishStreamQuery(ast::Rule& rule) const;

  // events.cpp
  void eventWindow(ast::Pattern& element);
  void eventsWithoutWindow(ast::Pattern& element);
  ast::EventExpression eventOperands(std::size_t level);
  ast::EventExpression eventPrimary();
  ast::EventExpression repetition(ast::EventExpression repeated);
  void measures(ast::EventExpression& run);

  // forms.cpp
  void form(ast::Rule& rule);
  bool queryForm(ast::Rule& rule);
  void construct(ast::Rule& rule);
  void modify(ast::Rule& rule);
  bool graphManagement(ast::Rule& rule);
  ast::GraphReference graphReference(bool allowsMany, bool needsKeyword);

  const SourceText& source_;
  Lexer in_;
  Language language_;
  std::uint64_t maxNesting_;
  std::uint64_t depth_ = 0;
  StreamClauses streamClauses_;
  Macros macros_{source_};
  /// What the GRAPH clauses of the rule's templates have that belongs in its WHERE clause.
  std::vector<ast::Pattern> computedGraphs_;
  std::vector<ast::Pattern> channelTests_;
  ast::Term lastNumber_;  ///< the next of its datatype shares its details
  bool isInService_ = false;
  bool isInMeasures_ = false;
  Place place_ = Place::Where;
  bool allowsAggregates_ = false;
  bool sawAggregate_ = false;
  std::uint64_t rules_ = 0;
  std::uint64_t freshBlankNodes_ = 0;
  std::uint64_t basicPatterns_ = 0;
  std::uint64_t basicPattern_ = 0;
  StringMap<std::uint64_t> patternOfLabel_;
  StringMap<std::uint64_t> operationOfLabel_;
};

}  // namespace weir::parser
