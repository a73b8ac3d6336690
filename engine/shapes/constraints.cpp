// How shapes refer to each other.
#include "engine/shapes/constraints.hpp"

#include <fmt/format.h>

#include "engine/shapes/value_tests.hpp"
#include "engine/shapes/vocabulary.hpp"

namespace weir::engine::shapes {

Scope Constraints::scopeOf(Id shape, const std::string& focus) {
  const std::string name = graph_.nameOf(shape);
  const std::optional<PropertyPath> path = PropertyPath::ofShape(shape, graph_);
  return {shape, name, fact("?this", focus), path, ValueNodes(path, focus, name, graph_, view_, rules_)};
}

std::vector<Check> Constraints::checksOf(const Scope& scope) {
  std::vector<Check> checks;
  for (const Statement* parameter : graph_.about(scope.shape)) {
    const std::string_view name = graph_.shName(parameter->predicate);
    if (name.empty() || sparql_.isParameter(parameter->predicate)) continue;
    const Role role = roleOf(name);
    if (name == "entailment") {
      graph_.warn(*parameter, "sh:entailment loads nothing; SHACL rules always run, and -E loads a regime");
    } else if (role == Role::Unknown) {
      graph_.warn(*parameter, fmt::format("weir knows no sh:{}, so that checks nothing; check its spelling, or say the "
                                          "same with sh:sparql or sh:rule",
                                          name));
    }
    if (role == Role::Single) graph_.one(scope.shape, name);
    if (needsPath(name) && !scope.path) graph_.fail(*parameter, fmt::format("sh:{} needs sh:path beside it", name));
    std::optional<Check> check = role >= Role::Single ? checkOf(*parameter, scope) : std::nullopt;
    if (check && !check->patterns.empty()) checks.push_back(std::move(*check));
  }
  sparql_.add(scope, view_, checks);
  return checks;
}

std::vector<Id> Constraints::propertyShapesOf(Id shape) {
  std::vector<Id> properties;
  for (const Statement* property : graph_.all(shape, "property")) {
    const Id inner = graph_.shapeIn(*property);
    const bool isMissing = graph_[inner].type == Type::Iri && graph_.about(inner).empty();
    if (isMissing || graph_.isTrue(inner, "deactivated")) continue;
    if (graph_.one(inner, "path") == nullptr) {
      // GS1's shapes for EPCIS do this, and there is no doubt what they mean.
      if (!graph_.isInstance(inner, graph_.sh("NodeShape")))
        graph_.fail(*property, "the value of sh:property needs sh:path");
      graph_.warn(*property, fmt::format("{} has no sh:path, so it is applied to each value node; write sh:node",
                                         graph_.nameOf(inner)));
    }
    properties.push_back(inner);
  }
  return properties;
}

bool Constraints::isOwnProperty(Id shape) {
  std::set<Id> passed;
  for (std::vector<Id> next = propertyShapesOf(shape); !next.empty() && !passed.contains(shape);) {
    const Id reached = next.back();
    next.pop_back();
    if (passed.insert(reached).second) std::ranges::copy(propertyShapesOf(reached), std::back_inserter(next));
  }
  return passed.contains(shape);
}

std::string Constraints::subclassesOf(Id type) {
  if (within_.empty()) {
    within_ = rules_.fresh("subClassOf");
    rules_.add("subclasses", fmt::format("?class {} ?top", within_),
               fmt::format("?class {} ?above . ?above {} ?top", view_(kSubClassOf), within_));
  }
  classes_.insert(type);
  return fmt::format("?class {} {} . ", within_, graph_.code(type));
}

std::string Constraints::isInstance(const std::string& variable, Id type) {
  return fmt::format("EXISTS {{ {0} {1} ?class . {2}FILTER (!isLiteral({0})) }}", variable, view_(parser::iri::kType),
                     subclassesOf(type));
}

std::optional<std::string> Constraints::inlinedLogic(Parameter parameter, const std::string& variable, int depth) {
  const std::string_view name = graph_.shName(parameter.predicate);
  const bool isList = name == "and" || name == "or";
  if (!isList && name != "not" && name != "node") return {};
  std::vector<std::string> conditions{name == "or" ? "false" : "true"};
  for (const Statement* member : isList ? graph_.members(parameter) : Statements{&parameter}) {
    const std::optional<std::string> condition = inlined(graph_.shapeIn(*member), variable, depth + 1);
    if (!condition) return {};
    conditions.push_back(*condition);
  }
  return fmt::format("{}({})", name == "not" ? "!" : "", fmt::join(conditions, name == "or" ? " || " : " && "));
}

/// A condition for a node shape that looks at nothing but the term. At the top, a lone sh:class will do too.
std::optional<std::string> Constraints::inlined(Id shape, const std::string& variable, int depth) {
  constexpr int kDeepest = 2;
  if (graph_.isTrue(shape, "deactivated")) return "true";
  if (depth > kDeepest || graph_.one(shape, "path") != nullptr) return {};
  Statements parameters;
  for (const Statement* statement : graph_.about(shape)) {
    const std::string_view name = graph_.shName(statement->predicate);
    if (sparql_.isParameter(statement->predicate)) return {};
    if (!name.empty() && roleOf(name) != Role::Annotation) parameters.push_back(statement);
  }
  if (depth == 0 && parameters.size() == 1 && parameters[0]->predicate == graph_.sh("class"))
    return isInstance(variable, graph_.iriIn(*parameters[0]));
  std::vector<std::string> conditions;
  for (const Statement* parameter : parameters) {
    std::optional<std::string> condition = inlinedLogic(*parameter, variable, depth);
    if (const std::optional<ValueTest> test = valueTestOf(*parameter, variable, graph_)) condition = test->condition;
    if (parameter->predicate == graph_.sh("hasValue"))
      condition = fmt::format("sameTerm({}, {})", variable, graph_.code(parameter->object));
    if (!condition) return {};
    conditions.push_back(*condition);
  }
  return conditions.empty() ? "true" : fmt::format("({})", fmt::join(conditions, " && "));
}

Constraints::Conformance Constraints::conformance(Id shape, const std::string& pattern, const std::string& variable) {
  if (const std::optional<std::string> condition = inlined(shape, variable, 0))
    return {fmt::format("FILTER ({}) ", *condition), fmt::format("FILTER (!{}) ", *condition)};
  const auto [entry, isNew] = referred_.try_emplace(shape);
  if (isNew) {
    entry->second = {rules_.freshDemand(), rules_.fresh("fails")};
    unwritten_.push_back(shape);
  }
  rules_.add(graph_.nameOf(shape) + "/asked", fmt::format("{} {} true", variable, entry->second.asked), pattern);
  const std::string fails = fact(variable, entry->second.fails);
  return {"FILTER NOT EXISTS { " + fails + "} ", fails};
}

std::string Constraints::settledConformance(Id shape, const std::string& pattern, const std::string& variable) {
  std::string holds = conformance(shape, pattern, variable).holds;
  if (inlined(shape, variable, 0)) return holds;
  Referred& referred = referred_.at(shape);
  if (referred.conforms.empty()) {
    referred.conforms = rules_.fresh("conforms");
    rules_.add(graph_.nameOf(shape) + "/conforms", fmt::format("{} {} true", variable, referred.conforms),
               fact(variable, referred.asked) + holds);
  }
  return fact(variable, referred.conforms);
}

void Constraints::refuseRecursion(Parameter negating, Id shape) {
  std::set<Id> passed;
  for (std::vector<Id> next{shape}; !next.empty();) {
    const Id reached = next.back();
    next.pop_back();
    if (!passed.insert(reached).second || graph_.isTrue(reached, "deactivated")) continue;
    if (reached == negating.subject) {
      graph_.fail(negating, fmt::format("it refers back to itself through {}; a recursive shape may only go through "
                                        "sh:node, sh:property, sh:and and sh:or",
                                        graph_.shown(negating.predicate)));
    }
    for (const Statement* statement : graph_.about(reached)) {
      const std::string_view name = graph_.shName(statement->predicate);
      if (name == "node" || name == "property" || name == "not" || name == "qualifiedValueShape")
        next.push_back(statement->object);
      if (name != "and" && name != "or" && name != "xone") continue;
      for (const Statement* member : graph_.members(*statement)) next.push_back(member->object);
    }
  }
}

void Constraints::writeFailures(const Scope& scope, const Referred& referred) {
  const std::string head = fmt::format("?this {} true", referred.fails);
  for (const Check& check : checksOf(scope))
    rules_.add(scope.name + "/" + check.name, head, check.pattern(), check.prologue);
  for (const Id property : propertyShapesOf(scope.shape)) {
    if (!scope.path && graph_.one(property, "path") != nullptr) {
      writeFailures(scopeOf(property, referred.asked), referred);
      continue;
    }
    rules_.add(scope.name + "/property", head,
               scope.withValues() + conformance(property, scope.withValues(), "?value").fails);
  }
}

void Constraints::finish() {
  while (!unwritten_.empty()) {
    const Id shape = unwritten_.back();
    unwritten_.pop_back();
    const Referred& own = referred_.at(shape);
    writeFailures(scopeOf(shape, own.asked), own);
  }
  std::string classes;
  for (const Id type : std::exchange(classes_, {})) classes += graph_.code(type) + " ";
  if (!classes.empty())
    rules_.add("classes", fmt::format("?class {} ?class", within_), fmt::format("VALUES ?class {{ {}}}", classes));
}

}  // namespace weir::engine::shapes
