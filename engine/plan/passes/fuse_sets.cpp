#include "engine/plan/passes/fuse_sets.hpp"

namespace weir::engine {
namespace {

/// The memory whose rows the branches give just as they are, or null.
PlanPtr passedThrough(const Branches& branches) {
  if (branches.size() != 1) return nullptr;
  const Body& body = branches[0].body;
  if (body.atoms.size() != 1 || !body.filters.empty() || !body.assignments.empty()) return nullptr;
  const Atom& atom = body.atoms[0];
  const bool isWhole = atom.kind == Atom::Kind::Memory && atom.terms == branches[0].output &&
                       VariableSet(atom.terms).numbers().size() == atom.terms.size();
  return isWhole ? atom.plan : nullptr;
}

void fuseInto(Plan& set) {
  const PlanPtr threshold = passedThrough(set.sources[0]);
  if (!threshold || threshold->as<operation::Threshold>() == nullptr) return;
  set.operation = threshold->operation;
  set.sources = threshold->sources;
  std::get<operation::Threshold>(set.operation).isSet = true;
  if (const PlanPtr rows = passedThrough(set.sources[0]); rows && rows->as<operation::Set>() != nullptr)
    set.sources[0] = rows->sources[0];
}

}  // namespace

void fuseSets(Branches& plan, const PassContext& context) {
  // In a maintained rule a set also gives up a row that has lost only some of its derivations.
  if (context.matchesEvents || context.isMaintained) return;
  std::vector<PlanPtr> memories;
  forEachUnion(plan, [&](const Branches& branches) {
    for (const Branch& branch : branches) {
      for (const Atom& atom : branch.body.atoms) {
        if (atom.plan) memories.push_back(atom.plan);
      }
    }
  });
  for (const PlanPtr& memory : memories) {
    if (memory->as<operation::Set>() != nullptr) fuseInto(*memory);
  }
}

}  // namespace weir::engine
