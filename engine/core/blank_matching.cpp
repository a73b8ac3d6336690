#include "engine/core/blank_matching.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

#include "engine/store/row.hpp"

#include "engine/rdf/triple_terms.hpp"

namespace weir::engine {
namespace {

using BlankColour = std::uint64_t;

/// The finaliser of SplitMix64, on a combination of the two.
BlankColour blend(BlankColour first, BlankColour second) {
  BlankColour mixed = first * 0x9e3779b97f4a7c15U + second + 1;
  mixed = (mixed ^ mixed >> 30U) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ mixed >> 27U) * 0x94d049bb133111ebU;
  return mixed ^ mixed >> 31U;
}

struct BlankComponent {
  std::vector<Quad> quads;
  std::vector<Id> nodes;  ///< by colour, and then by label
  BlankColour colour = 0;
};

/// The labels of one document differ from those of its last reading only in their scope, so they keep this order.
bool hasEarlierLabel(Id first, Id second, const Dictionary& terms) {
  const std::string_view one = terms[first].text();
  const std::string_view other = terms[second].text();
  return std::pair(one.size(), one) < std::pair(other.size(), other);
}

/// Colours each node by its triples and its neighbours' colours, until that tells no more nodes apart.
void refineColours(BlankComponent& component, const Dictionary& terms) {
  constexpr int kMostRounds = 16;
  boost::unordered_flat_map<Id, BlankColour> colours;
  for (const Id node : component.nodes) colours[node] = 0;
  const auto colourOf = [&](Id term) { return terms[term].type == Type::Blank ? colours[term] : blend(1, term); };
  const auto isBefore = [&](Id first, Id second) {
    return colours[first] != colours[second] ? colours[first] < colours[second] : hasEarlierLabel(first, second, terms);
  };
  std::size_t classes = 0;
  for (int round = 0; round < kMostRounds && classes < component.nodes.size(); ++round) {
    boost::unordered_flat_map<Id, BlankColour> next;
    for (const Quad& quad : component.quads) {
      const BlankColour triple = blend(blend(colourOf(quad[kSubject]), quad[kPredicate]), colourOf(quad[kObject]));
      for (const Position position : {kSubject, kObject}) {
        if (terms[quad[position]].type == Type::Blank) next[quad[position]] += blend(triple, position);
      }
    }
    colours = std::move(next);
    std::vector<BlankColour> all;
    for (const auto& entry : colours) all.push_back(entry.second);
    std::sort(all.begin(), all.end());
    const auto distinct = static_cast<std::size_t>(std::unique(all.begin(), all.end()) - all.begin());
    if (std::exchange(classes, distinct) == distinct) break;
  }
  std::sort(component.nodes.begin(), component.nodes.end(), isBefore);
  for (const Id node : component.nodes) component.colour = blend(component.colour, colours[node]);
}

/// In the order of their first nodes' labels.
std::vector<BlankComponent> blankComponentsOf(std::span<const Quad> quads, const Dictionary& terms) {
  const auto isBlank = [&](Id term) { return terms[term].type == Type::Blank; };
  boost::unordered_flat_map<Id, std::size_t> numbers;
  for (const Quad& quad : quads) {
    for (const Id term : {quad[kSubject], quad[kObject]}) {
      if (isBlank(term)) numbers.try_emplace(term, numbers.size());
    }
  }
  boost::disjoint_sets_with_storage<> sets(numbers.size());
  for (const Quad& quad : quads) {
    if (isBlank(quad[kSubject]) && isBlank(quad[kObject]))
      sets.union_set(numbers[quad[kSubject]], numbers[quad[kObject]]);
  }
  std::vector<BlankComponent> components(numbers.size());
  for (const auto& [node, number] : numbers) components[sets.find_set(number)].nodes.push_back(node);
  for (const Quad& quad : quads) {
    const Id node = quad[isBlank(quad[kSubject]) ? kSubject : kObject];
    if (isBlank(node)) components[sets.find_set(numbers[node])].quads.push_back(quad);
  }
  std::erase_if(components, [](const BlankComponent& component) { return component.nodes.empty(); });
  for (BlankComponent& component : components) refineColours(component, terms);
  std::sort(components.begin(), components.end(), [&](const BlankComponent& first, const BlankComponent& second) {
    return hasEarlierLabel(first.nodes[0], second.nodes[0], terms);
  });
  return components;
}

using BlankRenaming = boost::unordered_flat_map<Id, Id>;

void renameBlanks(std::span<Quad> quads, const BlankRenaming& renaming) {
  for (Quad& quad : quads) {
    for (const Position position : {kSubject, kObject}) {
      if (const auto found = renaming.find(quad[position]); found != renaming.end()) quad[position] = found->second;
    }
  }
}

/// Pairs the nodes in their order. Empty unless that makes the one component into the other.
BlankRenaming isomorphismOf(BlankComponent from, BlankComponent& to) {
  if (from.nodes.size() != to.nodes.size()) return {};
  BlankRenaming renaming;
  for (std::size_t i = 0; i < from.nodes.size(); ++i) renaming[from.nodes[i]] = to.nodes[i];
  renameBlanks(from.quads, renaming);
  std::sort(from.quads.begin(), from.quads.end());
  std::sort(to.quads.begin(), to.quads.end());
  return from.quads == to.quads ? renaming : BlankRenaming();
}

}  // namespace

void reuseBlankNodes(std::span<const Quad> stored, std::span<Quad> fresh, Dictionary& terms) {
  std::vector<BlankComponent> known = blankComponentsOf(stored, terms);
  if (known.empty()) return;
  std::multimap<BlankColour, BlankComponent*> unused;
  for (BlankComponent& component : known) unused.emplace(component.colour, &component);
  BlankRenaming all;
  for (BlankComponent& component : blankComponentsOf(fresh, terms)) {
    const auto candidate = unused.lower_bound(component.colour);
    if (candidate == unused.end() || candidate->first != component.colour) continue;
    const BlankRenaming renaming = isomorphismOf(std::move(component), *candidate->second);
    if (!renaming.empty()) unused.erase(candidate);
    all.insert(renaming.begin(), renaming.end());
  }
  renameBlanks(fresh, all);
  const std::function<Id(Id)> renamed = [&](Id blank) { return all.contains(blank) ? all.at(blank) : blank; };
  for (Quad& quad : fresh) {
    if (terms[quad[kObject]].isTriple()) quad[kObject] = withBlankNodes(quad[kObject], terms, renamed);
  }
}

}  // namespace weir::engine
