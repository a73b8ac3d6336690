#include "parser/sparql/macros.hpp"

#include <fmt/core.h>

#include "parser/sparql/scope.hpp"

namespace weir::parser {
namespace {

void checkNoOtherVariables(const ast::Expression& part, const ast::Variables& parameters, const SourceText& source) {
  if (part.op == ast::Op::Variable && !parameters.contains(part.term.text)) {
    throw source.error(part.term.span, fmt::format("?{} is no parameter of this function", part.term.text),
                       "add it to the parameters, and pass it in each call");
  }
  for (const ast::Expression& argument : part.arguments) checkNoOtherVariables(argument, parameters, source);
}

void checkPatterns(const ast::Expression& part, const SourceText& source) {
  using enum ast::Pattern::Kind;
  if (part.pattern) {
    ast::forEachPattern(*part.pattern, [&](const ast::Pattern& inner) {
      if (inner.kind == Subquery || inner.kind == Service || inner.kind == Events || inner.kind == Window)
        throw source.error(inner.span, "a function cannot hold a subquery, SERVICE, a window or an event pattern");
    });
  }
  for (const ast::Expression& argument : part.arguments) checkPatterns(argument, source);
}

}  // namespace

/// Copies a body for one call.
class Macros::Expansion {
 public:
  Expansion(Macros& macros, const Macro& macro, const ast::Expression& call, std::uint64_t deepest)
      : macros_(macros), macro_(macro), call_(call), deepest_(deepest), uses_(call.arguments.size()) {}

  ast::Expression copy(const ast::Expression& part, std::uint64_t depth, bool isInAggregate) {
    const std::optional<std::size_t> place = part.op == ast::Op::Variable ? placeOf(part.term) : std::nullopt;
    if (place) return argumentAt(*place, depth, isInAggregate);
    count(depth);
    ast::Expression made{part.op, termFor(part.term), {}, {}, part.distinct};
    for (const ast::Expression& argument : part.arguments)
      made.arguments.push_back(copy(argument, depth + 1, isInAggregate || ast::isAggregate(part.op)));
    if (made.op == ast::Op::Bound && made.arguments[0].op != ast::Op::Variable)
      fail(made.arguments[0].term, "the function asks whether this is BOUND, so it must be a variable");
    if (part.pattern) made.pattern = std::make_shared<const ast::Pattern>(copy(*part.pattern, depth + 1));
    return made;
  }

 private:
  [[noreturn]] void fail(const ast::Term& at, std::string_view cause, std::string_view hint = {}) const {
    throw macros_.source_.error(at.span, cause, hint);
  }
  void count(std::uint64_t depth) {
    constexpr std::uint64_t kMostParts = 100'000;
    if (++macros_.size_ > kMostParts)
      fail(call_.term, fmt::format("the functions that this rule calls unfold to more than {} parts", kMostParts));
    if (depth > deepest_) fail(call_.term, "this call unfolds to an expression that nests too deeply (--max-nesting)");
  }
  std::optional<std::size_t> placeOf(const ast::Term& variable) const {
    const auto found = std::ranges::find(macro_.parameters, variable.text, &ast::Term::text);
    if (!variable.isVariable() || found == macro_.parameters.end()) return {};
    return found - macro_.parameters.begin();
  }

  ast::Expression argumentAt(std::size_t place, std::uint64_t depth, bool isInAggregate) {
    const ast::Expression& argument = call_.arguments[place];
    if (++uses_[place] > 1 && ast::containsOp(argument, ast::isRandom))
      fail(argument.term, "the function uses this argument twice, and would get two values", "BIND it first");
    if (isInAggregate && ast::containsOp(argument, ast::isAggregate))
      fail(argument.term, "the function aggregates this argument, so it cannot be an aggregate itself");
    // The planner tells parts apart by their addresses, so each use needs a copy of its own.
    const Macro none;
    Expansion verbatim(macros_, none, call_, deepest_);
    verbatim.renames_ = false;
    return verbatim.copy(argument, depth, false);
  }

  ast::Term termFor(ast::Term term, bool mustBeVariable = false) const {
    if (term.isTriple()) return term.withLeaves([&](const ast::Term& leaf) { return termFor(leaf); });
    if (const std::optional<std::size_t> place = placeOf(term)) {
      const ast::Expression& argument = call_.arguments[*place];
      if (argument.op == ast::Op::Variable || (argument.op == ast::Op::Constant && !mustBeVariable))
        return argument.term;
      fail(argument.term, "the function has this argument in a pattern, which cannot take it", "BIND it first");
    }
    // No variable of the rule's text can have a space in its name.
    if (renames_ && (term.isVariable() || term.isBlank())) term.text += fmt::format(" of call {}", macros_.calls_);
    return term;
  }

  ast::Pattern copy(const ast::Pattern& part, std::uint64_t depth) {
    count(depth);
    ast::Pattern made = part;
    made.term = termFor(part.term, part.kind == ast::Pattern::Kind::Bind);
    for (ast::Triple& triple : made.triples) {
      count(depth);
      for (ast::Term* term : {&triple.subject, &triple.predicate, &triple.object}) *term = termFor(*term);
    }
    if (part.table) {
      ast::Table table = *part.table;
      for (ast::Term& variable : table.variables) variable = termFor(variable, true);
      made.table = std::make_shared<const ast::Table>(std::move(table));
    }
    if (part.expression)
      made.expression = std::make_shared<const ast::Expression>(copy(*part.expression, depth + 1, true));
    for (ast::Pattern& inner : made.parts) inner = copy(inner, depth + 1);
    return made;
  }

  Macros& macros_;
  const Macro& macro_;
  const ast::Expression& call_;
  std::uint64_t deepest_;
  std::vector<unsigned> uses_;
  bool renames_ = true;
};

void Macros::define(Macro macro) {
  const std::string& name = macro.name.text;
  if (const auto earlier = defined_.find(name); earlier != defined_.end()) {
    throw source_.error(macro.name.span, fmt::format("this function is defined already, at {}",
                                                     source_.where(earlier->second.name.span.offset)));
  }
  if (const auto call = undefined_.find(name); call != undefined_.end()) {
    if (call->second.offset > macro.name.span.offset)
      throw source_.error(call->second, "a function cannot call itself");
    throw source_.error(call->second, "this function is called before it is defined", "move its FUNCTION further up");
  }
  if (name.starts_with("urn:weir:") || ast::findAggregate(name) != nullptr)
    throw source_.error(macro.name.span, "this name is the engine's own", "name the function in a namespace of yours");
  ast::Variables parameters;
  for (const ast::Term& parameter : macro.parameters) {
    if (parameters.contains(parameter.text)) throw source_.error(parameter.span, "this variable is listed twice");
    parameters.add(parameter);
  }
  checkNoOtherVariables(macro.body, parameters, source_);
  checkPatterns(macro.body, source_);
  Macro& entry = defined_[name];
  entry = std::move(macro);
}

const Macro* Macros::noteCall(const ast::Term& name) {
  if (const auto found = defined_.find(name.text); found != defined_.end()) return &found->second;
  undefined_.try_emplace(name.text, name.span);
  return nullptr;
}

ast::Expression Macros::expand(const Macro& macro, const ast::Expression& call, std::uint64_t deepest) {
  const std::size_t wanted = macro.parameters.size();
  if (call.distinct) throw source_.error(call.term.span, "this function takes no DISTINCT");
  if (call.arguments.size() != wanted) {
    throw source_.error(call.term.span, fmt::format("this function takes {} argument{}, not {}", wanted,
                                                    wanted == 1 ? "" : "s", call.arguments.size()));
  }
  ++calls_;
  ast::Expression made = Expansion(*this, macro, call, deepest).copy(macro.body, 0, false);
  // A warning about the whole of a filter is to point at the rule, and not at the definition.
  if (!made.arguments.empty() || made.pattern) made.term.span = call.term.span;
  return made;
}

}  // namespace weir::parser
