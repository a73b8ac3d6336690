#include "engine/plan/passes.hpp"

#include <cassert>

#include "engine/base/checked.hpp"
#include "engine/plan/passes/drop_repeated_atoms.hpp"
#include "engine/plan/passes/drop_unbound_cases.hpp"
#include "engine/plan/passes/drop_unused_assignments.hpp"
#include "engine/plan/passes/fold_equalities.hpp"
#include "engine/plan/passes/fuse_sets.hpp"
#include "engine/plan/passes/imply_bounds.hpp"
#include "engine/plan/passes/index_computed_keys.hpp"
#include "engine/plan/passes/index_spans.hpp"
#include "engine/plan/passes/inform_patterns.hpp"
#include "engine/plan/passes/keep_extremes.hpp"
#include "engine/plan/passes/keep_timeless_rows.hpp"
#include "engine/plan/passes/lift_time.hpp"
#include "engine/plan/passes/split_alternatives.hpp"
#include "engine/plan/passes/wait_for_thresholds.hpp"

namespace weir::engine {
namespace {

struct Pass {
  std::string_view name;
  void (*rewrite)(Branches& branches, const PassContext& context);
  bool isInFormat1 = false;
  bool takesWholePlan = false;  ///< else it gets each union of the plan in turn
};

constexpr std::array kPasses{
    Pass{"fold-equalities", foldEqualities, true},
    Pass{"drop-unused-assignments", dropUnusedAssignments, true},
    Pass{"drop-repeated-atoms", dropRepeatedAtoms, true},
    Pass{"drop-unbound-cases", dropUnboundCases},
    Pass{"lift-time", liftTime},
    Pass{"keep-extremes", keepExtremes},
    Pass{"wait-for-thresholds", waitForThresholds},
    Pass{"keep-timeless-rows", keepTimelessRows},
    Pass{"split-alternatives", splitAlternatives},
    Pass{"index-computed-keys", indexComputedKeys},
    Pass{"index-spans", indexSpans},
    Pass{"imply-bounds", implyBounds},
    Pass{"fuse-sets", fuseSets, false, true},
    Pass{"inform-patterns", informPatterns, false, true},
};

/// Asserts the invariant of Body, and that the output and the filters use only what is bound.
void verify(const Branch& branch) {
  std::vector<bool> isBound(branch.body.variables);
  const auto use = [&]([[maybe_unused]] std::uint32_t variable) { assert(isBound[variable]); };
  for (const Atom& atom : branch.body.atoms) {
    assert(atom.terms.size() == (atom.readsStore() ? 4 : atom.plan->width));
    for (const Operand term : atom.terms) {
      if (term.isVariable() && atom.kind != Atom::Kind::Absent) isBound[term.number()] = true;
    }
  }
  for (const Atom& atom : branch.body.atoms) {
    for (const Operand term : atom.terms) term.expr().forEachVariable(use);
  }
  for (const Assignment& assignment : branch.body.assignments) {
    assignment.expr.forEachVariable(use);
    assert(!isBound[assignment.variable]);
    isBound[assignment.variable] = true;
  }
  for (const Expr& filter : branch.body.filters) filter.forEachVariable(use);
  for (const Expr& bound : branch.body.bounds) bound.forEachVariable(use);
  for (const Operand term : branch.output) term.expr().forEachVariable(use);
}

}  // namespace

std::vector<std::string_view> passNames() {
  std::vector<std::string_view> names{kTranslationPass};
  for (const Pass& pass : kPasses) names.push_back(pass.name);
  names.push_back(kImpliedRulesPass);
  names.push_back(kLinearRecursionPass);
  return names;
}

void rewrite(Branches& plan, const PassContext& context, const std::string& rule, const PassObserver& observer) {
  const auto finish = [&](std::string_view pass) {
    if (kIsChecked) forEachUnion(plan, [](const Branches& all) { std::for_each(all.begin(), all.end(), verify); });
    if (observer) observer(rule, pass, plan);
  };
  finish(kTranslationPass);
  for (const Pass& pass : kPasses) {
    if (context.isOfFormat1 && !pass.isInFormat1) continue;
    if (pass.takesWholePlan) {
      pass.rewrite(plan, context);
    } else {
      forEachUnion(plan, [&](Branches& branches) { pass.rewrite(branches, context); });
    }
    finish(pass.name);
  }
}

}  // namespace weir::engine
