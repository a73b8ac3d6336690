#include "engine/plan/translator.hpp"

// Patterns with triple terms. A memory has the parts of each matching term as columns, so they join and are indexed as
// any other columns are. The memory leaves the pattern's constants to those who read it, so that rules share it:
//
//     ?r rdf:reifies <<( ?s :value 5 )>>        in #1 (?r ?s :value 5)
//                                               #1: (?r SUBJECT(?t) PREDICATE(?t) OBJECT(?t)) of ?r rdf:reifies ?t
namespace weir::engine {

bool Translator::hasOpenTripleTerm(const ast::Triple& pattern) {
  const auto isOpen = [&](const ast::Term& term) {
    return term.isTriple() && internTerm(term, terms_) == id::kUnbound;
  };
  return isOpen(pattern.subject) || isOpen(pattern.object);
}

Relation Translator::unpacked(Relation relation, Name whole, const ast::Term& pattern) {
  if (!pattern.isTriple()) return settle(std::move(relation), whole, end(pattern));
  std::vector<std::pair<Name, const ast::Term*>> parts;
  const ast::Term* rest = &pattern;
  for (; rest->isTriple(); rest = &rest->parts()[kObject]) {
    if (rest->parts()[kSubject].isTriple()) return {};
    for (const Position position : {kSubject, kPredicate})
      parts.emplace_back(algebra_.hidden(), &rest->parts()[position]);
  }
  parts.emplace_back(algebra_.hidden(), rest);
  for (Block& block : relation) {
    Expr term = block[whole].operand.expr();
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      block.body.filters.push_back(Expr::of(Op::IsTriple, term));
      block.assign(parts[i].first, Expr::of(Op::Subject, term));
      block.assign(parts[i + 1].first, Expr::of(Op::Predicate, term));
      term = Expr::of(Op::Object, term);
    }
    block.assign(parts.back().first, std::move(term));
  }
  Algebra::forget(relation, whole);
  const Names names = Algebra::namesOf(relation);
  Relation read{Algebra::read(algebra_.memory(operation::Bag{}, relation, names), names, relation)};
  for (const auto& [name, term] : parts) read[0].scope[name].isLoose = false;
  for (const auto& [name, term] : parts) read = settle(std::move(read), name, end(*term));
  return read;
}

Relation Translator::withTripleTerms(Relation left, const ast::Triple& pattern, const Context& context) {
  const Name subject = algebra_.hidden();
  const Name object = algebra_.hidden();
  if (pattern.path) {
    const auto endOf = [&](const ast::Term& term, Name whole) { return term.isTriple() ? End{whole} : end(term); };
    left =
        path(std::move(left), *pattern.path, endOf(pattern.subject, subject), endOf(pattern.object, object), context);
    if (pattern.subject.isTriple()) left = unpacked(std::move(left), subject, pattern.subject);
    return pattern.object.isTriple() ? unpacked(std::move(left), object, pattern.object) : left;
  }
  if (pattern.subject.isTriple()) return {};
  const bool isAnyPredicate = pattern.predicate.isVariable();
  const End predicate = isAnyPredicate ? End{algebra_.hidden()} : end(pattern.predicate);
  Relation right = unpacked(triple({subject}, predicate, {object}, context), object, pattern.object);
  right = settle(std::move(right), subject, end(pattern.subject));
  if (isAnyPredicate) right = settle(std::move(right), predicate.name, end(pattern.predicate));
  return algebra_.join(std::move(left), std::move(right));
}

Operand Translator::operandIn(Block& block, const ast::Term& term) {
  const auto build = [&](const auto& self, const ast::Term& part) -> Expr {
    if (const End at = end(part); !at.isConstant()) return block[at.name].operand.expr();
    if (const Id constant = internTerm(part, terms_); constant != id::kUnbound || !part.isTriple())
      return Expr::constant(constant);
    return Expr::of(Op::Triple, self(self, part.parts()[0]), self(self, part.parts()[1]), self(self, part.parts()[2]));
  };
  Expr value = build(build, term);
  if (value.isLeaf()) return value.isVariable() ? Operand::variable(value.value) : Operand::constant(value.value);
  const Name name = algebra_.hidden();
  block.assign(name, std::move(value));
  return block[name].operand;
}

}  // namespace weir::engine
