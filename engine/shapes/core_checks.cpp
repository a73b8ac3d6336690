// The constraint components of SHACL Core (https://www.w3.org/TR/shacl/#core-components).
#include <fmt/format.h>

#include "engine/shapes/constraints.hpp"
#include "engine/shapes/value_tests.hpp"
#include "engine/shapes/vocabulary.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::shapes {
namespace {

std::string unless(const std::string& condition) { return fmt::format("FILTER (!{}) ", condition); }

/// Binds the keys that have more than so many solutions of the pattern.
std::string moreThan(std::int64_t count, const std::string& pattern, std::string_view keys = "?this") {
  if (count == 0) return pattern;
  return fmt::format("{{ SELECT {0} WHERE {{ {1}}} GROUP BY {0} HAVING (COUNT(*) > {2}) }} ", keys, pattern, count);
}

Check withoutValue(Check check) {
  check.value.clear();
  return check;
}

}  // namespace

Check Constraints::newCheck(Parameter parameter, std::string expected, std::vector<std::string> patterns) {
  const std::string name(graph_.shName(parameter.predicate));
  return {name, graph_.sh(parser::toUpper(name[0]) + name.substr(1) + "ConstraintComponent"), std::move(expected),
          std::move(patterns)};
}

/// A shape's name, or for a blank one its constraints as Turtle has them.
std::string Constraints::described(Id shape, int depth) {
  constexpr int kDeepest = 2;
  if (graph_[shape].type != Type::Blank) return graph_.shown(shape);
  if (depth == kDeepest || graph_.isList(shape)) return "...";
  std::vector<std::string> parts;
  for (const Statement* statement : graph_.about(shape)) {
    const std::string_view name = graph_.shName(statement->predicate);
    if (name == "path" || roleOf(name) >= Role::Single)
      parts.push_back(fmt::format("sh:{} {}", name, described(statement->object, depth + 1)));
  }
  return fmt::format("[ {} ]", fmt::join(parts, " ; "));
}

/// `filters` choose the value nodes that count.
std::optional<Check> Constraints::countCheck(Parameter parameter, const Scope& scope, const std::string& filters,
                                             const std::string& what) {
  const std::int64_t count = graph_.integerIn(parameter);
  const bool isLeast = graph_.shName(parameter.predicate).ends_with("inCount");
  const std::string counted = scope.withValues() + filters;
  std::string pattern;
  if (!isLeast) {
    pattern = moreThan(count, counted);
  } else if (count == 0) {
    return {};
  } else if (count == 1 && filters.empty()) {
    pattern = scope.focus + unless(scope.values.contain("?any"));
  } else {
    const std::string enough = rules_.fresh("enough");
    rules_.add(scope.name + "/count", fmt::format("?this {} true", enough), moreThan(count - 1, counted));
    pattern = scope.focus + "FILTER NOT EXISTS { " + fact("?this", enough) + "} ";
  }
  return withoutValue(newCheck(
      parameter, fmt::format("at {} {} value{}{}", isLeast ? "least" : "most", count, count == 1 ? "" : "s", what),
      {pattern}));
}

std::optional<Check> Constraints::qualifiedCheck(Parameter parameter, const Scope& scope) {
  const Statement* qualifier = graph_.one(scope.shape, "qualifiedValueShape");
  if (qualifier == nullptr) return {};
  const Id wanted = graph_.shapeIn(*qualifier);
  refuseRecursion(*qualifier, wanted);
  std::string filters = conformance(wanted, scope.withValues(), "?value").holds;
  std::set<Id> passed{wanted};
  const bool isDisjoint = graph_.isTrue(scope.shape, "qualifiedValueShapesDisjoint");
  for (const Statement* parent : isDisjoint ? graph_.naming(scope.shape) : Statements()) {
    if (parent->predicate != graph_.sh("property")) continue;
    for (const Statement* sibling : graph_.all(parent->subject, "property")) {
      const Statement* other = graph_.one(sibling->object, "qualifiedValueShape");
      if (other == nullptr || !passed.insert(other->object).second) continue;
      refuseRecursion(*qualifier, other->object);
      filters += conformance(graph_.shapeIn(*other), scope.withValues(), "?value").fails;
    }
  }
  return countCheck(parameter, scope, filters, " of " + described(wanted));
}

Check Constraints::pairCheck(Parameter parameter, const Scope& scope) {
  const std::string_view name = graph_.shName(parameter.predicate);
  const Id property = graph_.iriIn(parameter);
  const std::string shown = graph_.shown(property);
  const auto other = [&](std::string_view variable) {
    return fmt::format("?this {} {} . ", view_(graph_[property].text()), variable);
  };
  if (name == "disjoint") return newCheck(parameter, "no value of " + shown, {scope.withValues() + other("?value")});
  if (name == "equals") {
    return newCheck(parameter, "the same values as " + shown,
                    {scope.withValues() + "FILTER NOT EXISTS { " + other("?value") + "} ",
                     scope.focus + other("?value") + unless(scope.values.contain("?value"))});
  }
  const bool isStrict = name == "lessThan";
  const std::string test = fmt::format("COALESCE(?value {} ?other && <urn:weir:work:ordered>(?value, ?other), false)",
                                       isStrict ? "<" : "<=");
  Check check = newCheck(parameter, fmt::format("{} each {}", isStrict ? "less than" : "at most", shown),
                         {scope.withValues() + other("?other") + unless(test)});
  check.identity = {"?other"};
  return check;
}

Check Constraints::logicCheck(Parameter parameter, const Scope& scope) {
  const std::string_view name = graph_.shName(parameter.predicate);
  const std::string values = scope.withValues();
  std::vector<Conformance> members;
  std::vector<std::string> shown;
  for (const Statement* member : name == "node" || name == "not" ? Statements{&parameter} : graph_.members(parameter)) {
    const Id shape = graph_.shapeIn(*member);
    if (name == "not" || name == "xone") refuseRecursion(parameter, shape);
    members.push_back(conformance(shape, values, "?value"));
    shown.push_back(described(shape));
  }
  if (name == "not") return newCheck(parameter, "not " + shown[0], {values + members[0].holds});
  if (shown.empty()) shown.emplace_back("an empty list of shapes");
  std::vector<std::string> patterns;
  if (name == "or") {
    patterns = {values};
    for (const Conformance& member : members) patterns[0] += member.fails;
  } else if (name == "xone") {
    const std::string meets = rules_.fresh("meets");
    for (std::size_t i = 0; i < members.size(); ++i)
      rules_.add(scope.name + "/xone", fmt::format("?value {} {}", meets, i), values + members[i].holds);
    patterns = {values + "FILTER NOT EXISTS { " + fact("?value", meets, "?any") + "} ",
                values + fact("?value", meets, "?one, ?other") + "FILTER (?one < ?other) "};
  } else {
    for (const Conformance& member : members) patterns.push_back(values + member.fails);
  }
  return newCheck(
      parameter,
      fmt::format("{}{}", name == "xone" ? "exactly one of " : "", fmt::join(shown, name == "and" ? " and " : " or ")),
      std::move(patterns));
}

Check Constraints::closedCheck(Parameter parameter, const Scope& scope) {
  std::vector<std::string> allowed;
  for (const Statement* property : graph_.all(scope.shape, "property")) {
    const Statement* path = graph_.one(property->object, "path");
    if (path != nullptr && graph_[path->object].type == Type::Iri) allowed.push_back(graph_.code(path->object));
  }
  if (const Statement* ignored = graph_.one(scope.shape, "ignoredProperties")) {
    for (const Statement* member : graph_.members(*ignored)) allowed.push_back(graph_.code(graph_.iriIn(*member)));
  }
  Check check =
      newCheck(parameter, "no property but those of " + scope.name,
               {fmt::format("{}?node ?path ?value FILTER (?path NOT IN ({}) && isIRI(?path) && !isLiteral(?node)) ",
                            scope.withValues("?node"), fmt::join(allowed, ", "))});
  check.path = "?path";
  check.identity = {"?node", "?path"};
  return check;
}

std::optional<Check> Constraints::checkOf(Parameter parameter, const Scope& scope) {
  const std::string_view name = graph_.shName(parameter.predicate);
  if (const std::optional<ValueTest> test = valueTestOf(parameter, "?value", graph_))
    return newCheck(parameter, test->expected, {scope.withValues() + unless(test->condition)});
  if (name == "class") {
    const Id type = graph_.iriIn(parameter);
    return newCheck(parameter, "an instance of " + graph_.shown(type),
                    {scope.withValues() + unless(isInstance("?value", type))});
  }
  if (name == "hasValue") {
    return withoutValue(newCheck(parameter, "the value " + graph_.shown(parameter.object),
                                 {scope.focus + unless(scope.values.contain(graph_.code(parameter.object)))}));
  }
  if (name == "uniqueLang" && graph_.isTrue(scope.shape, name)) {
    const std::string tagged = scope.withValues() + "BIND (LANG(?value) AS ?language) FILTER (?language != \"\") ";
    Check check = newCheck(parameter, "at most one value in each language", {moreThan(1, tagged, "?this ?language")});
    check.identity = {"?language"};
    return withoutValue(std::move(check));
  }
  if (name == "closed" && graph_.isTrue(scope.shape, name)) return closedCheck(parameter, scope);
  if (name == "minCount" || name == "maxCount") return countCheck(parameter, scope, {}, {});
  if (name.starts_with("qualified")) return qualifiedCheck(parameter, scope);
  if (name == "equals" || name == "disjoint" || name.starts_with("lessThan")) return pairCheck(parameter, scope);
  if (name == "node" || name == "not" || name == "and" || name == "or" || name == "xone")
    return logicCheck(parameter, scope);
  return {};
}

}  // namespace weir::engine::shapes
