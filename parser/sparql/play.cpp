#include "parser/sparql/play.hpp"

#include "parser/sparql/scope.hpp"
#include "parser/vocabulary.hpp"

namespace weir::parser {
namespace {

using ast::Term;

/// The placeholder of a template, and its channel if it has one.
struct ComplexEvent {
  Term placeholder;
  Term channel;
};

bool isStreamOfPlaceholder(const ast::Triple& triple) {
  const std::string& subject = triple.subject.text;
  const bool isNamedE = subject.ends_with("/e") || subject.ends_with("#e") || subject.ends_with(":e");
  return triple.subject.kind == Term::Kind::Iri && isNamedE &&
         triple.predicate.text == subject.substr(0, subject.size() - 1) + "stream";
}

ComplexEvent complexEventOf(const ast::Template& graphs) {
  ComplexEvent found;
  for (const ast::GraphTemplate& graph : graphs) {
    for (const ast::Triple& triple : graph.triples) {
      if (isStreamOfPlaceholder(triple) && !triple.object.isBlank()) return {triple.subject, triple.object};
      if (triple.subject.text == iri::kPlayEvent) found.placeholder = triple.subject;
    }
  }
  return found;
}

ast::Expression call(ast::Op op, Span span, std::vector<ast::Expression> arguments = {}) {
  return {op, {Term::Kind::None, {}, span}, std::move(arguments)};
}

ast::Expression newNameOn(const Term& channel, Span span) {
  using enum ast::Op;
  if (channel.isNone()) return call(Uuid, span);
  const ast::Expression start{channel.isVariable() ? Variable : Constant, channel};
  const ast::Expression dash{Constant, {Term::Kind::String, "-", span}};
  return call(Iri, span, {call(Concat, span, {call(Str, span, {start}), dash, call(StrUuid, span)})});
}

void replacePlaceholder(ast::Template& graphs, const ComplexEvent& event, const Term& variable) {
  for (ast::GraphTemplate& graph : graphs) {
    if (graph.graph.isNone() && !event.channel.isNone()) graph.graph = variable;
    for (ast::Triple& triple : graph.triples) {
      for (Term* term : {&triple.subject, &triple.object}) {
        *term = term->withLeaves([&](const Term& leaf) {
          return leaf.kind == Term::Kind::Iri && leaf.text == event.placeholder.text ? variable : leaf;
        });
      }
    }
  }
}

}  // namespace

void nameComplexEvent(ast::Rule& rule) {
  ComplexEvent event;
  for (const auto* graphs : {&rule.inserts, &rule.constructs}) {
    if (*graphs && event.channel.isNone()) {
      if (const ComplexEvent found = complexEventOf(**graphs); !found.placeholder.isNone()) event = found;
    }
  }
  if (event.placeholder.isNone()) return;
  bool hasEventPattern = false;
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) { hasEventPattern |= pattern.events != nullptr; });
  if (!hasEventPattern) return;

  // No variable of the rule's text can have a space in its name.
  const Term variable{Term::Kind::Variable, "new event", event.placeholder.span};
  rule.query.projection.push_back({variable, newNameOn(event.channel, variable.span)});
  for (auto* graphs : {&rule.inserts, &rule.constructs}) {
    if (*graphs && !complexEventOf(**graphs).placeholder.isNone()) replacePlaceholder(**graphs, event, variable);
  }
}

}  // namespace weir::parser
