#include "engine/plan/passes/drop_unused_assignments.hpp"

namespace weir::engine {

void dropUnusedAssignments(Branches& branches, const PassContext& /*context*/) {
  for (Branch& branch : branches) {
    Body& body = branch.body;
    if (body.assignments.empty()) continue;
    std::vector<bool> isUsed(body.variables);
    const auto use = [&](std::uint32_t variable) { isUsed[variable] = true; };
    for (const Operand operand : branch.output) operand.expr().forEachVariable(use);
    for (const Expr& filter : body.filters) filter.forEachVariable(use);
    for (auto at = body.assignments.rbegin(); at != body.assignments.rend(); ++at) {
      if (isUsed[at->variable]) at->expr.forEachVariable(use);
    }
    std::erase_if(body.assignments, [&](const Assignment& assignment) { return !isUsed[assignment.variable]; });
  }
}

}  // namespace weir::engine
