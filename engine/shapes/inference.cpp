#include "engine/shapes/inference.hpp"

#include <fmt/format.h>

#include "engine/rdf/number.hpp"

namespace weir::engine::shapes {
namespace {

/// `blank` gives a variable for the label of a blank node.
std::string templateCode(const ast::Term& term, const std::function<std::string(const std::string&)>& blank) {
  switch (term.kind) {
    case ast::Term::Kind::Variable: return "?" + term.text;
    case ast::Term::Kind::Blank: return blank(term.text);
    case ast::Term::Kind::String: return quoted(term.text);
    case ast::Term::Kind::LangString: return quoted(term.text) + "@" + std::string(term.tag());
    case ast::Term::Kind::Typed: return quoted(term.text) + "^^" + wholeData(std::string(term.tag()));
    case ast::Term::Kind::Triple:
      return fmt::format("<<( {} {} {} )>>", templateCode(term.parts()[0], blank), templateCode(term.parts()[1], blank),
                         templateCode(term.parts()[2], blank));
    default: return wholeData(term.text);
  }
}

}  // namespace

double Inference::orderOf(Id node) {
  const Statement* order = graph_.one(node, "order");
  if (order == nullptr) return 0;
  const Value& number = graph_[order->object];
  if (!number.isNumeric() || !std::isfinite(toDouble(number))) graph_.fail(*order, "sh:order must be a number");
  return toDouble(number);
}

void Inference::noteWriter(const std::string& predicate, Order order) {
  Writers& writers = writers_[predicate];
  writers = {std::min(writers.first, order), std::max(writers.last, order)};
}

void Inference::add(Id shape, const std::string& focus) {
  for (const Statement* link : graph_.all(shape, "rule")) {
    const Id node = link->object;
    if (graph_.isTrue(node, "deactivated")) continue;
    Rule& rule = all_.emplace_back(Rule{shape, node, focus, {orderOf(shape), orderOf(node)}});
    if (const Statement* text = graph_.one(node, "construct")) {
      for (const ast::GraphTemplate& part : rule.query.emplace(sparql_.queryOf(*text)).syntax().constructs.value()) {
        for (const ast::Triple& triple : part.triples)
          noteWriter(triple.predicate.isVariable() ? "" : wholeData(triple.predicate.text), rule.order);
      }
      continue;
    }
    for (const std::string_view part : {"subject", "predicate", "object"}) {
      if (graph_.one(node, part) == nullptr)
        graph_.fail(*link, "a rule needs sh:construct, or else sh:subject, sh:predicate and sh:object");
    }
    const Id predicate = graph_.one(node, "predicate")->object;
    const bool isConstant = graph_[predicate].type == Type::Iri && predicate != graph_.sh("this");
    noteWriter(isConstant ? graph_.code(predicate) : "", rule.order);
  }
}

std::string Inference::earlier(std::string_view iri, Order order) {
  std::string plain = wholeData(iri);
  const Writers own = writers_[plain];
  const Writers any = writers_[""];
  if (std::max(own.last, any.last) < order) return plain;
  std::string asserted = fmt::format("<{}{}>", parser::iri::kAssertedPrefix, iri);
  if (std::min(own.first, any.first) >= order) return asserted;
  const auto [entry, isNew] = earlier_.try_emplace({plain, order});
  if (isNew) {
    entry->second = rules_.fresh("earlier");
    rules_.add("asserted", fmt::format("?s {} ?o", entry->second), fact("?s", asserted, "?o"));
  }
  return entry->second;
}

Constraints& Inference::constraintsAt(Order order) {
  const DataView view = [this, order](std::string_view iri) { return earlier(iri, order); };
  return constraints_.try_emplace(order, graph_, rules_, sparql_, view).first->second;
}

/// A blank node of the template is the same whenever the same solution holds.
void Inference::translateConstruct(Rule& rule, EmbeddedQuery& query) {
  query.readNegations([&](std::string_view iri) { return earlier(iri, rule.order); }, false);
  std::vector<std::string> variables = query.variables();
  if (!query.binds("?this")) variables.emplace_back("?this");
  rule.body += sparql_.bindShape(query, rule.shape) + query.subquery(fmt::format("{}", fmt::join(variables, " ")));
  std::map<std::string, std::string> blanks;
  const auto blank = [&](const std::string& label) {
    const auto [entry, isNew] = blanks.try_emplace(label, newVariable());
    if (isNew) {
      rule.body += fmt::format("BIND (<urn:weir:work:node>({}, {}, {}) AS {}) ", graph_.code(rule.node), blanks.size(),
                               fmt::join(variables, ", "), entry->second);
    }
    return entry->second;
  };
  for (const ast::GraphTemplate& part : query.syntax().constructs.value()) {
    for (const ast::Triple& triple : part.triples) {
      rule.head.push_back({templateCode(triple.subject, blank), templateCode(triple.predicate, blank),
                           templateCode(triple.object, blank)});
    }
  }
}

void Inference::translate(Rule& rule) {
  const std::string focus = fact("?this", rule.focus);
  std::string conditions;
  for (const Statement* condition : graph_.all(rule.node, "condition")) {
    for (const Statement* shape : graph_.isList(condition->object) ? graph_.members(*condition) : Statements{condition})
      conditions += constraintsAt(rule.order).settledConformance(graph_.shapeIn(*shape), focus, "?this");
  }
  rule.body = "{ " + focus + conditions + "} ";
  if (rule.query) return translateConstruct(rule, *rule.query);
  const auto valueOf = [&](std::string_view part) {
    return evaluate(*graph_.one(rule.node, part), rule.order, rule.body, 0);
  };
  rule.head.push_back({valueOf("subject"), valueOf("predicate"), valueOf("object")});
  if (rule.head[0][1].starts_with('"'))
    graph_.fail(*graph_.one(rule.node, "predicate"), "a predicate cannot be a literal");
}

void Inference::write(Rule& rule) {
  std::string head;
  for (const auto& [subject, predicate, object] : rule.head) {
    head += fmt::format("{} {} {} . ", subject, predicate, object);
    for (const auto& [key, working] : earlier_) {
      if (key.second <= rule.order || (key.first != predicate && predicate[0] != '?')) continue;
      const std::string chosen = newVariable();
      rule.body +=
          fmt::format("BIND (IF(sameTerm({}, {}), {}, ?weir_none) AS {}) ", predicate, key.first, subject, chosen);
      head += fmt::format("{} {} {} . ", chosen, working, object);
    }
  }
  const bool isNamed = graph_[rule.node].type == Type::Iri;
  rules_.add(rules_.uniqueName(isNamed ? graph_.nameOf(rule.node) : graph_.nameOf(rule.shape) + "/rule"), head,
             rule.body, rule.query ? rule.query->prologue() : "");
}

void Inference::finish() {
  for (Rule& rule : all_) translate(rule);
  for (auto& entry : constraints_) entry.second.finish();
  for (Rule& rule : all_) write(rule);
}

}  // namespace weir::engine::shapes
