#include "engine/shapes/compiler.hpp"

#include <fmt/format.h>

#include "engine/shapes/inference.hpp"
#include "engine/shapes/results.hpp"

namespace weir::engine::shapes {
namespace {

class Compiler {
 public:
  Compiler(ShapesGraph& graph, const std::optional<std::string>& now)
      : rules(graph.name()), graph_(graph), sparql_(graph, rules, now) {}

  /// Returns false if the node has no target.
  bool add(Id shape) {
    const bool hasTarget = isOwnTarget(shape) || std::ranges::any_of(graph_.about(shape), [&](const Statement* each) {
                             return graph_.shName(each->predicate).starts_with("target");
                           });
    if (!hasTarget || graph_.isTrue(shape, "deactivated")) return hasTarget;
    const std::string focus = rules.fresh("target");
    const std::size_t before = rules.names.size();
    results_.write(shape, focus);
    inference_.add(shape, focus);
    // An ontology may call each of its classes a shape.
    if (rules.names.size() > before || !graph_.all(shape, "rule").empty()) writeTargets(shape, focus);
    return true;
  }

  /// Only for the errors.
  void rehearse(Id shape) {
    constraints_.checksOf(constraints_.scopeOf(shape, "<urn:weir:work:none>"));
    constraints_.propertyShapesOf(shape);
  }

  void finish() {
    inference_.finish();
    constraints_.finish();
  }

  bool isShape(Id node) {
    return graph_.isInstance(node, graph_.sh("NodeShape")) || graph_.isInstance(node, graph_.sh("PropertyShape"));
  }

  RuleWriter rules;

 private:
  /// Ontologies say owl:Class, and seldom that that is a subclass of rdfs:Class.
  bool isOwnTarget(Id shape) {
    return isShape(shape) && (graph_.isInstance(shape, graph_.iri("http://www.w3.org/2000/01/rdf-schema#Class")) ||
                              graph_.isInstance(shape, graph_.iri("http://www.w3.org/2002/07/owl#Class")));
  }

  /// A named graph brings the focus nodes of its own triples, even if the default graph has those too.
  void writeTargets(Id shape, const std::string& focus) {
    const std::string name = graph_.nameOf(shape) + "/target";
    const std::string head = fmt::format("?this {} true", focus);
    const auto addInstances = [&](Id type) {
      rules.add(name, head,
                fact("?this", "a", "?class") + constraints_.subclassesOf(type) + "FILTER (!isLiteral(?this))");
    };
    if (isOwnTarget(shape)) addInstances(shape);
    for (const Statement* target : graph_.all(shape, "targetClass")) addInstances(graph_.iriIn(*target));
    for (const Statement* target : graph_.all(shape, "targetSubjectsOf"))
      rules.add(name, head, fact("?this", graph_.code(graph_.iriIn(*target)), "?any") + "FILTER (!isLiteral(?this))");
    for (const Statement* target : graph_.all(shape, "targetObjectsOf"))
      rules.add(name, head, fact("?any", graph_.code(graph_.iriIn(*target)), "?this"));
    std::string nodes;
    for (const Statement* target : graph_.all(shape, "targetNode")) nodes += graph_.code(target->object) + " ";
    if (!nodes.empty()) rules.add(name, head, fmt::format("VALUES ?this {{ {}}}", nodes));
    for (const Statement* target : graph_.all(shape, "target")) writeSparqlTarget(*target, name, head);
  }

  void writeSparqlTarget(const Statement& target, const std::string& name, const std::string& head) {
    const Statement* text = graph_.one(target.object, "select");
    if (text == nullptr) return graph_.warn(target, "this target has no sh:select, so it chooses no node; give it one");
    const EmbeddedQuery query = sparql_.queryOf(*text);
    if (!query.binds("?this")) graph_.fail(*text, "the query of a target must project ?this");
    // The second rule leaves out of a named graph what the query finds without it.
    const std::string found = rules.fresh("found");
    rules.add(name, fmt::format("?this {} true", found), query.subquery(), query.prologue());
    rules.add(name, head, fmt::format("?this {} true", found));
  }

  ShapesGraph& graph_;
  SparqlChecks sparql_;
  Constraints constraints_{graph_, rules, sparql_, wholeData};
  ResultRules results_{graph_, rules, constraints_};
  Inference inference_{graph_, rules, sparql_};
};

/// A shape that nothing uses does no harm, so its faults are only warned of.
void checkUntargeted(const std::vector<Id>& nodes, ShapesGraph& graph) {
  Compiler trial(graph, "true");
  for (const Id node : nodes) {
    try {
      if (trial.isShape(node)) trial.rehearse(node);
    } catch (const parser::SyntaxError& error) {
      std::string warning = error.what();
      graph.warnings.push_back(warning.insert(error.place().text().size(), ": warning"));
    }
  }
}

}  // namespace

RuleFile compile(ShapesGraph& graph, const std::optional<std::string>& now) {
  Compiler compiler(graph, now);
  std::set<Id> passed;
  std::vector<Id> untargeted;
  for (const Statement& statement : graph.statements()) {
    if (passed.insert(statement.subject).second && !compiler.add(statement.subject))
      untargeted.push_back(statement.subject);
  }
  compiler.finish();
  checkUntargeted(untargeted, graph);
  const auto turtle = std::make_shared<const parser::SourceText>(graph.turtle());
  if (untargeted.size() == passed.size()) {
    graph.warnings.push_back(
        fmt::format("{}: warning: no shape has a target, so nothing is validated; give one sh:targetClass or the like",
                    turtle->name));
  }

  parser::Options options{turtle->name + " (as rules)", graph.base()};
  options.limits.nesting = UINT32_MAX;
  RuleFile file = RuleFile::parse(std::move(compiler.rules.text), std::string(kFilePrefix) + graph.name(), options,
                                  parser::Language::Rules);
  assert(file.rules.size() == compiler.rules.names.size());
  for (std::size_t i = 0; i < file.rules.size(); ++i)
    file.rules[i].annotations = {.name = compiler.rules.names[i], .maintained = true, .isPerGraph = true};
  file.shapes = turtle;
  file.prefixes = graph.prefixes();
  file.warnings = graph.warnings;
  file.isBuiltIn = true;
  return file;
}

RuleFile compile(const std::string& name, std::string_view turtle, const parser::Options& options) {
  ShapesGraph graph(name);
  graph.read(std::make_unique<parser::StringSource>(turtle), GraphFormat::Turtle, options);
  return compile(graph);
}

}  // namespace weir::engine::shapes
