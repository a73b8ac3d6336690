#include "engine/time/read_predicates.hpp"

#include <set>

#include "engine/store/row.hpp"

namespace weir::engine {

void ReadPredicates::add(const Branches& plan, Id graph) {
  std::set<const Plan*> passed;
  std::vector<const Body*> bodies;
  const auto addBodies = [&](const Branches& branches) {
    for (const Branch& branch : branches) bodies.push_back(&branch.body);
  };
  const auto isInGraph = [&](const Atom& atom) {
    return atom.terms[kGraph].isVariable() ? atom.kind == Atom::Kind::Keyed : atom.terms[kGraph].term() == graph;
  };
  for (addBodies(plan); !bodies.empty();) {
    const Body& body = *bodies.back();
    bodies.pop_back();
    for (const Atom& atom : body.atoms) {
      if (atom.readsStore() && isInGraph(atom)) {
        const Operand predicate = atom.terms[kPredicate];
        predicate.isVariable() ? void(isAll_ = true) : void(predicates_.insert(predicate.term()));
        if (!predicate.isVariable()) filter_ |= filterOf(predicate.term());
      } else if (!atom.readsStore() && passed.insert(atom.plan.get()).second) {
        std::ranges::for_each(atom.plan->sources, addBodies);
        if (const auto* events = atom.plan->as<operation::Events>()) bodies.push_back(&events->context);
      }
    }
  }
}

}  // namespace weir::engine
