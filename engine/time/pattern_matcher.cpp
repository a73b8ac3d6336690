#include "engine/time/pattern_matcher.hpp"

#include "engine/rdf/root.hpp"
#include "engine/rete/ordering.hpp"

#include <algorithm>

namespace weir::engine {

PatternMatcher::PatternMatcher(operation::Events pattern, std::size_t variables, Evaluator& evaluator,
                               std::size_t mostPartial)
    : pattern_(std::move(pattern)),
      variables_(variables),
      evaluator_(evaluator),
      mostPartial_(mostPartial),
      offered_(pattern_.leaves.size()) {}

Int128 PatternMatcher::deadlineOf(const Event& event) const {
  if (countsEvents()) return event.number + pattern_.size;
  if (pattern_.scope == ast::EventPattern::Scope::Sliding) return event.time + pattern_.size;
  return (floorDivide(event.time, pattern_.size) + 1) * pattern_.size;
}

void PatternMatcher::offer(std::uint32_t leaf, const Id* row, const Event& event) {
  Match& match = offered_[leaf].emplace_back();
  match.values.resize(variables_);
  match.events.push_back(event.number);
  match.deadline = deadlineOf(event);
  for (const std::uint32_t variable : pattern_.leaves[leaf].variables) {
    const Id term = *row++;
    match.values[variable] = term == id::kDefaultGraph ? id::kUnbound : term;
  }
}

void PatternMatcher::sortOffers() {
  for (Matches& offers : offered_) {
    std::ranges::sort(offers, [&](const Match& a, const Match& b) {
      return precedesByTerms(a.values.data(), b.values.data(), variables_, evaluator_.terms());
    });
  }
}

bool PatternMatcher::mergeValues(Tuple& values, const Tuple& more) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == id::kUnbound) values[i] = more[i];
    if (more[i] != id::kUnbound && more[i] != values[i]) return false;
  }
  return true;
}

bool PatternMatcher::passesFilters(std::uint32_t leaf, const Tuple& values) {
  const std::vector<Expr>& guards = pattern_.leaves[leaf].guards;
  return std::all_of(guards.begin(), guards.end(),
                     [&](const Expr& guard) { return evaluator_.testNoting(guard, values.data()); });
}

void PatternMatcher::choose(const Matches& matches, std::vector<bool>& isChosen) {
  using Selection = ast::Annotations::Selection;
  for (std::size_t first = 0, end = 0; first < matches.size(); first = end) {
    while (end < matches.size() && matches[end].events.back() == matches[first].events.back()) ++end;
    bool hasOne = false;
    for (std::size_t n = first; n < end; ++n) {
      const std::size_t i = pattern_.selection == Selection::Last ? first + end - 1 - n : n;
      isChosen[i] = isChosen[i] && !hasOne && !isSpent(matches[i]);
      if (!isChosen[i]) continue;
      hasOne = pattern_.selection != Selection::All;
      for (const std::uint64_t event : matches[i].events) {
        if (pattern_.exclusive) consume(event);
      }
    }
  }
}

void PatternMatcher::markPattern(Marks& marks) const {
  for (const operation::Events::Leaf& leaf : pattern_.leaves) {
    markAll(leaf.guards, marks);
    markAll(leaf.bounds, marks);
    markAll(leaf.links, marks);
  }
  for (const Atom& atom : pattern_.context.atoms) markAll(atom.terms, marks);
  markAll(pattern_.context.filters, marks);
  markAll(pattern_.context.bounds, marks);
}

}  // namespace weir::engine
