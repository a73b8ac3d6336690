#include "engine/plan/passes/index_spans.hpp"

namespace weir::engine {
namespace {

/// A variable that a filter keeps below or above something else.
struct Edge {
  std::uint32_t variable;
  VariableSet other;
};

std::vector<Edge> edgesOf(const Body& body, bool areStarts) {
  std::vector<Edge> edges;
  for (const Expr& filter : body.filters) {
    if (filter.op < Op::Less || filter.op > Op::GreaterOrEqual) continue;
    const std::optional<Expr> whole = writtenOut(filter, body);
    if (!whole) continue;
    const std::size_t side = (filter.op == Op::Less || filter.op == Op::LessOrEqual) == areStarts ? 0 : 1;
    const VariableSet other(whole->arguments[1 - side]);
    if (whole->arguments[side].isVariable() && !other.isEmpty()) edges.push_back({whole->arguments[side].value, other});
  }
  return edges;
}

bool isInMemory(std::uint32_t variable, const Body& body) {
  return std::ranges::any_of(body.atoms, [&](const Atom& atom) {
    return atom.kind == Atom::Kind::Memory && VariableSet(atom.terms).has(variable);
  });
}

void keepSpan(Branch& branch, const Edge& start, const Edge& end, const TimeTerms& time) {
  const Body& body = branch.body;
  if (start.variable == end.variable || isInMemory(start.variable, body) || isInMemory(end.variable, body)) return;
  const Operands both{Operand::variable(start.variable), Operand::variable(end.variable)};
  VariableSet others = start.other;
  others.add(end.other.operands());
  VariableSet all = others;
  all.add(both);
  const VariableSet span(both);
  if (span.meets(others) || !areOfStream(others, body, time) || areOfOneThing(all, body) || !areOfOneThing(span, body))
    return;
  if (std::optional<Branch> source = takeAtomsOf(branch, span, time))
    branch.body.atoms.push_back(atomOn(operation::Bag{}, std::move(*source)));
}

}  // namespace

void indexSpans(Branches& branches, const PassContext& context) {
  constexpr std::size_t kMostEdges = 16;
  if (context.matchesEvents) return;
  for (Branch& branch : branches) {
    if (branch.body.filters.size() < 2 || branch.body.atoms.size() > kMostAtomsToRelate ||
        !canSplit(branch.body, context))
      continue;
    const std::vector<Edge> starts = edgesOf(branch.body, true);
    const std::vector<Edge> ends = edgesOf(branch.body, false);
    if (starts.size() > kMostEdges || ends.size() > kMostEdges) continue;
    // The edges around one value come first, so that a box's latitudes are not paired with its longitudes.
    for (const bool isAroundOne : {true, false}) {
      for (const Edge& start : starts) {
        for (const Edge& end : ends) {
          if (start.other.meets(end.other) == isAroundOne) keepSpan(branch, start, end, context.time);
        }
      }
    }
  }
}

}  // namespace weir::engine
