#include "engine/time/read_predicates.hpp"

#include <set>

#include "engine/store/row.hpp"

namespace weir::engine {

void ReadPredicates::add(Operand predicate) {
  if (predicate.isVariable()) return void(isAll_ = true);
  predicates_.insert(predicate.term());
  if (predicate.term() < kEarly) early_.set(predicate.term());
}

void ReadPredicates::add(const Branches& plan, Id graph) {
  add(plan, [&](const Atom& atom) {
    return atom.terms[kGraph].isVariable() ? atom.kind == Atom::Kind::Keyed : atom.terms[kGraph].term() == graph;
  });
}

void ReadPredicates::addOfInput(const Branches& plan, const Store& store) {
  add(plan, [&](const Atom& atom) {
    const Operand graph = atom.terms[kGraph];
    return graph.isVariable() ? atom.kind != Atom::Kind::Keyed : !isEnginesOwn(store.spaceOf(graph.term()));
  });
}

void ReadPredicates::add(const Branches& plan, const std::function<bool(const Atom&)>& isInGraph) {
  std::set<const Plan*> passed;
  std::vector<const Body*> bodies;
  const auto addBodies = [&](const Branches& branches) {
    for (const Branch& branch : branches) bodies.push_back(&branch.body);
  };
  for (addBodies(plan); !bodies.empty();) {
    const Body& body = *bodies.back();
    bodies.pop_back();
    for (const Atom& atom : body.atoms) {
      if (atom.readsStore() && isInGraph(atom)) {
        add(atom.terms[kPredicate]);
      } else if (!atom.readsStore() && passed.insert(atom.plan.get()).second) {
        std::ranges::for_each(atom.plan->sources, addBodies);
        if (const auto* events = atom.plan->as<operation::Events>()) bodies.push_back(&events->context);
      }
    }
  }
}

}  // namespace weir::engine
