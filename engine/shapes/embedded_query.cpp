#include "engine/shapes/embedded_query.hpp"

#include <fmt/format.h>

#include "parser/sparql/scope.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::shapes {
namespace {

using PatternKind = ast::Pattern::Kind;

/// On one line. Those of sh:prefixes hold. Where they say nothing, the shapes' own and the best known ones do, as in
/// other validators.
std::string declarationsFor(Id holder, ShapesGraph& graph) {
  std::map<std::string, std::string> namespaces(graph.prefixes().begin(), graph.prefixes().end());
  namespaces.insert({{"rdf", std::string(parser::iri::kRdf)},
                     {"xsd", std::string(parser::iri::kXsd)},
                     {"sh", std::string(kSh)},
                     {"rdfs", "http://www.w3.org/2000/01/rdf-schema#"},
                     {"owl", "http://www.w3.org/2002/07/owl#"}});
  std::set<Id> passed;
  Statements next = graph.all(holder, "prefixes");
  std::set<std::string> declared;
  for (std::size_t i = 0; i < next.size(); ++i) {
    const Id ontology = next[i]->object;
    if (!passed.insert(ontology).second) continue;
    std::ranges::copy(graph.all(ontology, graph.iri("http://www.w3.org/2002/07/owl#imports")),
                      std::back_inserter(next));
    for (const Statement* declaration : graph.all(ontology, "declare")) {
      const Statement* prefix = graph.one(declaration->object, "prefix");
      const Statement* space = graph.one(declaration->object, "namespace");
      if (prefix == nullptr || space == nullptr)
        graph.fail(*declaration, "sh:declare needs sh:prefix and sh:namespace");
      const std::string name(graph[prefix->object].text());
      if (declared.insert(name).second) namespaces[name] = graph[space->object].text();
    }
  }
  std::string text = fmt::format("BASE <{}> ", graph.base().empty() ? "urn:weir:shapes" : graph.base());
  for (const auto& [prefix, space] : namespaces) text += fmt::format("PREFIX {}: <{}> ", prefix, space);
  return text;
}

std::string withPath(std::string text, std::string_view path) {
  constexpr std::string_view kName = "PATH";
  for (std::size_t at = text.find(kName, 1); at != std::string::npos && !path.empty(); at = text.find(kName, at + 1)) {
    const char next = text[at + kName.size()];
    if ((text[at - 1] != '$' && text[at - 1] != '?') || parser::isAlnum(next) || next == '_') continue;
    text.replace(at - 1, kName.size() + 1, path);
    at += path.size() - 2;
  }
  return text;
}

/// Finds the properties of the patterns that are negated, optional, counted or sliced.
class NegatedLinks {
 public:
  using Visit = std::function<void(const std::string& iri, parser::Span span)>;
  explicit NegatedLinks(Visit visit) : visit_(std::move(visit)) {}

  void walk(const ast::Select& query, bool isNegated) const {
    walk(query.where, isNegated || query.grouped || query.limit || query.offset > 0);
    for (const ast::Binding& binding : query.projection) {
      if (binding.expression) walk(*binding.expression, true);
    }
    for (const ast::Expression& condition : query.having) walk(condition, true);
  }

 private:
  void walk(const ast::Expression& expression, bool isNegated) const {
    if (expression.pattern) walk(*expression.pattern, isNegated);
    for (const ast::Expression& part : expression.arguments) walk(part, isNegated || expression.op != ast::Op::And);
  }
  void walk(const ast::Path& path) const {
    if (path.kind == ast::Path::Kind::Link) visit_(path.iri, path.span);
    if (path.kind == ast::Path::Kind::Negated) return;
    for (const ast::Path& part : path.parts) walk(part);
  }
  void walk(const ast::Pattern& pattern, bool isNegated) const {
    isNegated = isNegated || pattern.kind == PatternKind::Optional || pattern.kind == PatternKind::Minus ||
                pattern.kind == PatternKind::Bind;
    for (const ast::Triple& triple : isNegated ? std::span(pattern.triples) : std::span<const ast::Triple>()) {
      if (triple.path) walk(*triple.path);
      if (triple.predicate.kind == ast::Term::Kind::Iri) visit_(triple.predicate.text, triple.predicate.span);
    }
    if (pattern.expression) walk(*pattern.expression, isNegated);
    if (pattern.query) walk(*pattern.query, isNegated);
    for (const ast::Pattern& part : pattern.parts) walk(part, isNegated);
  }

  Visit visit_;
};

}  // namespace

EmbeddedQuery::EmbeddedQuery(const Statement& statement, ShapesGraph& graph, std::string_view path,
                             const std::optional<std::string>& now)
    : statement_(statement), graph_(graph) {
  parse(declarationsFor(statement.subject, graph) + "\n" + withPath(std::string(graph.stringIn(statement)), path));
  const ast::Rule& query = syntax();
  const std::string_view form = graph.shName(statement.predicate);
  const bool isOfForm = form == "construct"
                            ? query.constructs.has_value()
                            : query.form == (form == "ask" ? ast::Rule::Form::Ask : ast::Rule::Form::Select);
  if (!isOfForm) fail(fmt::format("sh:{} has a query of another form", form));
  if (query.dataset.isRestricted()) fail("its query reads the data graph, and takes no FROM");
  ast::Variables bound;
  ast::addProjected(query.query, bound);
  for (const std::string_view name : bound.names()) variables_.push_back(fmt::format("?{}", name));
  replaceFreshValues(now);
}

void EmbeddedQuery::parse(const std::string& text) {
  try {
    file_ = RuleFile::parse(text, "query", {"query"}, parser::Language::Query);
  } catch (const parser::SyntaxError& error) {
    const std::string_view rest = std::string_view(error.what()).substr(error.place().text().size());
    if (error.place().line <= 1) fail(fmt::format("in its sh:prefixes{}", rest.substr(0, rest.find('\n'))));
    fail(fmt::format("in line {} of its query{}", error.place().line - 1, rest));
  }
}

bool EmbeddedQuery::mentions(std::string_view name) const {
  const std::string& text = file_.source->text;
  return text.find(fmt::format("${}", name)) != std::string::npos ||
         text.find(fmt::format("?{}", name)) != std::string::npos;
}

/// A conclusion must be the same when its solution goes as when it came, so a fresh value follows from the solution.
void EmbeddedQuery::replaceFreshValues(const std::optional<std::string>& now) {
  ast::Variables inScope;
  inScope.add("this");
  ast::addInScope(syntax().query.where, inScope);
  ast::forEachExpression(syntax().query, [&](const ast::Expression& call) {
    if (!ast::isOnceEvaluated(call.op)) return;
    const std::uint64_t start = call.term.span.offset;
    const std::uint64_t length = file_.source->text.find('(', start) + 1 - start;
    const std::string arguments = fmt::format("{}, {}, ?{}", Dictionary::hashText(graph_[statement_.object].text()),
                                              edits_.size(), fmt::join(inScope.names(), ", ?"));
    std::string opening;
    if (call.op == ast::Op::StrUuid) opening = "<urn:weir:work:digest>(" + arguments;
    if (call.op == ast::Op::Uuid) opening = "IRI(CONCAT(\"urn:uuid:\", <urn:weir:work:digest>(" + arguments + "))";
    if (call.op == ast::Op::BNode) opening = "<urn:weir:work:node>(" + arguments + (call.arguments.empty() ? "" : ", ");
    if (call.op == ast::Op::Now && now) opening = "COALESCE(" + *now;
    if (call.op == ast::Op::Rand) fail("a result that depends on RAND() cannot be kept true");
    if (opening.empty())
      fail(
          "only weir validate takes NOW(); a standing shape can read GRAPH <urn:weir:clock> { ?c <urn:weir:now> ?now "
          "}");
    edits_[start] = {length, std::move(opening)};
  });
}

void EmbeddedQuery::checkPreBinding(const std::vector<std::string>& names) const {
  const auto checkTarget = [&](const ast::Term& variable) {
    if (std::ranges::count(names, variable.text) > 0)
      fail(fmt::format("${} is pre-bound, so its query cannot assign it", variable.text));
  };
  const auto checkQuery = [&](const ast::Select& query, bool mustProjectThis) {
    if (query.values) fail("SHACL allows no VALUES in a constraint; use FILTER with IN");
    ast::Variables projected;
    ast::addProjected(query, projected);
    if (mustProjectThis && !projected.contains("this")) fail("each SELECT in a constraint must project $this");
    for (const ast::Binding& binding : query.projection) {
      if (binding.expression) checkTarget(binding.variable);
    }
  };
  checkQuery(syntax().query, syntax().form == ast::Rule::Form::Select);
  ast::forEachPattern(syntax().query, [&](const ast::Pattern& pattern) {
    if (pattern.kind == PatternKind::Minus) fail("SHACL allows no MINUS in a constraint; use FILTER NOT EXISTS");
    if (pattern.kind == PatternKind::Values) fail("SHACL allows no VALUES in a constraint; use FILTER with IN");
    if (pattern.kind == PatternKind::Service) fail("SHACL allows no SERVICE in a constraint");
    if (pattern.kind == PatternKind::Bind) checkTarget(pattern.term);
    if (pattern.query) checkQuery(*pattern.query, true);
  });
}

void EmbeddedQuery::readNegations(const DataView& view, bool isNegated) {
  NegatedLinks([&](const std::string& iri, parser::Span span) {
    // The properties of a collection or an annotation are not written anywhere.
    const std::string_view written = std::string_view(file_.source->text).substr(span.offset, span.length);
    const bool isWritten = written == "a" || written.find(':') != std::string_view::npos;
    if (isWritten && iri != parser::iri::kReifies) edits_[span.offset] = {span.length, view(iri)};
  }).walk(syntax().query, isNegated);
}

std::string EmbeddedQuery::subquery(std::string_view projection) const {
  const bool selects = syntax().form == ast::Rule::Form::Select;
  const std::string& text = file_.source->text;
  std::string out = selects ? "{ " : fmt::format("{{ SELECT {} WHERE ", projection);
  std::uint64_t done = selects ? syntax().span.offset : syntax().query.where.span.offset;
  for (const auto& [offset, edit] : edits_) {
    out.append(text, done, offset - done).append(edit.second);
    done = offset + edit.first;
  }
  return out.append(text, done, syntax().span.offset + syntax().span.length - done).append("\n} ");
}

}  // namespace weir::engine::shapes
