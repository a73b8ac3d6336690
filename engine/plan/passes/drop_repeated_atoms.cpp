#include "engine/plan/passes/drop_repeated_atoms.hpp"

#include <algorithm>

namespace weir::engine {

void dropRepeatedAtoms(Branches& branches, const PassContext& /*context*/) {
  for (Branch& branch : branches) {
    std::vector<Atom>& atoms = branch.body.atoms;
    for (auto atom = atoms.begin(); atom != atoms.end();) {
      const bool isSet = atom->readsStore() || atom->plan->as<operation::Set>() != nullptr;
      atom = isSet && std::find(atoms.begin(), atom, *atom) != atom ? atoms.erase(atom) : std::next(atom);
    }
  }
}

}  // namespace weir::engine
