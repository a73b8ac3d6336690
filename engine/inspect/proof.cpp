#include "engine/inspect/proof.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "engine/time/event.hpp"

namespace weir::engine {
namespace {

struct Solution {
  Tuple row;
  Rank rank;
};

class SolutionCollector final : public RowConsumer {
 public:
  SolutionCollector(std::span<const Id> wanted, std::size_t width, std::size_t most)
      : wanted_(wanted), width_(width), most_(most) {}

  void accept(unsigned /*port*/, const Id* row, Count /*count*/, Rank rank) override {
    if (std::equal(wanted_.begin(), wanted_.end(), row)) solutions.push_back({Tuple(row, row + width_), rank});
    isSatisfied = solutions.size() >= most_;
  }

  std::vector<Solution> solutions;

 private:
  std::span<const Id> wanted_;
  std::size_t width_;
  std::size_t most_;
};

/// The branch for the solutions in which `head` is `wanted`. Its output is that head, and then every atom's terms.
Branch narrowed(Branch branch, std::span<const Operand> head, std::span<const Id> wanted) {
  Body& body = branch.body;
  std::map<std::uint32_t, Id> known;
  for (std::size_t i = 0; i < head.size(); ++i) {
    if (head[i].isVariable()) known.emplace(head[i].number(), wanted[i]);
  }
  for (const Assignment& assignment : body.assignments) known.erase(assignment.variable);
  for (const Atom& atom : body.atoms) {
    if (atom.kind == Atom::Kind::Overlay) known.erase(atom.terms[kGraph].number());
  }
  const auto replacement = [&](std::uint32_t number) {
    return known.contains(number) ? Operand::constant(known[number]) : Operand::variable(number);
  };
  body.substitute(replacement);
  branch.output.clear();
  for (const Operand term : head) branch.output.push_back(term.isVariable() ? replacement(term.number()) : term);
  for (const Atom& atom : body.atoms) branch.output.insert(branch.output.end(), atom.terms.begin(), atom.terms.end());
  return branch;
}

class Prover {
 public:
  Prover(Database& database, const TermWriter& writer) : database_(database), store_(database.store), writer_(writer) {}

  std::string run(const Quad& quad) {
    const RowId row = store_.find(quad);
    if (row == 0 || (!store_[row].has(flag::kAsserted) && !store_[row].has(flag::after(View::Maintained)))) {
      return writer_.text(quad) + "  does not hold\n";
    }
    prove(quad);
    write(quad, "");
    return out_;
  }

 private:
  static constexpr std::size_t kMostTried = 10000;

  struct Step {
    std::string rule;
    std::vector<Quad> premises;
    std::vector<std::string> notes;
    Rank rank = 0;
    bool isOfShape = false;
  };

  std::vector<Solution> solve(const Branch& branch, std::span<const Id> wanted, std::size_t most) {
    Network network(store_, database_.evaluator, database_.network.host(), Network::Purpose::Inspection);
    SolutionCollector collector(wanted, branch.output.size(), most);
    network.connect({branch}, collector, "--why");
    return std::move(collector.solutions);
  }

  void addPremises(const Body& body, const Id* terms, Step& step) {
    for (const Atom& atom : body.atoms) {
      const std::span<const Id> row(std::exchange(terms, terms + atom.terms.size()), atom.terms.size());
      if (atom.kind == Atom::Kind::Absent) {
        step.notes.emplace_back("and nothing matches its negated pattern");
      } else if (atom.plan) {
        addPremises(*atom.plan, row, step);
      } else {
        const Quad shared{row[kSubject], row[kPredicate], row[kObject], id::kDefaultGraph};
        const RowId held = atom.kind == Atom::Kind::Overlay ? store_.find(shared) : 0;
        const bool isShared = held != 0 && store_[held].has(flag::after(View::Maintained));
        step.premises.push_back(isShared ? shared : Quad{row[kSubject], row[kPredicate], row[kObject], row[kGraph]});
      }
    }
  }
  void addPremises(const Branches& source, std::span<const Id> row, Step& step) {
    for (const Branch& branch : source) {
      const std::vector<Solution> found =
          solve(narrowed(branch, {branch.output.data(), row.size()}, row), row, kMostTried);
      const auto lowest =
          std::min_element(found.begin(), found.end(), [](auto& a, auto& b) { return a.rank < b.rank; });
      if (lowest != found.end()) return addPremises(branch.body, lowest->row.data() + row.size(), step);
    }
  }
  void addPremises(const Plan& plan, std::span<const Id> row, Step& step) {
    if (const auto* closure = plan.as<operation::Closure>()) {
      if (!closure->isReflexive || row[1] != row[2]) addPath(plan.sources[1], row, step);
    } else if (const auto* group = plan.as<operation::Group>()) {
      if (step.isOfShape) addMembers(plan.sources[0], row.first(group->keys), step);
      step.notes.emplace_back("and the value of an aggregate");
    } else if (!plan.sources.empty()) {
      if (plan.as<operation::Threshold>() != nullptr)
        step.notes.emplace_back("and a comparison with the clock or an aggregate");
      addPremises(plan.sources[0], row, step);
    }
  }
  /// The first few of the solutions that a constraint has counted.
  void addMembers(const Branches& source, std::span<const Id> keys, Step& step) {
    constexpr std::size_t kMostShown = 10;
    for (const Branch& branch : source) {
      for (const Solution& member :
           solve(narrowed(branch, {branch.output.data(), keys.size()}, keys), keys, kMostShown))
        addPremises(branch.body, member.row.data() + keys.size(), step);
    }
  }
  /// The edges of a shortest path from row[1] to row[2], among those that are not being proved.
  void addPath(const Branches& edges, std::span<const Id> row, Step& step) {
    std::multimap<Id, Id> next;
    for (const Branch& branch : edges) {
      for (const Solution& edge : solve(branch, row.first(1), SIZE_MAX)) {
        const auto isIt = [&](const Quad& goal) {
          return goal[kSubject] == edge.row[1] && goal[kObject] == edge.row[2];
        };
        if (edge.rank != kUnknownRank || std::none_of(open_.begin(), open_.end(), isIt))
          next.emplace(edge.row[1], edge.row[2]);
      }
    }
    std::map<Id, Id> previous;
    for (std::deque<Id> queue{row[1]}; !queue.empty(); queue.pop_front()) {
      for (auto [at, end] = next.equal_range(queue.front()); at != end; ++at) {
        if (previous.emplace(at->second, at->first).second) queue.push_back(at->second);
      }
    }
    std::deque<Triple> path;
    for (Id node = row[2]; previous.contains(node) && (path.empty() || node != row[1]); node = previous[node]) {
      path.push_front({row[0], previous[node], node});
    }
    for (const Triple& edge : path) addPremises(edges, edge, step);
  }

  std::vector<Step> derivationsOf(const Quad& goal) {
    std::vector<Step> steps;
    const Rank rank = store_[store_.find(goal)].rank;
    for (const auto& rule : database_.maintainer().rules()) {
      for (std::size_t at = 0; !rule->findings && at < rule->width * rule->source.size(); at += 4) {
        const Branch& branch = rule->source[at / rule->width];
        const std::span<const Operand> head(branch.output.data() + at % rule->width, 4);
        if (!std::equal(head.begin(), head.end(), goal.begin(),
                        [](Operand a, Id b) { return a.isVariable() || a.term() == b; }))
          continue;
        const Branch query = narrowed(branch, head, goal);
        for (const Solution& found : solve(query, goal, SIZE_MAX)) {
          if ((found.rank >= rank && rank != kUnknownRank) || steps.size() == kMostTried) continue;
          addPremises(branch.body, found.row.data() + 4,
                      steps.emplace_back(Step{rule->name(), {}, {}, found.rank, rule->dependencies.isPerGraph}));
        }
      }
    }
    std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) { return a.rank < b.rank; });
    return steps;
  }

  /// Premises of a lower rank always have a proof. Where ranks are unknown, it backtracks out of circles.
  bool prove(const Quad& goal) {
    if (proved_.contains(goal) || store_[store_.find(goal)].has(flag::kAsserted)) return true;
    if (!open_.insert(goal).second) return false;
    for (const Step& step : derivationsOf(goal)) {
      if (!std::all_of(step.premises.begin(), step.premises.end(), [&](const Quad& premise) { return prove(premise); }))
        continue;
      proved_[goal] = step;
      break;
    }
    open_.erase(goal);
    return proved_.contains(goal);
  }

  void write(const Quad& quad, const std::string& indent) {
    constexpr std::size_t kDeepestIndent = 200;
    out_ += indent + writer_.text(quad);
    const auto found = proved_.find(quad);
    if (found == proved_.end())
      return void(out_ += store_[store_.find(quad)].has(flag::kAsserted) ? "  asserted\n" : "  derived\n");
    const bool isNew = written_.insert(quad).second;
    out_ += fmt::format("  by {}{}\n", found->second.rule, isNew ? "" : ", as above");
    if (!isNew) return;
    const std::string deeper = indent.size() < kDeepestIndent ? indent + "  " : indent;
    for (const Quad& premise : found->second.premises) write(premise, deeper);
    for (const std::string& note : found->second.notes) out_ += deeper + note + "\n";
  }

  Database& database_;
  Store& store_;
  const TermWriter& writer_;
  std::map<Quad, Step> proved_;
  std::set<Quad> open_;
  std::set<Quad> written_;
  std::string out_;
};

}  // namespace

std::string proofOf(const Quad& quad, Database& database, const TermWriter& writer) {
  return Prover(database, writer).run(quad);
}

}  // namespace weir::engine
