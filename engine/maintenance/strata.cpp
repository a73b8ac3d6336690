#include "engine/maintenance/strata.hpp"

#include <fmt/format.h>

#include <map>

#include "engine/plan/planner.hpp"
#include "parser/sparql/scope.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

using Kind = ast::Pattern::Kind;

class ReadCollector {
 public:
  ReadCollector(Dictionary& terms, std::vector<Dependencies::Access>& out) : terms_(terms), out_(out) {}

  void add(const ast::Select& query, Id graph, bool isNegative) {
    isNegative = isNegative || query.grouped || query.limit || query.offset > 0;
    add(query.where, graph, isNegative);
    for (const auto* bindings : {&query.projection, &query.groupBy}) {
      for (const ast::Binding& binding : *bindings) {
        if (binding.expression) add(*binding.expression, graph, true);
      }
    }
    for (const ast::Expression& condition : query.having) add(condition, graph, true);
    for (const ast::OrderCondition& condition : query.orderBy) add(condition.expression, graph, true);
  }

 private:
  void add(const ast::Expression& expression, Id graph, bool isNegative) {
    if (expression.pattern) add(*expression.pattern, graph, isNegative);
    for (const ast::Expression& part : expression.arguments) add(part, graph, isNegative || expression.op != Op::And);
  }
  void add(const ast::Path& path, Id graph, bool isNegative) {
    using PathKind = ast::Path::Kind;
    if (path.kind == PathKind::Link || path.kind == PathKind::Negated) {
      return out_.push_back({{0, path.iri.empty() ? id::kUnbound : terms_.iri(path.iri), 0, graph}, isNegative});
    }
    for (const ast::Path& part : path.parts) add(part, graph, isNegative);
  }
  void add(const ast::Pattern& pattern, Id graph, bool isNegative) {
    if (pattern.kind == Kind::Graph && pattern.term.text != parser::iri::kOwnGraph)
      graph = internTerm(pattern.term, terms_);
    isNegative =
        isNegative || pattern.kind == Kind::Optional || pattern.kind == Kind::Minus || pattern.kind == Kind::Bind;
    for (const ast::Triple& triple : pattern.triples) {
      if (triple.path) {
        add(*triple.path, graph, isNegative);
        continue;
      }
      const auto term = [&](const ast::Term& written) { return internTerm(written, terms_); };
      out_.push_back({{term(triple.subject), term(triple.predicate), term(triple.object), graph}, isNegative});
    }
    if (pattern.expression) add(*pattern.expression, graph, isNegative);
    if (pattern.query) add(*pattern.query, graph, isNegative);
    for (const ast::Pattern& part : pattern.parts) add(part, graph, isNegative);
  }

  Dictionary& terms_;
  std::vector<Dependencies::Access>& out_;
};

/// Why the rule cannot be maintained, or nothing.
std::string obstacleIn(const ast::Rule& rule) {
  if (rule.annotations.inconsistency && rule.form != ast::Rule::Form::Ask) return "an @inconsistency rule is an ASK";
  if (!rule.annotations.inconsistency && (!rule.inserts || rule.deletes || rule.constructs)) {
    return "it does something other than INSERT";
  }
  if (!rule.dataset.windows.empty()) return "it has a window";
  if (!rule.annotations.hold.isNone()) return "it has @for";
  if ((rule.query.limit || rule.query.offset > 0) && rule.query.orderBy.empty())
    return "it has a LIMIT but no ORDER BY";
  std::string obstacle;
  for (const ast::GraphTemplate& graph : rule.inserts.value_or(ast::Template{})) {
    for (const ast::Triple& triple : graph.triples) {
      triple.forEachLeaf([&](const ast::Term& term) {
        if (term.isBlank()) obstacle = "it makes fresh blank nodes";
      });
    }
  }
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) {
    if (pattern.kind == Kind::Service) obstacle = "it uses SERVICE";
    if (pattern.kind == Kind::Events) obstacle = "it has an event pattern";
  });
  ast::forEachExpression(rule.query, [&](const ast::Expression& expression) {
    if (ast::isOnceEvaluated(expression.op)) obstacle = fmt::format("it uses {}", ast::spelling(expression.op));
  });
  return obstacle;
}

enum class Dependency { None, Positive, Negative };

bool meets(const Dependencies& writer, const Dependencies::Access& write, const Dependencies& reader,
           const Dependencies::Access& read) {
  const bool isPerGraph = writer.isPerGraph || reader.isPerGraph;
  if (write.isOfEngine != read.isOfEngine && (isPerGraph || read.pattern[kGraph] == id::kViolations)) return false;
  // No rule per graph has a working predicate as the value of a variable, and no other rule knows of theirs.
  if (isPerGraph && write.isWorking != read.isWorking) return false;
  const bool isInAnyGraph = writer.isOfLibrary || (isPerGraph && !write.isOfEngine);
  if (!isInAnyGraph && (write.pattern[kGraph] == id::kDefaultGraph) != (read.pattern[kGraph] == id::kDefaultGraph))
    return false;
  return std::equal(write.pattern.begin(), write.pattern.end() - (isInAnyGraph ? 1 : 0), read.pattern.begin(),
                    [](Id a, Id b) { return a == b || a == id::kUnbound || b == id::kUnbound; });
}

Dependency dependencyBetween(const Dependencies& writer, const Dependencies& reader) {
  Dependency dependency = Dependency::None;
  if ((reader.isOfLibrary && !writer.isOfLibrary) || writer.isDemand || reader.isDemand) return dependency;
  for (const Dependencies::Access& read : reader.reads) {
    for (const Dependencies::Access& write : writer.writes) {
      if (meets(writer, write, reader, read))
        dependency = std::max(dependency, read.isNegative ? Dependency::Negative : Dependency::Positive);
    }
  }
  return dependency;
}

struct Edge {
  std::size_t to;
  bool isNegative;
};

/// From each rule to those that read what it writes.
std::vector<std::vector<Edge>> edgesAmong(const std::vector<const Dependencies*>& rules) {
  std::map<Id, std::vector<std::size_t>> readers;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    for (const Dependencies::Access& read : rules[rule]->reads) readers[read.pattern[kPredicate]].push_back(rule);
  }
  std::vector<std::vector<Edge>> edges(rules.size());
  for (std::size_t from = 0; from < rules.size(); ++from) {
    std::vector<std::size_t> candidates = readers[id::kUnbound];
    const auto add = [&](const auto& more) { candidates.insert(candidates.end(), more.begin(), more.end()); };
    for (const Dependencies::Access& write : rules[from]->writes) {
      if (write.pattern[kPredicate] != id::kUnbound) {
        add(readers[write.pattern[kPredicate]]);
        continue;
      }
      for (const auto& entry : readers) add(entry.second);
    }
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    for (const std::size_t to : candidates) {
      const Dependency dependency = dependencyBetween(*rules[from], *rules[to]);
      if (dependency != Dependency::None) edges[from].push_back({to, dependency == Dependency::Negative});
    }
  }
  return edges;
}

/// The rules on a way from `from` to `to`, both included; none if there is no way.
std::vector<std::size_t> wayBetween(const std::vector<std::vector<Edge>>& edges, std::size_t from, std::size_t to) {
  std::map<std::size_t, std::size_t> previous{{from, from}};
  std::vector<std::size_t> queue{from};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Edge edge : edges[queue[next]]) {
      if (previous.emplace(edge.to, queue[next]).second) queue.push_back(edge.to);
    }
  }
  if (!previous.contains(to)) return {};
  std::vector<std::size_t> way{to};
  while (way.back() != from) way.push_back(previous[way.back()]);
  return {way.rbegin(), way.rend()};
}

}  // namespace

Dependencies Dependencies::of(const ast::Rule& rule, const RuleFile& file, Dictionary& terms) {
  if (const std::string obstacle = obstacleIn(rule); !obstacle.empty()) {
    throw file.source->error({rule.span.offset, 1},
                             fmt::format("rule \"{}\" cannot be maintained: {}", rule.annotations.name, obstacle));
  }
  Dependencies found{rule.annotations.name, {}, {}, file.isLibrary, rule.query.grouped};
  const Id home = rule.with.isNone() ? id::kDefaultGraph : internTerm(rule.with, terms);
  ReadCollector(terms, found.reads).add(rule.query, rule.dataset.isRestricted() ? id::kUnbound : home, false);
  for (const ast::GraphTemplate& graph : rule.inserts.value_or(ast::Template{})) {
    for (const ast::Triple& triple : graph.triples) {
      found.computes = found.computes || triple.object.isTriple();
      found.isDemand = rule.annotations.isPerGraph && triple.predicate.text.starts_with(parser::iri::kDemandPrefix);
      found.writes.push_back(
          {{internTerm(triple.subject, terms), internTerm(triple.predicate, terms), internTerm(triple.object, terms),
            graph.graph.isNone() ? home : internTerm(graph.graph, terms)}});
    }
  }
  found.isPerGraph = rule.annotations.isPerGraph;
  for (auto* accesses : {&found.reads, &found.writes}) {
    for (Access& access : *accesses) {
      const Id graph = access.pattern[kGraph];
      access.isWorking = terms[access.pattern[kPredicate]].isWorking;
      access.isOfEngine = graph == id::kClock || graph == id::kViolations || terms[graph].isWorking;
    }
  }
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) {
    found.computes = found.computes || pattern.kind == Kind::Bind || pattern.kind == Kind::Subquery;
  });
  return found;
}

void Dependencies::mark(Marks& marks) const {
  for (const auto* accesses : {&reads, &writes}) {
    for (const Access& access : *accesses) marks.addAll(access.pattern);
  }
}

std::vector<unsigned> stratify(const std::vector<const Dependencies*>& rules) {
  std::vector<unsigned> strata(rules.size());
  const auto negates = [](const Dependencies* rule) {
    return std::any_of(rule->reads.begin(), rule->reads.end(), [](const auto& read) { return read.isNegative; });
  };
  if (std::none_of(rules.begin(), rules.end(), negates)) return strata;
  const std::vector<std::vector<Edge>> edges = edgesAmong(rules);
  for (std::size_t from = 0; from < rules.size(); ++from) {
    for (const Edge edge : edges[from]) {
      if (!edge.isNegative || edges[edge.to].empty()) continue;
      std::vector<std::string> names;
      for (const std::size_t rule : wayBetween(edges, edge.to, from)) names.push_back(rules[rule]->name);
      if (names.empty()) continue;
      throw Error(
          fmt::format("maintained rules are not stratified: \"{}\" negates or aggregates what depends on its own "
                      "conclusions, through \"{}\"",
                      names[0], fmt::join(names, "\", \"")));
    }
  }
  for (bool hasRisen = true; std::exchange(hasRisen, false);) {
    for (std::size_t from = 0; from < rules.size(); ++from) {
      for (const Edge edge : edges[from]) {
        const unsigned least = strata[from] + (edge.isNegative ? 1 : 0);
        hasRisen = hasRisen || strata[edge.to] < least;
        strata[edge.to] = std::max(strata[edge.to], least);
      }
    }
  }
  return strata;
}

}  // namespace weir::engine
