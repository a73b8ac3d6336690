#include "tests/random/plain_evaluator.hpp"

#include "engine/expr/functions.hpp"
#include "engine/plan/planner.hpp"
#include "parser/sparql/scope.hpp"

namespace weir::test {
namespace {

using namespace engine;
using Kind = ast::Pattern::Kind;
using PathKind = ast::Path::Kind;

bool areCompatible(const Solution& a, const Solution& b) {
  return std::all_of(b.begin(), b.end(), [&](const auto& binding) {
    return !a.contains(binding.first) || a.at(binding.first) == binding.second;
  });
}

Solutions join(const Solutions& left, const Solutions& right) {
  Solutions joined;
  for (const Solution& a : left) {
    for (const Solution& b : right) {
      if (areCompatible(a, b)) joined.emplace_back(a).insert(b.begin(), b.end());
    }
  }
  return joined;
}

void append(Solutions& to, const Solutions& more) { to.insert(to.end(), more.begin(), more.end()); }

}  // namespace

bool PlainEvaluator::bind(Solution& solution, const ast::Term& term, Id value) {
  if (term.isTriple()) {
    if (!terms_[value].isTriple()) return false;
    const engine::Triple parts = terms_[value].parts();
    return bind(solution, term.parts()[0], parts[0]) && bind(solution, term.parts()[1], parts[1]) &&
           bind(solution, term.parts()[2], parts[2]);
  }
  if (!term.isVariable() && !term.isBlank()) return internTerm(term, terms_) == value;
  return value == id::kUnbound || solution.emplace(term.text, value).first->second == value;
}

std::set<std::array<Id, 3>> PlainEvaluator::triples(const Scope& scope) const {
  std::set<std::array<Id, 3>> found;
  for (const engine::Quad& quad : quads_) {
    if (scope.graphs.contains(quad[kGraph])) found.insert({quad[0], quad[1], quad[2]});
  }
  return found;
}

PlainEvaluator::Pairs PlainEvaluator::repetition(const ast::Path& steps, Id from, Id to, const Scope& scope) {
  const Pairs edges = path(steps.parts[0], 0, 0, scope);
  std::set<std::pair<Id, Id>> pairs(edges.begin(), edges.end());
  for (std::size_t size = 0; steps.kind != PathKind::ZeroOrOne && size != pairs.size();) {
    size = pairs.size();
    for (const auto& [start, middle] : std::set(pairs)) {
      for (const auto& edge : edges) {
        if (edge.first == middle) pairs.emplace(start, edge.second);
      }
    }
  }
  if (steps.kind != PathKind::OneOrMore) {
    for (const auto& triple : triples(scope)) pairs.insert({{triple[0], triple[0]}, {triple[2], triple[2]}});
    if (from != 0 || to != 0) pairs.emplace(from != 0 ? from : to, from != 0 ? from : to);
  } else if (from != 0 || to != 0) {
    for (const auto& pair : path(steps.parts[0], from != 0 ? from : to, from != 0 ? from : to, scope))
      pairs.insert(pair);
  }
  return {pairs.begin(), pairs.end()};
}

/// `from` and `to` are the constants at the ends, or 0. The caller picks the pairs that have them.
PlainEvaluator::Pairs PlainEvaluator::path(const ast::Path& steps, Id from, Id to, const Scope& scope) {
  Pairs pairs;
  const auto add = [&](const Pairs& more) { pairs.insert(pairs.end(), more.begin(), more.end()); };
  if (steps.kind == PathKind::Link || steps.kind == PathKind::Negated) {
    for (const auto& triple : triples(scope)) {
      const std::string_view property = terms_[triple[1]].text();
      std::array<int, 2> state{};  // for each direction: 0 if none is listed, 1 if others are, 2 if this one is
      for (const ast::Path& part : steps.parts) {
        const bool isInverse = part.kind == PathKind::Inverse;
        state[isInverse ? 1 : 0] =
            std::max(state[isInverse ? 1 : 0], (isInverse ? part.parts[0] : part).iri == property ? 2 : 1);
      }
      if (steps.iri == property || state[0] == 1) pairs.emplace_back(triple[0], triple[2]);
      if (state[1] == 1) pairs.emplace_back(triple[2], triple[0]);
    }
  } else if (steps.kind == PathKind::Inverse) {
    for (const auto& [a, b] : path(steps.parts[0], to, from, scope)) pairs.emplace_back(b, a);
  } else if (steps.kind == PathKind::Alternative) {
    for (const ast::Path& part : steps.parts) add(path(part, from, to, scope));
  } else if (steps.kind == PathKind::Sequence) {
    pairs = path(steps.parts[0], from, 0, scope);
    for (std::size_t i = 1; i < steps.parts.size(); ++i) {
      const Pairs next = path(steps.parts[i], 0, i + 1 == steps.parts.size() ? to : 0, scope);
      for (const auto& first : std::exchange(pairs, {})) {
        for (const auto& second : next) {
          if (first.second == second.first) pairs.emplace_back(first.first, second.second);
        }
      }
    }
  } else {
    add(repetition(steps, from, to, scope));
  }
  return pairs;
}

Solutions PlainEvaluator::triple(const ast::Triple& pattern, const Scope& scope) {
  Solutions found;
  const auto offer = [&](Id subject, Id predicate, Id object) {
    Solution solution;
    if (bind(solution, pattern.subject, subject) && bind(solution, pattern.predicate, predicate) &&
        bind(solution, pattern.object, object)) {
      found.push_back(solution);
    }
  };
  if (pattern.path) {
    for (const auto& [from, to] :
         path(*pattern.path, internTerm(pattern.subject, terms_), internTerm(pattern.object, terms_), scope))
      offer(from, 0, to);
  } else {
    for (const auto& [subject, predicate, object] : triples(scope)) offer(subject, predicate, object);
  }
  return found;
}

Solutions PlainEvaluator::values(const ast::Table& table) {
  Solutions rows(table.rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < table.variables.size(); ++i)
      bind(rows[row], table.variables[i], internTerm(table.rows[row][i], terms_));
  }
  return rows;
}

Solutions PlainEvaluator::graph(const ast::Pattern& pattern, const Scope& scope) {
  Solutions found;
  for (const Id name : named_) {
    Solution naming;
    if (bind(naming, pattern.term, name)) append(found, join(group(pattern.parts[0], {{name}, scope.outer}), {naming}));
  }
  return found;
}

Solutions PlainEvaluator::optional(const Solutions& left, const ast::Pattern& pattern, const Scope& scope) {
  const Solutions right = group(pattern, scope, false);
  Solutions out;
  for (const Solution& solution : left) {
    Solutions matches = join({solution}, right);
    std::erase_if(matches, [&](const Solution& match) { return !passesFilters(pattern, match, scope); });
    append(out, matches.empty() ? Solutions{solution} : matches);
  }
  return out;
}

Solutions PlainEvaluator::element(const Solutions& left, const ast::Pattern& pattern, const Scope& scope) {
  Solutions out;
  switch (pattern.kind) {
    case Kind::Triples:
      out = left;
      for (const ast::Triple& one : pattern.triples) out = join(out, triple(one, scope));
      return out;
    case Kind::Union:
      for (const ast::Pattern& part : pattern.parts) append(out, group(part, scope));
      return join(left, out);
    case Kind::Minus: {
      const Solutions right = group(pattern.parts[0], scope);
      std::copy_if(left.begin(), left.end(), std::back_inserter(out), [&](const Solution& a) {
        return std::none_of(right.begin(), right.end(), [&](const Solution& b) {
          const auto isShared = [&](const auto& binding) {
            return b.contains(binding.first) && !scope.outer.contains(binding.first);
          };
          return areCompatible(a, b) && std::any_of(a.begin(), a.end(), isShared);
        });
      });
      return out;
    }
    case Kind::Bind:
      for (Solution solution : left) {
        if (bind(solution, pattern.term, value(*pattern.expression, solution, scope))) out.push_back(solution);
      }
      return out;
    case Kind::Optional: return optional(left, pattern.parts[0], scope);
    case Kind::Graph: return join(left, graph(pattern, scope));
    case Kind::Values: return join(left, values(*pattern.table));
    case Kind::Subquery: return join(left, select(*pattern.query, {scope.graphs, {}}));
    case Kind::Filter: return left;
    default: return join(left, group(pattern, scope));
  }
}

bool PlainEvaluator::passesFilters(const ast::Pattern& group, const Solution& solution, const Scope& scope) {
  return std::all_of(group.parts.begin(), group.parts.end(), [&](const ast::Pattern& part) {
    return part.kind != Kind::Filter ||
           scalars_.test(substitute(*part.expression, solution, scope), nullptr) == Truth::True;
  });
}

Solutions PlainEvaluator::group(const ast::Pattern& pattern, const Scope& scope, bool filters) {
  Solutions found{scope.outer};
  for (const ast::Pattern& part : pattern.parts) found = element(found, part, scope);
  std::erase_if(found, [&](const Solution& solution) { return filters && !passesFilters(pattern, solution, scope); });
  return found;
}

Expr PlainEvaluator::substitute(const ast::Expression& expression, const Solution& solution, const Scope& scope) {
  if (ast::isAggregate(expression.op)) return Expr::constant(aggregate(expression, scope));
  if (expression.op == Op::Exists)
    return Expr::constant(group(*expression.pattern, {scope.graphs, solution}).empty() ? id::kFalse : id::kTrue);
  if (expression.op == Op::Constant) return Expr::constant(internTerm(expression.term, terms_));
  if (expression.op == Op::Variable)
    return Expr::constant(solution.contains(expression.term.text) ? solution.at(expression.term.text) : 0);
  Expr expr{expression.op};
  if (expression.op == Op::Call) {
    expr.arguments.push_back(Expr::constant(terms_.iri(expression.term.text)));
    expr.function = Functions().find(expression.term.text);
  }
  for (const ast::Expression& argument : expression.arguments)
    expr.arguments.push_back(substitute(argument, solution, scope));
  return expr;
}

Id PlainEvaluator::value(const ast::Expression& expression, const Solution& solution, const Scope& scope) {
  return scalars_.term(substitute(expression, solution, scope), nullptr);
}

Id PlainEvaluator::aggregate(const ast::Expression& call, const Scope& scope) {
  const auto number = [&](std::size_t count) {
    return terms_.intern(Value::integer(static_cast<std::int64_t>(count)));
  };
  if (call.arguments.empty())
    return number(call.distinct ? std::set(scope.group->begin(), scope.group->end()).size() : scope.group->size());
  std::vector<Id> all;
  for (const Solution& solution : *scope.group) all.push_back(value(call.arguments[0], solution, scope));
  const bool hasError = std::erase(all, id::kUnbound) > 0;
  std::sort(all.begin(), all.end(), [&](Id a, Id b) { return termOrder(terms_[a], terms_[b], terms_) == Order::Less; });
  if (call.distinct) all.erase(std::unique(all.begin(), all.end()), all.end());
  if (call.op == Op::Count) return number(all.size());
  if (call.op == Op::Min || call.op == Op::Max || call.op == Op::Sample)
    return all.empty() ? 0 : all[call.op == Op::Max ? all.size() - 1 : 0];
  if (hasError) return id::kUnbound;
  const auto apply = [&](Op op, Id a, Id b) {
    return scalars_.term(Expr::of(op, Expr::constant(a), Expr::constant(b)), nullptr);
  };
  std::string text;
  Id sum = number(0);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (call.op == Op::GroupConcat && terms_[all[i]].isTriple()) return id::kUnbound;
    text.append(i > 0 ? call.term.text : "").append(terms_[all[i]].text());
    sum = apply(Op::Add, sum, all[i]);
  }
  if (call.op == Op::GroupConcat) return terms_.string(text);
  return call.op == Op::Sum || all.empty() ? sum : apply(Op::Divide, sum, number(all.size()));
}

Solutions PlainEvaluator::grouped(const ast::Select& query, const Solutions& input, const Scope& scope) {
  std::map<Solution, Solutions> groups;
  if (query.groupBy.empty()) groups[{}];
  for (const Solution& solution : input) {
    Solution key;
    for (const ast::Binding& binding : query.groupBy) {
      bind(key, binding.variable,
           value(binding.expression.value_or(ast::Expression{Op::Variable, binding.variable}), solution, scope));
    }
    groups[key].push_back(solution);
  }
  Solutions out;
  for (const auto& entry : groups) {
    const Scope within{scope.graphs, {}, &entry.second};
    Solution row = entry.first;
    const auto holds = [&](const ast::Expression& condition) {
      return scalars_.test(substitute(condition, row, within), nullptr) == Truth::True;
    };
    if (!std::all_of(query.having.begin(), query.having.end(), holds)) continue;
    for (const ast::Binding& binding : query.projection) {
      if (binding.expression) bind(row, binding.variable, value(*binding.expression, row, within));
    }
    out.push_back(row);
  }
  return out;
}

Solutions PlainEvaluator::select(const ast::Select& query, const Scope& scope) {
  Solutions rows = group(query.where, scope);
  if (query.grouped) rows = grouped(query, rows, scope);
  std::stable_sort(rows.begin(), rows.end(), [&](const Solution& a, const Solution& b) {
    for (const ast::OrderCondition& key : query.orderBy) {
      const Id x = value(key.expression, a, scope);
      const Id y = value(key.expression, b, scope);
      if (const Order order = sortOrder(terms_[x], terms_[y], terms_); order != Order::Equal)
        return (order == Order::Less) != key.descending;
    }
    return false;
  });
  ast::Variables projected;
  ast::addProjected(query, projected);
  Solutions out;
  for (Solution& row : rows) {
    std::erase_if(row, [&](const auto& binding) { return !projected.contains(binding.first); });
    if (!query.distinct || std::find(out.begin(), out.end(), row) == out.end()) out.push_back(row);
  }
  out.erase(out.begin(), out.begin() + static_cast<std::ptrdiff_t>(std::min<std::size_t>(query.offset, out.size())));
  out.resize(std::min<std::size_t>(query.limit.value_or(SIZE_MAX), out.size()));
  return out;
}

Solutions PlainEvaluator::run(const ast::Rule& rule, Id graph) {
  Scope scope{{graph}, {}};
  named_.clear();
  for (const engine::Quad& quad : quads_) {
    const auto isListed = [&](const ast::Term& name) { return terms_[quad[kGraph]].text() == name.text; };
    const bool isAllowed =
        !rule.dataset.isRestricted() || std::any_of(rule.dataset.named.begin(), rule.dataset.named.end(), isListed);
    if (quad[kGraph] != id::kDefaultGraph && isAllowed) named_.insert(quad[kGraph]);
  }
  if (rule.dataset.isRestricted()) scope.graphs.clear();
  for (const ast::Term& name : rule.dataset.defaults) scope.graphs.insert(internTerm(name, terms_));
  return select(rule.query, scope);
}

}  // namespace weir::test
