// The parts of a sh:TripleRule (https://www.w3.org/TR/shacl-af/#node-expressions).
#include <fmt/format.h>

#include "engine/shapes/inference.hpp"

namespace weir::engine::shapes {

/// A union, an intersection or a call.
std::string Inference::combine(const Statement& operation, Order order, std::string& body, int depth) {
  const std::string_view name = graph_.shName(operation.predicate);
  std::string result = newVariable();
  std::vector<std::string> parts;
  for (const Statement* member : graph_.members(operation)) {
    if (name != "union") {
      parts.push_back(evaluate(*member, order, body, depth + 1));
      continue;
    }
    std::string branch = body;
    const std::string value = evaluate(*member, order, branch, depth + 1);
    parts.push_back(fmt::format("{{ {}BIND ({} AS {}) }} ", branch, value, result));
  }
  if (name != "union" && name != "intersection") {
    body += fmt::format("BIND ({}({}) AS {}) ", graph_.code(operation.predicate), fmt::join(parts, ", "), result);
    return result;
  }
  if (parts.empty()) graph_.fail(operation, fmt::format("sh:{} needs members", name));
  if (name == "union") {
    body = fmt::format("{}", fmt::join(parts, "UNION "));
    return result;
  }
  for (const std::string& other : std::span(parts).subspan(1))
    body += fmt::format("FILTER sameTerm({}, {}) ", parts[0], other);
  return parts[0];
}

std::string Inference::evaluate(const Statement& expression, Order order, std::string& body, int depth) {
  constexpr int kDeepest = 16;
  const Id node = expression.object;
  if (node == graph_.sh("this")) return "?this";
  if (graph_[node].type != Type::Blank) return graph_.code(node);
  if (depth > kDeepest) graph_.fail(expression, "its node expression has itself as a part, or nests too deeply");
  const Statement* path = graph_.one(node, "path");
  const Statement* filter = graph_.one(node, "filterShape");
  if (path != nullptr || filter != nullptr) {
    const Statement* nodes = graph_.one(node, "nodes");
    const std::string input = nodes != nullptr ? evaluate(*nodes, order, body, depth + 1) : "?this";
    std::string output = newVariable();
    if (path != nullptr) {
      body += fmt::format("{} {} {} . ", input, PropertyPath::of(*path, graph_).code(graph_), output);
    } else {
      body += fmt::format("BIND ({} AS {}) ", input, output);
      body += constraintsAt(order).settledConformance(graph_.shapeIn(*filter), body, output);
    }
    return output;
  }
  for (const Statement* operation : graph_.about(node)) {
    const std::string_view name = graph_.shName(operation->predicate);
    const bool hasList = graph_.isList(operation->object) || graph_[operation->object].text() == parser::iri::kNil;
    if (name == "union" || name == "intersection" || (name.empty() && hasList && !graph_.isList(node)))
      return combine(*operation, order, body, depth);
  }
  graph_.fail(expression,
              "a node expression is sh:this, a term, a function's call, or a node with sh:path, sh:filterShape, "
              "sh:union or sh:intersection");
}

}  // namespace weir::engine::shapes
