#include "engine/shapes/property_path.hpp"

#include <fmt/core.h>

namespace weir::engine::shapes {
namespace {

using PathKind = PropertyPath::Kind;

/// In the order of the kinds.
constexpr std::array<std::string_view, 5> kPathProperties{"inversePath", "zeroOrMorePath", "oneOrMorePath",
                                                          "zeroOrOnePath", "alternativePath"};

PropertyPath readPath(const Statement& statement, ShapesGraph& graph, int& room) {
  const Id node = statement.object;
  if (graph[node].type == Type::Iri && graph[node].text() != parser::iri::kNil) return {PathKind::Predicate, node};
  if (--room < 0) graph.fail(statement, "its path has itself as a part, or has too many parts");
  PropertyPath path{PathKind::Sequence};
  const Statement* inner = graph.isList(node) ? &statement : nullptr;
  for (std::size_t i = 0; i < kPathProperties.size() && inner != &statement; ++i) {
    const Statement* found = graph.one(node, kPathProperties[i]);
    if (found == nullptr) continue;
    if (inner != nullptr) graph.fail(*found, "a path is of one kind; put one inside the other");
    inner = found;
    path.kind = static_cast<PathKind>(i);
  }
  if (inner == nullptr) graph.fail(statement, "a path is an IRI, a list, or a node with such as sh:inversePath");
  const bool isList = path.kind >= PathKind::Alternative;
  for (const Statement* part : isList ? graph.members(*inner) : Statements{inner})
    path.parts.push_back(readPath(*part, graph, room));
  if (isList && path.parts.size() < 2) graph.fail(*inner, "a list in a path has at least two members");
  return path;
}

/// Writes the rules that follow a path a step at a time. Each working property relates ?this to the nodes reached.
class PathFollower {
 public:
  PathFollower(const std::string& focus, const std::string& name, const ShapesGraph& graph, const DataView& view,
               RuleWriter& rules)
      : focus_(focus), name_(name + "/path"), graph_(graph), view_(view), rules_(rules) {}

  /// An empty `from` stands for ?this itself.
  void follow(const PropertyPath& path, bool isInverse, const std::string& from, const std::string& to) {
    switch (path.kind) {
      case PathKind::Predicate: return step(path.predicate, isInverse, from, to);
      case PathKind::Inverse: return follow(path.parts[0], !isInverse, from, to);
      case PathKind::Sequence: return sequence(path.parts, isInverse, from, to);
      case PathKind::ZeroOrOne: copy(from, to); [[fallthrough]];
      case PathKind::Alternative:
        for (const PropertyPath& part : path.parts) follow(part, isInverse, from, to);
        return;
      case PathKind::ZeroOrMore:
      case PathKind::OneOrMore: {
        const std::string starts = rules_.fresh("path");
        const std::string ends = path.kind == PathKind::ZeroOrMore ? starts : rules_.fresh("path");
        copy(from, starts);
        follow(path.parts[0], isInverse, starts, ends);
        if (ends != starts) copy(ends, starts);
        return copy(ends, to);
      }
    }
  }

 private:
  std::string reached(const std::string& by) const {
    return by.empty() ? fact("?this", focus_) + "BIND (?this AS ?from) " : fact("?this", by, "?from");
  }
  void copy(const std::string& from, const std::string& to) {
    rules_.add(name_, fmt::format("?this {} ?from", to), reached(from));
  }
  void step(Id predicate, bool isInverse, const std::string& from, const std::string& to) {
    const std::string link = view_(graph_[predicate].text());
    rules_.add(name_, fmt::format("?this {} ?to", to),
               reached(from) + (isInverse ? fmt::format("?to {} ?from FILTER (!isLiteral(?to))", link)
                                          : fmt::format("?from {} ?to", link)));
  }
  void sequence(const std::vector<PropertyPath>& parts, bool isInverse, std::string from, const std::string& to) {
    for (std::size_t done = 0; done < parts.size(); ++done) {
      const std::string next = done + 1 == parts.size() ? to : rules_.fresh("path");
      follow(parts[isInverse ? parts.size() - 1 - done : done], isInverse, from, next);
      from = next;
    }
  }

  const std::string& focus_;
  std::string name_;
  const ShapesGraph& graph_;
  const DataView& view_;
  RuleWriter& rules_;
};

}  // namespace

PropertyPath PropertyPath::of(const Statement& statement, ShapesGraph& graph) {
  int room = 200;
  return readPath(statement, graph, room);
}

std::optional<PropertyPath> PropertyPath::ofShape(Id shape, ShapesGraph& graph) {
  const Statement* path = graph.one(shape, "path");
  return path == nullptr ? std::nullopt : std::optional(of(*path, graph));
}

std::string PropertyPath::text(const std::function<std::string(Id)>& spell) const {
  if (kind == Kind::Predicate) return spell(predicate);
  std::string all = kind == Kind::Inverse ? "^" : "";
  for (const PropertyPath& part : parts) {
    if (&part != parts.data()) all += kind == Kind::Sequence ? '/' : '|';
    all += part.kind == Kind::Predicate ? part.text(spell) : "(" + part.text(spell) + ")";
  }
  if (kind > Kind::Inverse && kind < Kind::Alternative) all += std::string_view("*+?")[static_cast<int>(kind) - 1];
  return all;
}

std::string PropertyPath::code(const ShapesGraph& graph) const {
  return text([&](Id link) { return graph.code(link); });
}

std::string PropertyPath::describe(const ShapesGraph& graph, const std::function<std::string()>& newNode,
                                   std::string& out) const {
  if (kind == Kind::Predicate) return graph.code(predicate);
  std::string inner = wholeData(parser::iri::kNil);
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    std::string member = part->describe(graph, newNode, out);
    if (kind < Kind::Alternative) {
      inner = std::move(member);
      break;
    }
    std::string cell = newNode();
    out += fmt::format("{} <{}> {} ; <{}> {} . ", cell, parser::iri::kFirst, member, parser::iri::kRest, inner);
    inner = std::move(cell);
  }
  if (kind == Kind::Sequence) return inner;
  std::string node = newNode();
  out += fmt::format("{} <{}{}> {} . ", node, kSh, kPathProperties.at(static_cast<std::size_t>(kind)), inner);
  return node;
}

ValueNodes::ValueNodes(const std::optional<PropertyPath>& path, const std::string& focus, const std::string& name,
                       const ShapesGraph& graph, const DataView& view, RuleWriter& rules) {
  if (!path) return;
  const PropertyPath& step = path->kind == PathKind::Inverse ? path->parts[0] : *path;
  if (step.kind == PathKind::Predicate) {
    access_ = path->kind == PathKind::Inverse ? Access::Backward : Access::Forward;
    predicate_ = view(graph[step.predicate].text());
    return;
  }
  access_ = Access::Fact;
  predicate_ = rules.fresh("path");
  PathFollower(focus, name, graph, view, rules).follow(*path, false, {}, predicate_);
}

std::string ValueNodes::bind(std::string_view variable) const {
  switch (access_) {
    case Access::Self: return fmt::format("BIND (?this AS {}) ", variable);
    case Access::Forward: return fmt::format("?this {} {} . ", predicate_, variable);
    // An entailment library may have concluded a triple with a literal as its subject.
    case Access::Backward: return fmt::format("{0} {1} ?this FILTER (!isLiteral({0})) ", variable, predicate_);
    default: return fact("?this", predicate_, variable);
  }
}

std::string ValueNodes::contain(std::string_view term) const {
  return access_ == Access::Self ? fmt::format("sameTerm(?this, {})", term) : "EXISTS { " + bind(term) + "}";
}

}  // namespace weir::engine::shapes
