#include "engine/shapes/value_tests.hpp"

#include <fmt/format.h>

#include "engine/expr/regex.hpp"
#include "engine/shapes/rule_writer.hpp"

namespace weir::engine::shapes {
namespace {

struct Wording {
  std::string_view name;
  std::string_view code;
  std::string_view expected;
};

constexpr std::array<Wording, 4> kRanges{{{"minExclusive", ">", "more than"},
                                          {"minInclusive", ">=", "at least"},
                                          {"maxExclusive", "<", "less than"},
                                          {"maxInclusive", "<=", "at most"}}};
constexpr std::array<Wording, 6> kNodeKinds{{
    {"IRI", "isIRI({0})", "an IRI"},
    {"BlankNode", "isBlank({0})", "a blank node"},
    {"Literal", "isLiteral({0})", "a literal"},
    {"BlankNodeOrIRI", "(isBlank({0}) || isIRI({0}))", "a blank node or an IRI"},
    {"BlankNodeOrLiteral", "(isBlank({0}) || isLiteral({0}))", "a blank node or a literal"},
    {"IRIOrLiteral", "(isIRI({0}) || isLiteral({0}))", "an IRI or a literal"},
}};

std::string orFalse(const std::string& condition) { return fmt::format("COALESCE({}, false)", condition); }

std::string anyOf(const std::vector<std::string>& conditions) {
  return conditions.empty() ? "false" : orFalse(fmt::format("{}", fmt::join(conditions, " || ")));
}

std::string listed(const Statements& members, const ShapesGraph& graph) {
  constexpr std::size_t kMostShown = 8;
  std::string text;
  for (const Statement* member : std::span(members).first(std::min(members.size(), kMostShown)))
    text += (text.empty() ? "" : ", ") + graph.shown(member->object);
  return members.size() > kMostShown ? fmt::format("{} and {} more", text, members.size() - kMostShown) : text;
}

ValueTest datatypeTest(const Statement& parameter, const std::string& variable, ShapesGraph& graph) {
  const Id datatype = graph.iriIn(parameter);
  std::string condition = fmt::format("sameTerm(DATATYPE({}), {})", variable, graph.code(datatype));
  if (datatype != id::kString) condition += fmt::format(" && <urn:weir:work:wellFormed>({})", variable);
  return {orFalse(condition), "a literal of " + graph.shown(datatype)};
}

ValueTest patternTest(const Statement& parameter, const std::string& variable, ShapesGraph& graph) {
  const std::string_view pattern = graph.stringIn(parameter);
  const Statement* given = graph.one(parameter.subject, "flags");
  const std::string_view flags = given != nullptr ? graph.stringIn(*given) : "";
  if (const std::optional<std::string> fault = regexFault(pattern, flags)) graph.fail(parameter, *fault);
  return {orFalse(fmt::format("REGEX(STR({}), {}, {})", variable, quoted(pattern), quoted(flags))),
          fmt::format("a match of {}", pattern)};
}

ValueTest membershipTest(const Statement& parameter, const std::string& variable, ShapesGraph& graph) {
  const Statements members = graph.members(parameter);
  std::vector<std::string> byValue;  // for these, an equal term is the same term
  std::vector<std::string> conditions;
  for (const Statement* member : members) {
    const Type type = graph[member->object].type;
    if (type == Type::Iri || type == Type::String) {
      byValue.push_back(graph.code(member->object));
    } else {
      conditions.push_back(fmt::format("sameTerm({}, {})", variable, graph.code(member->object)));
    }
  }
  if (!byValue.empty()) conditions.push_back(fmt::format("{} IN ({})", variable, fmt::join(byValue, ", ")));
  return {anyOf(conditions), "one of " + listed(members, graph)};
}

ValueTest languageTest(const Statement& parameter, const std::string& variable, ShapesGraph& graph) {
  const Statements members = graph.members(parameter);
  std::vector<std::string> conditions;
  for (const Statement* range : members)
    conditions.push_back(fmt::format("LANGMATCHES(LANG({}), {})", variable, quoted(graph.stringIn(*range))));
  return {anyOf(conditions), "a language among " + listed(members, graph)};
}

}  // namespace

std::optional<ValueTest> valueTestOf(const Statement& parameter, const std::string& variable, ShapesGraph& graph) {
  const std::string_view name = graph.shName(parameter.predicate);
  if (name == "datatype") return datatypeTest(parameter, variable, graph);
  if (name == "pattern") return patternTest(parameter, variable, graph);
  if (name == "in") return membershipTest(parameter, variable, graph);
  if (name == "languageIn") return languageTest(parameter, variable, graph);
  if (name == "nodeKind") {
    const auto* kind = std::ranges::find(kNodeKinds, graph.shName(parameter.object), &Wording::name);
    if (kind == kNodeKinds.end()) graph.fail(parameter, "sh:nodeKind must be one such as sh:IRI or sh:Literal");
    return ValueTest{fmt::format(fmt::runtime(kind->code), variable), std::string(kind->expected)};
  }
  if (name == "minLength" || name == "maxLength") {
    const std::int64_t length = graph.integerIn(parameter);
    const bool isLeast = name == "minLength";
    return ValueTest{orFalse(fmt::format("STRLEN(STR({})) {} {}", variable, isLeast ? ">=" : "<=", length)),
                     fmt::format("a length of at {} {}", isLeast ? "least" : "most", length)};
  }
  const auto* range = std::ranges::find(kRanges, name, &Wording::name);
  if (range == kRanges.end()) return {};
  if (!graph[parameter.object].isLiteral()) graph.fail(parameter, fmt::format("sh:{} must be a literal", name));
  const std::string bound = graph.code(parameter.object);
  std::string condition = fmt::format("{} {} {}", variable, range->code, bound);
  if (!graph[parameter.object].isNumeric())
    condition += fmt::format(" && <urn:weir:work:ordered>({}, {})", variable, bound);
  return ValueTest{orFalse(condition), fmt::format("{} {}", range->expected, graph.shown(parameter.object))};
}

}  // namespace weir::engine::shapes
