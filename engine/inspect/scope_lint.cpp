#include "engine/inspect/scope_lint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/sparql/scope.hpp"
#include "parser/spelling.hpp"

namespace weir::engine {
namespace {

/// The variables that are bound at some place of a rule: these, and those of the scopes around.
struct Scope {
  const ast::Variables& names;
  const Scope* outer;

  bool has(std::string_view name) const { return names.contains(name) || (outer != nullptr && outer->has(name)); }
  /// A name that `written` is probably a slip for, or nothing. Short names are all too alike to tell.
  std::string_view meant(std::string_view written) const {
    constexpr std::size_t kShortest = 4;
    for (const std::string_view name : names.names()) {
      if (name == written) continue;
      if (parser::equalsIgnoringCase(written, name) ||
          (written.size() >= kShortest && parser::isCloseTo(written, name)))
        return name;
    }
    return outer != nullptr ? outer->meant(written) : "";
  }
};

class ScopeLint {
 public:
  ScopeLint(const ast::Rule& rule, bool instans) : rule_(rule), instans_(instans) {}

  void run() {
    select(rule_.query);
    if (!rule_.deletes && !rule_.inserts && !rule_.constructs) return;
    ast::Variables bound;
    ast::addProjected(rule_.query, bound);
    const auto check = [&](const ast::Term& term) {
      if (term.isVariable()) variable(term, {bound, nullptr}, kOfTemplate);
    };
    for (const auto* graphs : {&rule_.deletes, &rule_.inserts, &rule_.constructs}) {
      for (std::size_t i = 0; graphs->has_value() && i < (*graphs)->size(); ++i) {
        check((**graphs)[i].graph);
        for (const ast::Triple& triple : (**graphs)[i].triples) {
          triple.forEachLeaf(check);
        }
      }
    }
  }

  std::vector<UnboundVariable> found;

 private:
  using Kind = ast::Pattern::Kind;
  static constexpr std::string_view kOfFilter = "the filter cannot use its value";
  static constexpr std::string_view kOfTemplate = "the quads that have it are left out";
  static constexpr std::string_view kOfBind = "the BIND cannot use its value";

  bool isGraphVariable(std::string_view name) const { return std::count(graphs_.begin(), graphs_.end(), name) > 0; }

  bool isAlias(std::string_view name) const { return aliases_ != nullptr && aliases_->contains(name); }

  bool isBoundElsewhere(std::string_view name) const {
    bool isBound = false;
    ast::forEachPattern(rule_.query, [&](const ast::Pattern& pattern) {
      ast::Variables names;
      if (pattern.kind == Kind::Group) ast::addInScope(pattern, names);
      isBound = isBound || names.contains(name);
    });
    return isBound;
  }

  std::string remedyFor(std::string_view name, const Scope& scope) const {
    if (isGraphVariable(name))
      return "the variable of a GRAPH is not in scope inside its braces, so move this after them, or use "
             "--compat=instans";
    if (isAlias(name)) return "HAVING comes before SELECT, so repeat the expression that the name stands for";
    if (isBoundElsewhere(name))
      return "it is bound only in another group, later in this one, or before a grouping or projection that drops it, "
             "so move this there";
    const std::string_view meant = scope.meant(name);
    return meant.empty() ? "add a pattern that binds it" : fmt::format("did you mean ?{}?", meant);
  }

  void variable(const ast::Term& term, const Scope& scope, std::string_view effect) {
    constexpr std::size_t kMostUnbound = 20;
    if (scope.has(term.text) || (instans_ && isGraphVariable(term.text))) return;
    if (warned_.contains(term.text) || warned_.names().size() == kMostUnbound) return;
    warned_.add(term);
    const bool isSlip =
        effect == kOfTemplate || isGraphVariable(term.text) || isAlias(term.text) || !scope.meant(term.text).empty();
    found.push_back({term.span,
                     fmt::format("?{} is never bound here, so {}; {}", term.text, effect, remedyFor(term.text, scope)),
                     isSlip});
  }

  /// With `mayBeUnbound`, the expression is under BOUND or COALESCE, so only a likely slip is worth a warning.
  void expression(const ast::Expression& part, const Scope& scope, std::string_view effect, bool mayBeUnbound = false) {
    if (part.op == ast::Op::Variable && (!mayBeUnbound || !scope.meant(part.term.text).empty()))
      variable(part.term, scope, effect);
    if (part.pattern) group(*part.pattern, &scope, nullptr);
    const Scope& inner = ast::isAggregate(part.op) && ungrouped_ != nullptr ? *ungrouped_ : scope;
    for (const ast::Expression& argument : part.arguments)
      expression(argument, inner, effect, mayBeUnbound || part.op == ast::Op::Bound || part.op == ast::Op::Coalesce);
  }

  /// `substituted` are the outer variables of an EXISTS. The group's own filters also see `forFilters`, which are those
  /// of an OPTIONAL's left side, or of the other events of a pattern.
  void group(const ast::Pattern& pattern, const Scope* substituted, const ast::Variables* forFilters,
             const ast::Term& eventGraph = {}) {
    ast::Variables bound;
    bound.add(eventGraph);
    const Scope scope{bound, substituted};
    for (const ast::Pattern& part : pattern.parts) {
      if (part.kind == Kind::Bind) expression(*part.expression, scope, kOfBind);
      element(part, bound, substituted);
      ast::addInScope(part, bound);
    }
    const Scope wider{forFilters != nullptr ? *forFilters : bound, &scope};
    for (const ast::Pattern& part : pattern.parts) {
      if (part.kind == Kind::Filter) expression(*part.expression, wider, kOfFilter);
    }
  }

  void element(const ast::Pattern& part, const ast::Variables& left, const Scope* substituted) {
    if (part.kind == Kind::Service) return;
    if (part.kind == Kind::Group) return group(part, substituted, nullptr);
    if (part.query) select(*part.query);
    if (part.events) {
      ast::Variables all;
      forEachEvent(part.events->expression, [&](const ast::EventExpression& event) {
        all.add(event.graph);
        ast::addInScope(*event.body, all);
      });
      forEachEvent(part.events->expression,
                   [&](const ast::EventExpression& event) { group(*event.body, nullptr, &all, event.graph); });
    }
    const bool namesGraph = part.kind == Kind::Graph && part.term.isVariable();
    if (namesGraph) graphs_.push_back(part.term.text);
    for (const ast::Pattern& inner : part.parts)
      group(inner, substituted, part.kind == Kind::Optional ? &left : nullptr);
    if (namesGraph) graphs_.pop_back();
  }

  template <class Visit>
  static void forEachEvent(const ast::EventExpression& events, const Visit& visit) {
    if (events.body) visit(events);
    for (const ast::EventExpression& operand : events.operands) forEachEvent(operand, visit);
  }

  void select(const ast::Select& query) {
    group(query.where, nullptr, nullptr);
    const auto isComputed = [](const ast::Binding& binding) { return binding.expression.has_value(); };
    if (!query.grouped && query.having.empty() &&
        std::none_of(query.projection.begin(), query.projection.end(), isComputed))
      return;
    ast::Variables matched;
    ast::addInScope(query.where, matched);
    const Scope ungrouped{matched, nullptr};
    ast::Variables visible = query.grouped ? ast::Variables() : matched;
    for (const ast::Binding& key : query.groupBy) {
      if (key.expression) expression(*key.expression, ungrouped, "the grouping cannot use its value");
      visible.add(key.variable);
      matched.add(key.variable);
    }
    ast::Variables aliases;
    for (const ast::Binding& binding : query.projection) {
      if (binding.expression) aliases.add(binding.variable);
    }
    const Scope* const outerUngrouped = std::exchange(ungrouped_, &ungrouped);
    const ast::Variables* const outerAliases = std::exchange(aliases_, &aliases);
    for (const ast::Expression& condition : query.having)
      expression(condition, {visible, nullptr}, "HAVING cannot use its value");
    aliases_ = outerAliases;
    for (std::size_t i = 0; query.values && i < query.values->variables.size(); ++i)
      visible.add(query.values->variables[i]);
    for (const ast::Binding& binding : query.projection) {
      if (binding.expression)
        expression(*binding.expression, {visible, nullptr}, "the expression cannot use its value");
      if (binding.expression) visible.add(binding.variable);
    }
    ungrouped_ = outerUngrouped;
  }

  const ast::Rule& rule_;
  bool instans_;
  std::vector<std::string_view> graphs_;     ///< the variables of the GRAPHs around the place in hand
  const Scope* ungrouped_ = nullptr;         ///< what an aggregate sees there
  const ast::Variables* aliases_ = nullptr;  ///< inside HAVING: the names that SELECT gives
  ast::Variables warned_;
};

}  // namespace

std::vector<UnboundVariable> findUnboundVariables(const ast::Rule& rule, bool instans) {
  ScopeLint lint(rule, instans);
  lint.run();
  return std::move(lint.found);
}

}  // namespace weir::engine
