#include "engine/shapes/results.hpp"

#include <fmt/format.h>

namespace weir::engine::shapes {
namespace {

/// A triple about the result. A variable that is unbound leaves it out.
std::string ofResult(std::string_view space, std::string_view property, std::string_view object) {
  return fmt::format("?weir_result <{}{}> {} . ", space, property, object);
}

}  // namespace

std::string ResultRules::pathTriples(const Scope& scope, const Check& check, std::string& binds) {
  const bool isSimple = scope.path && scope.path->kind == PropertyPath::Kind::Predicate;
  if (!check.path.empty()) {
    binds += fmt::format("BIND (COALESCE(IF(isIRI({0}), {0}, ?weir_none), {1}) AS ?weir_path) ", check.path,
                         isSimple ? scope.path->code(graph_) : "?weir_none");
    return ofResult(kSh, "resultPath", "?weir_path");
  }
  if (!scope.path) return {};
  std::size_t count = 0;
  const auto newNode = [&] {
    binds += fmt::format("BIND (<urn:weir:work:node>(?weir_result, {0}) AS ?weir_step{0}) ", ++count);
    return fmt::format("?weir_step{}", count);
  };
  std::string triples;
  const std::string node = scope.path->describe(graph_, newNode, triples);
  if (!isSimple)
    triples +=
        ofResult(parser::iri::kWeir, "path", quoted(scope.path->text([&](Id link) { return graph_.shown(link); })));
  return ofResult(kSh, "resultPath", node) + triples;
}

/// The result's node follows from what the result says, so it is the same whenever the result holds.
void ResultRules::writeResult(const Scope& scope, const Check& check, const Route& route) {
  const std::string name = rules_.uniqueName(scope.name + "/" + check.name);
  std::string body = check.pattern();
  std::vector<std::string> identity = check.identity;
  for (std::size_t i = 0; i < route.size(); ++i) {
    identity.push_back(fmt::format("?weir_from{}", i));
    body += fact(identity.back(), route[i], i + 1 == route.size() ? "?this" : fmt::format("?weir_from{}", i + 1));
  }
  identity.insert(identity.end(), {"?this", "?weir_graph", quoted(graph_.name() + " " + name)});
  body += fmt::format("BIND (<{}>() AS ?weir_graph) ", parser::iri::kOwnGraph);
  std::string head = fmt::format("?weir_result a <{}ValidationResult> . ", kSh) + ofResult(kSh, "focusNode", "?this");
  if (!check.value.empty()) {
    body += fmt::format("BIND ({} AS ?weir_value) ", check.value);
    head += ofResult(kSh, "value", identity.emplace_back("?weir_value"));
  }
  body += fmt::format("BIND (<urn:weir:work:node>({}) AS ?weir_result) ", fmt::join(identity, ", "));
  head += pathTriples(scope, check, body);

  const Statement* severity = graph_.one(scope.shape, "severity");
  head += ofResult(kSh, "resultSeverity",
                   graph_.code(severity != nullptr ? graph_.iriIn(*severity) : graph_.sh("Violation")));
  head += ofResult(kSh, "sourceShape", graph_.code(scope.shape));
  head += ofResult(kSh, "sourceConstraintComponent", graph_.code(check.component));
  if (check.constraint != id::kUnbound) head += ofResult(kSh, "sourceConstraint", graph_.code(check.constraint));
  // A shape that is its own SPARQL constraint has its messages as templates.
  const Statements messages = check.constraint == scope.shape ? Statements() : graph_.all(scope.shape, "message");
  for (const Statement* message : messages) head += ofResult(kSh, "resultMessage", graph_.code(message->object));
  for (std::size_t i = 0; messages.empty() && i < check.messages.size(); ++i) {
    body += fmt::format("BIND ({} AS ?weir_message{}) ", check.messages[i], i);
    head += ofResult(kSh, "resultMessage", fmt::format("?weir_message{}", i));
  }
  head += ofResult(parser::iri::kWeir, "expected", quoted(check.expected));
  head += ofResult(parser::iri::kWeir, "graph", "?weir_graph");
  rules_.add(name, fmt::format("GRAPH <{}> {{ {}}}", parser::iri::kViolations, head), body, check.prologue);
}

void ResultRules::writeNested(const Scope& scope, const std::vector<Id>& properties, Route route) {
  route.push_back(rules_.fresh("value"));
  rules_.add(scope.name + "/property", fmt::format("?this {} ?value", route.back()), scope.withValues());
  for (const Id property : properties) {
    // A shape that is its own part has each focus node once, however many ways lead there.
    const bool isOpen = open_.contains(property);
    const std::string focus = isOpen ? open_.at(property) : rules_.fresh("focus");
    rules_.add(scope.name + "/property", fmt::format("?value {} true", focus), fact("?this", route.back(), "?value"));
    if (!isOpen) write(property, focus, route);
  }
}

void ResultRules::write(Id shape, const std::string& focus, const Route& route) {
  constexpr std::size_t kDeepest = 32;
  if (route.size() > kDeepest) graph_.fail(*graph_.about(shape).at(0), "its property shapes nest too deeply");
  const bool isRecursive = constraints_.isOwnProperty(shape);
  std::string own = focus;
  if (isRecursive) {
    own = rules_.fresh("focus");
    rules_.add(graph_.nameOf(shape) + "/property", fmt::format("?this {} true", own), fact("?this", focus));
    open_.emplace(shape, own);
  }
  const Route way = open_.empty() ? route : Route();
  const Scope scope = constraints_.scopeOf(shape, own);
  for (const Check& check : constraints_.checksOf(scope)) writeResult(scope, check, way);
  const std::vector<Id> properties = constraints_.propertyShapesOf(shape);
  if (!scope.path) {
    for (const Id property : properties) {
      if (!open_.contains(property)) {
        write(property, own, way);
      } else {
        rules_.add(scope.name + "/property", fmt::format("?this {} true", open_.at(property)), scope.focus);
      }
    }
  } else if (!properties.empty()) {
    writeNested(scope, properties, way);
  }
  if (isRecursive) open_.erase(shape);
}

}  // namespace weir::engine::shapes
