#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parser/error.hpp"
#include "parser/sparql/op.hpp"

/// SPARQL 1.2 queries and updates as written, with prefixes expanded and IRIs resolved.
namespace weir::ast {

using parser::Span;

struct Term {
  enum class Kind : std::uint8_t { None, Variable, Iri, Blank, String, LangString, Typed, Triple };

  /// What only some terms have. A rule's tree has many terms, so each is kept small.
  struct Details {
    std::string tag;
    std::vector<Term> parts = {};
  };

  Kind kind = Kind::None;
  std::string text;
  Span span;
  std::shared_ptr<const Details> details = {};

  static Term literal(Kind kind, std::string text, std::string tag, Span span = {}) {
    return {kind, std::move(text), span, std::make_shared<const Details>(Details{std::move(tag)})};
  }
  static Term triple(std::vector<Term> parts, Span span = {}) {
    return {Kind::Triple, {}, span, std::make_shared<const Details>(Details{{}, std::move(parts)})};
  }

  /// The datatype or the language, with any base direction.
  std::string_view tag() const { return details ? std::string_view(details->tag) : std::string_view(); }
  /// Of a triple term.
  std::span<const Term> parts() const { return details ? std::span(details->parts) : std::span<const Term>(); }
  bool isNone() const { return kind == Kind::None; }
  bool isVariable() const { return kind == Kind::Variable; }
  bool isBlank() const { return kind == Kind::Blank; }
  bool isTriple() const { return kind == Kind::Triple; }
  /// Calls `visit` with the term, or with the terms inside it if it is a triple term.
  template <class Visit>
  void forEachLeaf(const Visit& visit) const {
    if (!isTriple()) return void(visit(*this));
    for (const Term& part : parts()) part.forEachLeaf(visit);
  }
  /// The term with what `replace` gives for each of those.
  template <class Replace>
  Term withLeaves(const Replace& replace) const {
    if (!isTriple()) return replace(*this);
    std::vector<Term> replaced;
    for (const Term& part : parts()) replaced.push_back(part.withLeaves(replace));
    return triple(std::move(replaced), span);
  }
};

struct Path {
  enum class Kind : std::uint8_t { Link, Inverse, Sequence, Alternative, ZeroOrOne, ZeroOrMore, OneOrMore, Negated };

  Kind kind = Kind::Link;
  std::string iri;
  std::vector<Path> parts;  ///< under Negated, links and inverted links
  Span span = {};           ///< of a link
};

struct Triple {
  Term subject;
  Term predicate;  ///< None if there is a path
  Term object;
  std::shared_ptr<const Path> path;

  template <class Visit>
  void forEachLeaf(const Visit& visit) const {
    for (const Term* term : {&subject, &predicate, &object}) term->forEachLeaf(visit);
  }
};

/// Triples of a template, and the graph they go to.
struct GraphTemplate {
  Term graph;
  std::vector<Triple> triples;
};
using Template = std::vector<GraphTemplate>;

struct Pattern;

struct Expression {
  Op op = Op::Constant;
  /// The variable, the constant, the IRI of a Call, the base of IRI(), the separator of GROUP_CONCAT, or the fraction
  /// of a percentile.
  Term term;
  std::vector<Expression> arguments;
  std::shared_ptr<const Pattern> pattern;  ///< of EXISTS
  bool distinct = false;
};

struct Table {
  std::vector<Term> variables;
  std::vector<std::vector<Term>> rows;
};

/// An expression with the variable that takes its value; one of the two may be missing.
struct Binding {
  Term variable;
  std::optional<Expression> expression;
};

/// BDPL: an expression over events.
struct EventExpression {
  enum class Kind : std::uint8_t { Event, NotEvent, Sequence, And, Or, Repeat };

  Kind kind = Kind::Event;
  Span span;
  Term graph;
  std::shared_ptr<const Expression> channel;  ///< the test that ON stands for
  std::shared_ptr<const Pattern> body;
  std::vector<EventExpression> operands;
  std::uint64_t times = 0;
  std::vector<Term> same;
  bool isNext = false;                ///< in a sequence, it follows NEXT rather than SEQ
  std::optional<std::uint64_t> most;  ///< of a run, which is a REPEAT with TO; `times` is then the fewest
  std::vector<Binding> measures;

  /// Whether it is a run or has one, which makes the whole pattern a trend.
  bool hasRun() const { return most || std::ranges::any_of(operands, &EventExpression::hasRun); }
};

struct EventPattern {
  enum class Scope : std::uint8_t { Sliding, Tumbling, Count, Members };

  EventExpression expression;
  Term size;  ///< None if the pattern has no window
  Scope scope = Scope::Sliding;

  /// Count goes by all events, and Members by those that match some EVENT of the pattern.
  static bool counts(Scope scope) { return scope == Scope::Count || scope == Scope::Members; }
};

struct Select;

struct Pattern {
  // clang-format off
  enum class Kind : std::uint8_t {
    Group, Triples, Union, Optional, Minus, Graph, Window, Service, Filter, Bind, Values, Subquery, Events,
  };
  // clang-format on

  Kind kind = Kind::Group;
  Span span;
  std::vector<Pattern> parts;  ///< a group's elements, a union's groups, or the one group of an operator
  std::vector<Triple> triples;
  Term term;  ///< the graph, window or endpoint, or the variable of a BIND
  std::shared_ptr<const Expression> expression;
  std::shared_ptr<const Table> table;
  std::shared_ptr<const Select> query;
  std::shared_ptr<const EventPattern> events;
  bool silent = false;
  std::string prologue;  ///< the declarations that the text of a SERVICE needs
};

struct OrderCondition {
  Expression expression;
  bool descending = false;
};

/// A WHERE clause with its modifiers. Every form of rule has one.
struct Select {
  bool distinct = false;
  bool all = true;
  std::vector<Binding> projection;
  Pattern where;
  bool grouped = false;  ///< by GROUP BY or by an aggregate
  std::vector<Binding> groupBy;
  std::vector<Expression> having;
  std::vector<OrderCondition> orderBy;
  std::optional<std::uint64_t> limit;
  std::uint64_t offset = 0;
  std::optional<Table> values;
};

/// RSP-QL's FROM NAMED WINDOW, C-SPARQL's FROM STREAM, or CQELS's STREAM.
struct Window {
  enum class Measure : std::uint8_t { Time, Events, Triples };
  enum class Extent : std::uint8_t { Range, Now, All, Session };
  /// How the WHERE clause reads the window: by WINDOW, merged into the default graph, by GRAPH, or in its own braces.
  enum class Access : std::uint8_t { Named, Merged, Graph, Inline };

  Access access = Access::Named;
  Term name;  ///< None if it is merged
  Term channel;
  Measure measure = Measure::Time;
  Extent extent = Extent::Range;
  Term range;                 ///< how far it reaches back from now, or the gap that ends a session
  Term lag;                   ///< how far before now it ends, if it lies in the past
  Term step;                  ///< None if it is as long as the window
  bool isContinuous = false;  ///< it has no step, and moves with each event
  Term key;                   ///< the property of BY, whose values each have a window of their own

  bool counts() const { return measure != Measure::Time; }
  bool isSession() const { return extent == Extent::Session; }
  /// Whether a report has only the events of one key or one session.
  bool reportsInParts() const { return isSession() || !key.isNone(); }
};

struct Dataset {
  std::vector<Term> defaults;
  std::vector<Term> named;
  std::vector<Window> windows;

  /// Whether the rule chooses the stored graphs it sees.
  bool isRestricted() const { return !defaults.empty() || !named.empty(); }
  bool has(Window::Access access) const {
    return std::any_of(windows.begin(), windows.end(), [&](const Window& window) { return window.access == access; });
  }
};

struct Annotations {
  enum class Selection : std::uint8_t { All, First, Last };

  std::string name;
  std::int64_t priority = 0;
  bool maintained = false;
  bool inconsistency = false;
  bool isLazy = false;
  bool isPerGraph = false;  ///< only in the rules that shapes compile to; see engine/plan/per_graph.cpp
  Selection selection = Selection::All;
  bool exclusive = false;
  Term hold;  ///< the duration of @for, as it is written
};

struct GraphReference {
  enum class Kind : std::uint8_t { Default, Named, AllNamed, All };

  Kind kind = Kind::Default;
  Term iri;
};

struct Rule {
  enum class Form : std::uint8_t { Select, Ask, Describe, Modify, Load, Clear, Drop, Create, Add, Move, Copy };
  enum class Stream : std::uint8_t { All, Inserted, Deleted };

  Form form = Form::Modify;  ///< Modify covers CONSTRUCT and every update with a template
  Annotations annotations;
  Span span;
  Select query;
  Dataset dataset;
  Stream stream = Stream::All;
  std::optional<Template> deletes;
  std::optional<Template> inserts;
  std::optional<Template> constructs;
  std::vector<Term> described;
  Term with;
  GraphReference from;
  GraphReference to;
  bool silent = false;

  bool managesGraphs() const { return form >= Form::Load; }
};

}  // namespace weir::ast
