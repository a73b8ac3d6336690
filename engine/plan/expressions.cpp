#include <fmt/core.h>

#include "engine/expr/casts.hpp"
#include "engine/plan/translator.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

/// The pattern of `EXISTS {…}` under any number of negations, or null.
const ast::Pattern* existencePattern(const ast::Expression& expression, bool& isPresent) {
  if (expression.op != Op::Not) return expression.op == Op::Exists ? expression.pattern.get() : nullptr;
  isPresent = !isPresent;
  return existencePattern(expression.arguments[0], isPresent);
}

bool isRelational(Op op) { return op == Op::Exists || ast::isOnceEvaluated(op); }

/// The outcome of a test for the same term between two constants, as a BIND of a constant gives rise to.
std::optional<bool> outcomeOfConstants(const Expr& test, const Dictionary& terms) {
  if (test.op != Op::Equal && test.op != Op::SameTerm) return {};
  bool goesByTerm = test.op == Op::SameTerm;
  for (const Expr& side : test.arguments) {
    if (!side.isConstant() || side.value == id::kUnbound || side.value == id::kClock) return {};
    goesByTerm = goesByTerm || terms[side.value].type == Type::Iri;
  }
  return goesByTerm ? std::optional(test.arguments[0].value == test.arguments[1].value) : std::nullopt;
}

}  // namespace

Names Translator::namesOf(const ast::Variables& variables) {
  Names names;
  for (const std::string_view text : variables.names()) names.push_back(algebra_.name(text));
  return names;
}

void Translator::addConjuncts(const ast::Expression& expression, Conditions& out) {
  if (expression.op != Op::And) return out.push_back(&expression);
  for (const ast::Expression& argument : expression.arguments) addConjuncts(argument, out);
}

Relation Translator::filter(Relation relation, const Conditions& conditions, const Context& context) {
  if (conditions.empty()) return relation;
  // The plain tests go first, so that the memories of the others hold less.
  Conditions ordered = conditions;
  const auto isPlain = [](const ast::Expression* test) { return !ast::containsOp(*test, isRelational); };
  if (!std::ranges::all_of(ordered, isPlain)) std::stable_partition(ordered.begin(), ordered.end(), isPlain);
  for (const ast::Expression* condition : ordered) {
    bool isPresent = true;
    if (const ast::Pattern* pattern = existencePattern(*condition, isPresent)) {
      relation = {existing(std::move(relation), *pattern, narrowed(context, *pattern), isPresent)};
      continue;
    }
    Names made;
    relation = prepare(std::move(relation), *condition, narrowed(context, *condition), made);
    const std::shared_ptr<Outcomes> outcomes = outcomesOf(*condition, true);
    std::erase_if(relation, [&](Block& block) {
      Expr test = compile(*condition, block);
      test.outcomes = outcomes;
      const std::optional<bool> outcome = outcomeOfConstants(test, terms_);
      if (!outcome) block.body.filters.push_back(std::move(test));
      return !outcome.value_or(true);
    });
    for (const Name name : made) Algebra::forget(relation, name);
  }
  return relation;
}

Relation Translator::extend(Relation relation, Name name, const ast::Expression& expression, const Context& context,
                            const std::shared_ptr<Outcomes>& outcomes) {
  Names made;
  relation = prepare(std::move(relation), expression, context, made);
  const Name result = algebra_.hidden();
  for (Block& block : relation) {
    Expr value = compile(expression, block);
    value.outcomes = outcomes;
    block.assign(result, std::move(value));
  }
  for (const Name part : made) Algebra::forget(relation, part);
  return algebra_.rename(std::move(relation), result, name);
}

std::shared_ptr<Outcomes> Translator::outcomesOf(const ast::Expression& expression, bool isFilter) const {
  return surroundings_.outcomesAt ? surroundings_.outcomesAt(expression.term.span.offset, isFilter) : nullptr;
}

Relation Translator::bind(Relation relation, const ast::Pattern& pattern, const Context& context) {
  if (!testedForBinding_) {
    ast::forEachExpression(rule_.query, [&variables = testedForBinding_.emplace()](const ast::Expression& test) {
      if (test.op == Op::Bound || test.op == Op::Coalesce) ast::addMentioned(test, variables);
    });
  }
  // A rule that asks whether the variable is bound expects its BIND to fail.
  const bool mayFail = testedForBinding_->contains(pattern.term.text);
  return extend(std::move(relation), end(pattern.term).name, *pattern.expression, context,
                mayFail ? nullptr : outcomesOf(*pattern.expression, false));
}

Relation Translator::once(Relation relation, std::uint64_t offset, const Context& context) {
  if (Algebra::isStrict(relation, Algebra::kSolution)) return relation;
  relation = inGraph(std::move(relation), context);
  Algebra::forget(relation, Algebra::kSolution);
  Algebra::forget(relation, Algebra::kNow);
  Names names = Algebra::namesOf(relation);
  const auto plan =
      std::make_shared<Plan>(Plan{operation::Once{}, names.size() + 2, {algebra_.project(relation, names)}});
  names.insert(names.end(), {Algebra::kSolution, Algebra::kNow});
  Block block = Algebra::read(keyed(plan, "once", offset, names), names, relation);
  block.scope[Algebra::kSolution].isLoose = false;
  return {std::move(block)};
}

/// Each window keeps (the triple's weir:node, the window's graph, the milliseconds) among the facts. A solution gets
/// the latest of those times as `name`, which stays unbound if no window has the triple.
Relation Translator::timestamp(Relation relation, Name name, const ast::Expression& call, const Context& context) {
  const parser::SourceText& source = surroundings_.source;
  if (surroundings_.windows.empty()) throw source.error(call.term.span, "this rule has no window");
  if (std::ranges::any_of(rule_.dataset.windows, &ast::Window::reportsInParts))
    throw source.error(call.term.span, "sessions and windows by key keep no times of triples",
                       "read the event's own time");
  if (call.arguments.size() != 3) throw source.error(call.term.span, "this takes a subject, a predicate and an object");
  const auto callOf = [&](std::string_view iri) {
    return Expr{Op::Call, 0, {Expr::constant(terms_.iri(iri))}, surroundings_.functions.find(iri)};
  };
  const Name key = algebra_.hidden();
  relation = inGraph(std::move(relation), context);
  for (Block& block : relation) {
    Expr node = callOf("urn:weir:node");
    for (const ast::Expression& argument : call.arguments) node.arguments.push_back(compile(argument, block));
    block.assign(key, std::move(node));
  }
  Names times;
  for (const Id window : surroundings_.windows) {
    Block outer = algebra_.single(std::move(relation), {key});
    Relation stamped = unitRelation();
    addQuad(stamped[0], {End{key}, End{0, window}, End{algebra_.hidden()}, End{0, surroundings_.time.facts}});
    Block unstamped = semiJoin(outer, {key}, algebra_.memory(operation::Set{}, stamped, {key}), false);
    addQuad(outer,
            {End{key}, End{0, window}, End{times.emplace_back(algebra_.hidden())}, End{0, surroundings_.time.facts}});
    relation = {std::move(outer), std::move(unstamped)};
  }
  for (Block& block : relation) {
    Expr latest = callOf("urn:weir:greatest");
    for (const Name time : times) latest.arguments.push_back(block[time].operand.expr());
    block.assign(name, times.size() == 1 ? latest.arguments[1] : latest);
  }
  for (const Name time : times) Algebra::forget(relation, time);
  Algebra::forget(relation, key);
  return relation;
}

Relation Translator::prepare(Relation relation, const ast::Expression& expression, const Context& context,
                             Names& made) {
  const auto visit = [&](const auto& self, const ast::Expression& part) -> void {
    if (ast::isAggregate(part.op)) return;
    const Id iri = part.op == Op::Call ? terms_.iri(part.term.text) : id::kUnbound;
    if (part.op == Op::Exists) {
      const Name name = prepared_[&part] = made.emplace_back(algebra_.hidden("value", part.term.span.offset));
      const Block outer = algebra_.single(inGraph(std::move(relation), context), mentioned(*part.pattern));
      Names keys;
      const PlanPtr found = witnesses(outer, keys, *part.pattern, context);
      relation = {semiJoin(outer, keys, found, true), semiJoin(outer, keys, found, false)};
      relation[0].assign(name, Expr::constant(id::kTrue));
      relation[1].assign(name, Expr::constant(id::kFalse));
    } else if (part.op == Op::Call && part.term.text == parser::iri::kTimestamp) {
      for (const ast::Expression& argument : part.arguments) self(self, argument);
      const Name name = made.emplace_back(algebra_.hidden("value", part.term.span.offset));
      relation = timestamp(std::move(relation), name, part, context);
      prepared_[&part] = name;
    } else if (iri == surroundings_.time.time) {
      const TimeTerms& time = surroundings_.time;
      if (context.graphs != std::vector{time.event})
        throw surroundings_.source.error(part.term.span, "this belongs directly inside an EVENT");
      const Name name = prepared_[&part] = made.emplace_back(algebra_.hidden("value", part.term.span.offset));
      for (Block& block : relation) addQuad(block, {End{0, time.event}, End{0, iri}, End{name}, End{0, time.facts}});
    } else if (iri == surroundings_.time.start || iri == surroundings_.time.end) {
      const Name name = prepared_[&part] = made.emplace_back(algebra_.hidden("value", part.term.span.offset));
      relation = bound(std::move(relation), name, part, context);
    } else {
      for (const ast::Expression& argument : part.arguments) self(self, argument);
    }
  };
  const auto needsOnce = [](const auto& self, const ast::Expression& part) -> bool {
    const auto inside = [&](const ast::Expression& argument) { return self(self, argument); };
    return ast::isOnceEvaluated(part.op) ||
           (!ast::isAggregate(part.op) && std::any_of(part.arguments.begin(), part.arguments.end(), inside));
  };
  if (needsOnce(needsOnce, expression)) relation = once(std::move(relation), expression.term.span.offset, context);
  visit(visit, expression);
  return relation;
}

void Translator::checkCall(const ast::Expression& call) const {
  const Signature signature = surroundings_.functions.signatureOf(call.term.text);
  const std::size_t count = call.arguments.size();
  if (count < signature.fewest || count > signature.most) {
    const std::string most = signature.most > signature.fewest ? fmt::format(" or {}", signature.most) : "";
    throw surroundings_.source.error(call.term.span,
                                     fmt::format("this function takes {}{} argument{}, not {}", signature.fewest, most,
                                                 signature.most == 1 ? "" : "s", count));
  }
  for (std::size_t place = 0; signature.faultOf && place < count; ++place) {
    const ast::Expression& argument = call.arguments[place];
    if (argument.op != Op::Constant) continue;
    const Id constant = internTerm(argument.term, terms_);
    if (const std::string fault = signature.faultOf(place, terms_[constant]); !fault.empty())
      throw surroundings_.source.error(argument.term.span, fault);
  }
}

Expr Translator::compileCall(const ast::Expression& expression, const Block& block) {
  if (isPerGraph() && expression.term.text == parser::iri::kOwnGraph) return block[world_].operand.expr();
  if (expression.distinct) {
    throw surroundings_.source.error(expression.term.span,
                                     "this function is not an aggregate, so it takes no DISTINCT");
  }
  checkCall(expression);
  Expr call = Expr::of(Op::Call, Expr::constant(terms_.iri(expression.term.text)));
  call.function = surroundings_.functions.find(expression.term.text);
  if (!call.function && !isCastTarget(call.arguments[0].value) && calls_.emplace(&expression, 0).second) {
    surroundings_.warnings.push_back(fmt::format("{}: warning: there is no function <{}>, so each call is an error",
                                                 surroundings_.source.where(expression.term.span.offset),
                                                 parser::excerpt(expression.term.text)));
  }
  for (const ast::Expression& argument : expression.arguments) call.arguments.push_back(compile(argument, block));
  return call;
}

Expr Translator::compile(const ast::Expression& expression, const Block& block) {
  if (const auto found = prepared_.find(&expression); found != prepared_.end())
    return block[found->second].operand.expr();
  switch (expression.op) {
    case Op::Variable: return block[algebra_.name(expression.term.text)].operand.expr();
    case Op::Constant: return Expr::constant(internTerm(expression.term, terms_));
    case Op::Now: return block[Algebra::kNow].operand.expr();
    case Op::Call: return compileCall(expression, block);
    case Op::Previous:
      throw surroundings_.source.error(expression.term.span,
                                       "PREV belongs in an event's FILTER, in a pattern with a run",
                                       "as in: EVENT { ?r :value ?v FILTER (?v > PREV(?v)) } REPEAT 3 TO 3");
    default: break;
  }
  Expr expr{expression.op};
  expr.arguments.reserve(expression.arguments.size());
  if (ast::isOnceEvaluated(expression.op)) {
    expr.value = calls_.emplace(&expression, static_cast<std::uint32_t>(calls_.size())).first->second;
    expr.arguments.push_back(block[Algebra::kSolution].operand.expr());
  }
  for (const ast::Expression& argument : expression.arguments) expr.arguments.push_back(compile(argument, block));
  if (expression.op == Op::Iri) {
    expr.arguments.push_back(Expr::constant(terms_.string(surroundings_.instans ? "" : expression.term.text)));
  }
  return expr;
}

}  // namespace weir::engine
