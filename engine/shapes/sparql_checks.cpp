#include "engine/shapes/sparql_checks.hpp"

#include <fmt/format.h>

#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::shapes {
namespace {

/// An expression for a message, in which {?x} and {$x} stand for the values of variables.
std::string messageOf(const Value& message, const ShapesGraph& graph) {
  std::vector<std::string> parts;
  std::string_view rest = message.text();
  while (true) {
    const std::size_t open = std::min(rest.find("{?"), rest.find("{$"));
    const std::size_t close = open == std::string_view::npos ? open : rest.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string_view name = rest.substr(open + 2, close - open - 2);
    const std::string written = quoted(rest.substr(open, close + 1 - open));
    const bool isName =
        !name.empty() && std::ranges::all_of(name, [](char c) { return parser::isAlnum(c) || c == '_'; });
    parts.push_back(quoted(rest.substr(0, open)));
    parts.push_back(isName ? fmt::format("COALESCE(STR(?{0}), IF(BOUND(?{0}), \"[]\", {1}))", name, written) : written);
    rest.remove_prefix(close + 1);
  }
  if (parts.empty()) return graph.code(message.id);
  std::string text = fmt::format("CONCAT({}, {})", fmt::join(parts, ", "), quoted(rest));
  if (message.type != Type::LangString) return text;
  return fmt::format("STRLANG({}, {})", text, quoted(languageAndDirection(graph[message.tag].text()).first));
}

}  // namespace

SparqlChecks::SparqlChecks(ShapesGraph& graph, RuleWriter& rules, std::optional<std::string> now)
    : graph_(graph), rules_(rules), now_(std::move(now)) {
  std::set<Id> passed;
  const Id parameter = graph.sh("parameter");
  for (const Statement& statement : graph.statements()) {
    const Id node = statement.subject;
    if (statement.predicate == parameter && graph.shName(node).empty() && passed.insert(node).second &&
        graph.isInstance(node, graph.sh("ConstraintComponent")))
      declare(node);
  }
}

void SparqlChecks::declare(Id component) {
  Component& declared = components_.emplace_back(Component{component, {}});
  for (const Statement* parameter : graph_.all(component, "parameter")) {
    const Statement* path = graph_.one(parameter->object, "path");
    if (path == nullptr) graph_.fail(*parameter, "a parameter needs sh:path");
    const Id predicate = graph_.iriIn(*path);
    declared.parameters.push_back({predicate, std::string(parser::localNameOf(graph_[predicate].text())),
                                   graph_.isTrue(parameter->object, "optional")});
    parameters_.insert(predicate);
  }
}

std::vector<SparqlChecks::Arguments> SparqlChecks::argumentsOf(const Component& component, Id shape) const {
  std::vector<Arguments> all(1);
  for (const Parameter& parameter : component.parameters) {
    const Statements values = graph_.all(shape, parameter.predicate);
    if (values.empty() && parameter.isOptional) continue;
    std::vector<Arguments> longer;
    for (const Statement* value : values) {
      for (const Arguments& earlier : all) longer.emplace_back(earlier).emplace_back(parameter.variable, value->object);
    }
    all = std::move(longer);
  }
  std::erase(all, Arguments());
  return all;
}

const Statement* SparqlChecks::validatorOf(const Component& component, const Scope& scope) {
  for (const std::string_view kind : {scope.path ? "propertyValidator" : "nodeValidator", "validator"}) {
    for (const Statement* validator : graph_.all(component.iri, kind)) {
      if (const Statement* query = graph_.one(validator->object, kind == "validator" ? "ask" : "select")) return query;
    }
  }
  return nullptr;
}

std::string SparqlChecks::bindShape(const EmbeddedQuery& query, Id shape) {
  constexpr std::size_t kTriplesInARule = 64;
  std::string binds;
  if (query.mentions("currentShape")) binds = fmt::format("BIND ({} AS ?currentShape) ", graph_.code(shape));
  if (!query.mentions("shapesGraph")) return binds;
  if (copy_.empty()) {
    copy_ = rules_.fresh("shapes");
    std::string triples;
    std::size_t count = 0;
    for (const Statement& each : graph_.statements()) {
      triples +=
          fmt::format("{} {} {} . ", graph_.code(each.subject), graph_.code(each.predicate), graph_.code(each.object));
      if (++count % kTriplesInARule == 0 || count == graph_.statements().size())
        rules_.add("shapesGraph", fmt::format("GRAPH {} {{ {} }}", copy_, std::exchange(triples, {})), "");
    }
  }
  return binds + fmt::format("BIND ({} AS ?shapesGraph) ", copy_);
}

Check SparqlChecks::checkOf(const Statement& text, const Scope& scope, const Arguments& arguments, Id component,
                            const DataView& view) {
  EmbeddedQuery query = queryOf(text, scope.path ? "(" + scope.path->code(graph_) + ")" : "");
  query.readNegations(view, true);
  const bool asks = query.syntax().form == ast::Rule::Form::Ask;
  std::vector<std::string> preBound{"this", "currentShape", "shapesGraph"};
  if (asks) preBound.emplace_back("value");
  std::string binds = bindShape(query, scope.shape);
  std::string expected = graph_.shown(component);
  for (const auto& [variable, value] : arguments) {
    preBound.push_back(variable);
    binds += fmt::format("BIND ({} AS ?{}) ", graph_.code(value), variable);
    expected += fmt::format(", {} {}", variable, graph_.shown(value));
  }
  query.checkPreBinding(preBound);

  Check check{std::string(parser::localNameOf(graph_[component].text())), component, "to meet " + expected, {}};
  check.prologue = query.prologue();
  Statements messages = graph_.all(text.subject, "message");
  if (messages.empty()) messages = graph_.all(component, "message");
  for (const Statement* message : messages) check.messages.push_back(messageOf(graph_[message->object], graph_));
  if (asks) {
    // The second BINDs are for the messages.
    check.patterns = {fmt::format("{{ {} FILTER NOT EXISTS {{ {}{}}} }} {}", scope.withValues(), binds,
                                  query.subquery("?this ?value"), binds)};
    return check;
  }
  check.patterns = {scope.focus + binds + query.subquery()};
  check.identity = query.variables();
  check.value = scope.path ? "?value" : "COALESCE(?value, ?this)";
  if (query.binds("?path")) check.path = "?path";
  if (query.binds("?message"))
    check.messages = {fmt::format("COALESCE(?message, {})", check.messages.empty() ? "?message" : check.messages[0])};
  return check;
}

void SparqlChecks::add(const Scope& scope, const DataView& view, std::vector<Check>& out) {
  for (const Statement* constraint : graph_.all(scope.shape, "sparql")) {
    if (graph_.isTrue(constraint->object, "deactivated")) continue;
    const Statement* query = graph_.one(constraint->object, "select");
    if (query == nullptr) graph_.fail(*constraint, "the value of sh:sparql needs sh:select");
    Check& check = out.emplace_back(checkOf(*query, scope, {}, graph_.sh("SPARQLConstraintComponent"), view));
    check.name = "sparql";
    check.expected = "no solution of " + graph_.nameOf(constraint->object);
    check.constraint = constraint->object;
  }
  for (const Component& component : components_) {
    for (const Arguments& arguments : argumentsOf(component, scope.shape)) {
      if (const Statement* query = validatorOf(component, scope))
        out.push_back(checkOf(*query, scope, arguments, component.iri, view));
    }
  }
}

}  // namespace weir::engine::shapes
