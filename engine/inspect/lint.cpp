#include "engine/inspect/lint.hpp"

#include <fmt/core.h>

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

#include "engine/expr/regex.hpp"
#include "engine/inspect/channels.hpp"
#include "engine/inspect/scope_lint.hpp"
#include "parser/iri.hpp"
#include "parser/sparql/scope.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

using Kind = ast::Pattern::Kind;
constexpr std::size_t kMostWarnings = 20;

/// Whether the pattern has no solution unless the input has a named graph.
bool needsNamedGraph(const ast::Pattern& pattern) {
  switch (pattern.kind) {
    case Kind::Graph: return pattern.term.isVariable() || !parser::iri::isEngineGraph(pattern.term.text);
    case Kind::Group: return std::ranges::any_of(pattern.parts, needsNamedGraph);
    case Kind::Union: return std::ranges::all_of(pattern.parts, needsNamedGraph);
    default: return false;
  }
}

bool hasUnion(const ast::Select& query) {
  bool has = false;
  ast::forEachPattern(query, [&](const ast::Pattern& pattern) { has = has || pattern.kind == Kind::Union; });
  return has;
}

class RuleLint {
 public:
  RuleLint(const ast::Rule& rule, const RuleFile& file, std::vector<std::string>& out)
      : rule_(rule), file_(file), out_(out) {}

  /// A query shows at once whether it works, so what may be meant waits for an empty answer.
  void checkScopes(bool isQuery) {
    for (const UnboundVariable& variable : findUnboundVariables(rule_, file_.instans)) {
      if (variable.isSlip || !isQuery) warn(variable.span, variable.cause);
    }
  }

  void checkTemplates() {
    for (const auto* graphs : {&rule_.inserts, &rule_.constructs}) {
      for (std::size_t i = 0; graphs->has_value() && i < (*graphs)->size(); ++i) {
        const ast::GraphTemplate& part = (**graphs)[i];
        const ast::Term& graph = part.graph.isNone() && graphs == &rule_.inserts ? rule_.with : part.graph;
        if (graph.kind == ast::Term::Kind::Iri && parser::iri::isEngineGraph(graph.text))
          return warn(graph.span, "this graph is the engine's own, so its quads are left out; choose another name");
        for (const ast::Triple& triple : part.triples) {
          if (triple.subject.isTriple())
            return warn(triple.subject.span,
                        "a triple term cannot be a subject, so this quad is left out; write << ... >> for a reifier");
          if (triple.subject.kind < ast::Term::Kind::String || triple.predicate.text.starts_with("urn:weir:work:"))
            continue;
          return warn(triple.subject.span, "a literal cannot be a subject, so this quad is left out; write an IRI");
        }
      }
    }
  }

  void checkPatternsOfText() {
    ast::forEachExpression(rule_.query, [&](const ast::Expression& call) {
      if (call.op != ast::Op::Regex && call.op != ast::Op::Replace) return;
      const std::size_t flagsAt = call.op == ast::Op::Regex ? 2 : 3;
      const ast::Expression& pattern = call.arguments[1];
      const ast::Expression* flags = call.arguments.size() > flagsAt ? &call.arguments[flagsAt] : nullptr;
      if (pattern.op != ast::Op::Constant || (flags != nullptr && flags->op != ast::Op::Constant)) return;
      if (const std::optional<std::string> fault =
              regexFault(pattern.term.text, flags != nullptr ? flags->term.text : ""))
        warn(pattern.term.span,
             fmt::format("this is no valid regular expression, so each call is an error: {}", *fault));
    });
  }

  /// A pattern with a constant subject is taken for a look at some state, which is meant to join with everything.
  void checkCrossProduct() {
    connect(rule_.query.where, {});
    if (std::ranges::all_of(subjects_, [&](const ast::Term* subject) { return subject->text == subjects_[0]->text; }))
      return;
    for (const auto& [a, b] : links_) unite(a, b);
    for (const ast::Term* subject : subjects_) {
      if (root(subject->text) == root(subjects_[0]->text)) continue;
      return warn(subject->span,
                  "this pattern shares no variable or filter with the first one, so every match of one is "
                  "paired with every match of the other (a cross product)");
    }
  }

  void checkGraphNames() {
    std::optional<ast::Variables> graphs;
    ast::forEachExpression(rule_.query, [&](const ast::Expression& test) {
      const ast::Term* variable = prefixTestOn(test);
      if (variable == nullptr) return;
      if (!graphs) graphs = graphVariables();
      if (!graphs->contains(variable->text)) return;
      const ast::Term& start = test.arguments[1].term;
      const auto couldStart = [&](std::string_view scheme) { return scheme.starts_with(start.text); };
      if (parser::hasScheme(start.text) || couldStart("https") || couldStart("urn") || couldStart("file")) return;
      warn(start.span,
           fmt::format("graph names are absolute IRIs, so none starts with \"{}\" except under --compat=instans",
                       parser::excerpt(start.text)));
    });
  }

 private:
  void warn(parser::Span span, const std::string& cause) {
    if (out_.size() < kMostWarnings) out_.push_back(file_.source->warning(span.offset, cause));
  }
  ast::Variables graphVariables() const {
    ast::Variables graphs;
    ast::forEachPattern(rule_.query, [&](const ast::Pattern& pattern) {
      if (pattern.kind == Kind::Graph) graphs.add(pattern.term);
    });
    return graphs;
  }

  std::string_view root(std::string_view name) {
    for (auto at = parents_.find(name); at != parents_.end(); at = parents_.find(name)) name = at->second;
    return name;
  }
  void unite(std::string_view a, std::string_view b) {
    a = root(a);
    b = root(b);
    if (a != b) parents_[b] = a;
  }
  void connect(const ast::Pattern& pattern, const ast::Term& graph) {
    if (pattern.kind == Kind::Group || pattern.kind == Kind::Graph || pattern.kind == Kind::Window) {
      for (const ast::Pattern& part : pattern.parts) connect(part, pattern.kind == Kind::Group ? graph : pattern.term);
      return;
    }
    for (const ast::Triple& triple : pattern.triples) {
      const ast::Term* first = nullptr;
      const auto link = [&](const ast::Term& term) {
        if (!term.isVariable() && !term.isBlank()) return;
        first = first != nullptr ? first : &term;
        if (first != &term) links_.emplace_back(first->text, term.text);
      };
      triple.forEachLeaf(link);
      link(graph);
      if (first == &triple.subject) subjects_.push_back(first);
    }
    if (pattern.kind == Kind::Triples) return;
    ast::Variables names;
    ast::addMentioned(pattern, names);
    for (const std::string_view name : names.names()) links_.emplace_back(names.names()[0], name);
  }

  const ast::Rule& rule_;
  const RuleFile& file_;
  std::vector<std::string>& out_;
  boost::container::flat_map<std::string_view, std::string_view> parents_;
  boost::container::small_vector<std::pair<std::string_view, std::string_view>, 16> links_;
  boost::container::small_vector<const ast::Term*, 8> subjects_;
};

}  // namespace

std::vector<std::string> Lint::read(const RuleFile& file, bool isStanding) {
  std::vector<std::string> warnings;
  for (const ast::Rule& rule : file.rules) read(rule, file, isStanding, warnings);
  return warnings;
}

void Lint::read(const ast::Rule& rule, const RuleFile& file, bool isStanding, std::vector<std::string>& warnings) {
  if (file.isLibrary) return;
  RuleLint lint(rule, file, warnings);
  lint.checkScopes(!isStanding && !rule.inserts && !rule.deletes);
  lint.checkTemplates();
  lint.checkPatternsOfText();
  // Pairing the contents of windows is the usual way to set streams side by side, and INSTANS's rules pair a trigger
  // with what it is to act on.
  if (rule.dataset.windows.empty() && !file.instans) lint.checkCrossProduct();
  if (!file.instans) lint.checkGraphNames();
  const ChannelUse use(rule);
  const Channel defaultGraph{Channel::Kind::Default, {}};
  ofDefault_.isWritten = ofDefault_.isWritten || use.inserts.contains(defaultGraph);
  const Suspect suspect{rule.annotations.name, {file.source, rule.span}};
  const bool needsDefault = use.reads.contains(defaultGraph) && !(use.reads.size() > 1 && hasUnion(rule.query));
  if (needsDefault && ofDefault_.suspects.size() < kMostWarnings) ofDefault_.suspects.push_back(suspect);
  const auto isNamed = [](const Channel& channel) {
    return channel.kind == Channel::Kind::Named || channel.kind == Channel::Kind::Prefix;
  };
  ofNamed_.isWritten = ofNamed_.isWritten || rule.managesGraphs() || std::ranges::any_of(use.inserts, isNamed);
  if (needsNamedGraph(rule.query.where) && rule.dataset.windows.empty() && ofNamed_.suspects.size() < kMostWarnings)
    ofNamed_.suspects.push_back(suspect);
  if (!isStanding) return;
  hasStandingRules_ = true;
  deletes_ = deletes_ || !use.deletes.empty();
  const auto isOpen = [](const Channel& channel) { return channel.kind == Channel::Kind::Prefix; };
  if (!rule.annotations.maintained && makersOfGraphs_.empty() &&
      std::any_of(use.inserts.begin(), use.inserts.end(), isOpen)) {
    makersOfGraphs_.push_back(suspect);
  }
}

std::vector<std::string> Lint::Readers::takeWarnings(std::string_view cause) {
  std::vector<std::string> warnings;
  for (const auto& [name, origin] : std::exchange(suspects, {})) {
    if (!isWritten)
      warnings.push_back(fmt::format("{}: warning: \"{}\" {}", origin.source->where(origin.span.offset), name, cause));
  }
  return warnings;
}

std::vector<std::string> Lint::ofEmptyDefaultGraph() {
  return ofDefault_.takeWarnings(
      "has a pattern on the default graph, but every event is in a named graph; put it inside GRAPH ?g { }");
}

std::vector<std::string> Lint::ofNoNamedGraphs() {
  return ofNamed_.takeWarnings(
      "has a pattern on a named graph, but all the input is in the default graph; leave out GRAPH, or name a graph for "
      "the input with --graph");
}

std::string Lint::ofGraphsThatPileUp() const {
  if (deletes_ || makersOfGraphs_.empty()) return {};
  const auto& [name, origin] = makersOfGraphs_[0];
  return fmt::format(
      "{}: warning: \"{}\" inserts a graph for each event and no rule removes them, so without --ttl the "
      "store keeps growing",
      origin.source->where(origin.span.offset), name);
}

}  // namespace weir::engine
