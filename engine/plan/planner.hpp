#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/expr/functions.hpp"
#include "engine/plan/passes.hpp"

namespace weir::engine {

/// What planning a rule needs from outside.
struct Surroundings {
  Dictionary& terms;
  const Functions& functions;
  const TimeTerms& time;
  const parser::SourceText& source;
  std::vector<std::string>& warnings;
  std::string ruleName;
  std::vector<Id> windows;  ///< the graph that holds each window of the rule's dataset
  bool instans = false;
  /// If set, gives the record for the filter, or the BIND, at an offset of the source.
  std::function<std::shared_ptr<Outcomes>(std::uint64_t offset, bool isFilter)> outcomesAt = {};
  PassObserver onPass = {};
  bool isOfFormat1 = false;            ///< see PassContext
  std::function<void()> poll = [] {};  ///< called now and then; it may throw to give the planning up
};

struct TemplateQuad {
  Operands terms;            ///< a variable is a column of the rule's rows, or the number of a fresh blank node
  unsigned blanks;           ///< a bit for each position that has a blank node
  std::uint64_t offset = 0;  ///< in the rule's file
  /// If the object is a triple term with variables or blank nodes: that, as the one member, without a graph.
  std::vector<TemplateQuad> object = {};

  void mark(Marks& marks) const {
    for (const Operand term : terms) term.mark(marks);
    for (const TemplateQuad& inner : object) inner.mark(marks);
  }
};
using QuadTemplate = std::vector<TemplateQuad>;

/// A rule whose instances go through the agenda.
struct RulePlan {
  Branches source;
  std::vector<std::string> variables;    ///< the first columns, which a SELECT reports
  std::vector<std::string> storedNames;  ///< of all columns, as in StateKey
  std::vector<StateKey> stateKeys;       ///< in an order that does not depend on how the rule is laid out in its text
  std::size_t identity = 0;              ///< the columns that tell solutions apart; any others only order them
  std::size_t width = 0;
  std::vector<operation::Ordering> order;
  std::uint64_t offset = 0;
  std::uint64_t limit = UINT64_MAX;
  std::optional<std::uint32_t> partColumn;  ///< with a window by key: that of the key's graph
  Nanoseconds hold = 0;                     ///< @for
  QuadTemplate deletes;
  QuadTemplate inserts;
  QuadTemplate constructs;
  std::uint32_t blanks = 0;
  bool matchesEvents = false;
  bool isOneGroup = false;  ///< it aggregates without GROUP BY, so it has a row even if nothing matches
  /// As in CQELS: a solution that leaves the windows and comes again before the next report is new.
  bool reportsEachArrival = false;
  std::vector<std::string>
      columns;       ///< under --compat=instans, the names of those of the identity; "_:x" for a blank node
  PlanPtr choosing;  ///< the event pattern among whose matches the rule chooses, by the last column of its identity
};

/// These throw SyntaxError for what the grammar allows but has no meaning.
RulePlan planRule(const ast::Rule& rule, const Surroundings& surroundings);
/// The quads that a maintained rule concludes, four columns each. For an @inconsistency rule, its premises instead.
/// With `overlays`, the rule applies to each named graph together with the default graph.
Branches planMaintained(const ast::Rule& rule, const Surroundings& surroundings, bool overlays);

/// A term of a rule's text. It is unbound for a variable or a blank node, and for a triple term that has one or that
/// RDF does not allow.
Id internTerm(const ast::Term& term, Dictionary& terms);

}  // namespace weir::engine
