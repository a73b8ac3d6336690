#include "engine/plan/planner.hpp"

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

#include <map>

#include "engine/plan/durations.hpp"
#include "engine/plan/translator.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

using End = Translator::End;

/// Calls `visit` with the four terms of each quad of a template. The graph is None for the default graph.
template <class Visit>
void forEachQuad(const ast::Template& graphs, const ast::Term& defaultGraph, const Visit& visit) {
  for (const ast::GraphTemplate& graph : graphs) {
    for (const ast::Triple& triple : graph.triples) {
      visit(std::array{&triple.subject, &triple.predicate, &triple.object,
                       graph.graph.isNone() ? &defaultGraph : &graph.graph});
    }
  }
}

class RulePlanner {
 public:
  RulePlanner(const ast::Rule& rule, const Surroundings& surroundings)
      : rule_(rule), surroundings_(surroundings), translator_(rule, surroundings), algebra_(translator_.algebra()) {}

  RulePlan run() {
    const ast::Select& query = rule_.query;
    Translator::Selection selection = translator_.select(query, translator_.outermost(), true);
    if (query.orderBy.empty()) {
      plan_.offset = query.offset;
      plan_.limit = query.limit.value_or(UINT64_MAX);
    }
    if (rule_.form == ast::Rule::Form::Describe) describe(selection);
    if (rule_.form == ast::Rule::Form::Ask) selection = {selection.relation, {}, {}};
    plan_.isOneGroup = query.grouped && query.groupBy.empty();
    plan_.matchesEvents = countEventPatterns(query) > 0;
    plan_.hold = hold();
    plan_.reportsEachArrival = plan_.hold == 0 && rule_.dataset.has(ast::Window::Access::Inline) && !query.grouped &&
                               !query.distinct && rule_.stream == ast::Rule::Stream::Inserted &&
                               rule_.form != ast::Rule::Form::Ask;
    selection.relation = translator_.inGraph(std::move(selection.relation), translator_.outermost());
    chooseColumns(selection);
    for (std::size_t i = 0; surroundings_.instans && i < plan_.identity; ++i)
      plan_.columns.push_back(algebra_.text(columns_[i]));
    plan_.storedNames = algebra_.storedNames(columns_);
    plan_.stateKeys = std::move(translator_.stateKeys);
    plan_.source = algebra_.project(std::move(selection.relation), columns_);
    const PassContext context{surroundings_.terms, surroundings_.time, false, plan_.matchesEvents,
                              surroundings_.isOfFormat1};
    rewrite(plan_.source, context, surroundings_.ruleName, surroundings_.onPass);
    if (rule_.deletes) plan_.deletes = quads(*rule_.deletes, rule_.with);
    if (rule_.inserts) plan_.inserts = quads(*rule_.inserts, rule_.with);
    if (rule_.constructs) plan_.constructs = quads(*rule_.constructs, {});
    plan_.blanks = static_cast<std::uint32_t>(blanks_.size());
    return std::move(plan_);
  }

 private:
  Nanoseconds hold() const {
    const ast::Term& written = rule_.annotations.hold;
    if (written.isNone()) return 0;
    const parser::SourceText& source = surroundings_.source;
    const Nanoseconds duration = parseDuration(written.text).value_or(0);
    if (duration <= 0) throw source.error(written.span, "@for must be followed by a duration above 0", kDurationHint);
    if (plan_.matchesEvents) {
      throw source.error(written.span, "@for cannot time a rule with an event pattern, whose matches last no time",
                         "wait within the pattern, as in: EVENT {...} SEQ NOT EVENT {...}");
    }
    if (rule_.stream == ast::Rule::Stream::Deleted)
      throw source.error(written.span, "@for cannot time a DSTREAM, whose rows have stopped holding");
    return duration;
  }

  std::uint32_t column(Name name) {
    const auto [at, isNew] = columnOf_.try_emplace(name, static_cast<std::uint32_t>(columns_.size()));
    if (isNew) columns_.push_back(name);
    return at->second;
  }

  void chooseColumns(const Translator::Selection& selection) {
    columns_.reserve(kUsualVariables);
    for (const Name name : selection.projected) {
      column(name);
      plan_.variables.push_back(algebra_.text(name));
    }
    const bool goesByRow = rule_.query.grouped || rule_.query.distinct || rule_.form == ast::Rule::Form::Ask ||
                           rule_.form == ast::Rule::Form::Describe || plan_.hold > 0 ||
                           (!rule_.dataset.windows.empty() && !plan_.reportsEachArrival);
    for (const Name name : goesByRow ? Names{} : Algebra::namesOf(selection.relation)) {
      if (!algebra_.isHidden(name)) column(name);
    }
    if (translator_.partName != Algebra::kNoName) plan_.partColumn = column(translator_.partName);
    plan_.choosing = translator_.choosing;
    if (plan_.choosing) column(translator_.matchNumber);
    plan_.identity = columns_.size();
    for (const Translator::Ordering& key : selection.order) {
      // A row that holds may have many solutions, and so no one value for what it does not show.
      if (plan_.hold == 0 || columnOf_.contains(key.name)) plan_.order.push_back({column(key.name), key.descending});
    }
    plan_.width = columns_.size();
  }

  /// The concise bounded description: the triples of each resource, and of the blank nodes that they lead to.
  void describe(Translator::Selection& selection) {
    const Translator::Context context = translator_.outermost();
    if (plan_.offset > 0 || plan_.limit != UINT64_MAX) {
      const Names names = Algebra::namesOf(selection.relation);
      const operation::Slice slice{0, {}, std::exchange(plan_.offset, 0), std::exchange(plan_.limit, UINT64_MAX)};
      const PlanPtr sliced =
          translator_.keyed(algebra_.memory(slice, selection.relation, names), "describe", rule_.span.offset, names);
      selection.relation = {Algebra::read(sliced, names, selection.relation)};
    }
    std::vector<End> described;
    for (const ast::Term& term : rule_.described) described.push_back(translator_.end(term));
    for (const Name name : described.empty() ? selection.projected : Names{}) described.push_back({name});
    const Names names{algebra_.hidden(), algebra_.hidden(), algebra_.hidden()};
    const Name resource = algebra_.hidden();
    Relation resources;
    for (const End end : described) {
      for (Block block : end.isConstant() ? unitRelation() : selection.relation) {
        block.assign(resource, end.isConstant() ? Expr::constant(end.term) : block[end.name].operand.expr());
        resources.push_back(std::move(block));
      }
    }
    Relation edges = translator_.triple({resource}, {names[kPredicate]}, {names[kSubject]}, context);
    for (Block& edge : edges) edge.body.filters.push_back(Expr::of(Op::IsBlank, edge[names[kSubject]].operand.expr()));
    const Relation reached = translator_.closure(resources, edges, resource, names[kSubject], true, context);
    const PlanPtr subjects = algebra_.memory(operation::Set{}, reached, {names[kSubject]});
    selection = {algebra_.join({Algebra::read(subjects, {names[kSubject]}, {})},
                               translator_.triple({names[kSubject]}, {names[kPredicate]}, {names[kObject]}, context)),
                 names,
                 {}};
    plan_.constructs.push_back({{Operand::variable(kSubject), Operand::variable(kPredicate), Operand::variable(kObject),
                                 Operand::constant(id::kDefaultGraph)},
                                0});
  }

  QuadTemplate quads(const ast::Template& graphs, const ast::Term& defaultGraph) {
    QuadTemplate made;
    forEachQuad(graphs, defaultGraph,
                [&](const std::array<const ast::Term*, 4>& terms) { made.push_back(quadOf(terms)); });
    return made;
  }

  TemplateQuad quadOf(std::span<const ast::Term* const> terms) {
    TemplateQuad quad{{}, 0, terms[kSubject]->span.offset};
    for (const ast::Term* term : terms) {
      if (term->isBlank()) quad.blanks |= 1U << quad.terms.size();
      quad.terms.push_back(operand(*term));
    }
    if (const std::span parts = terms[kObject]->parts(); !parts.empty() && quad.terms[kObject].isUnbound())
      quad.object.push_back(quadOf(std::array{&parts[kSubject], &parts[kPredicate], &parts[kObject]}));
    return quad;
  }

  Operand operand(const ast::Term& term) {
    if (term.isNone()) return Operand::constant(id::kDefaultGraph);
    if (term.isBlank()) {
      return Operand::variable(
          blanks_.try_emplace(term.text, static_cast<std::uint32_t>(blanks_.size())).first->second);
    }
    if (!term.isVariable()) return Operand::constant(internTerm(term, surroundings_.terms));
    const auto found = columnOf_.find(algebra_.name(term.text));
    return found == columnOf_.end() || found->second >= plan_.identity ? Operand{} : Operand::variable(found->second);
  }

  const ast::Rule& rule_;
  const Surroundings& surroundings_;
  Translator translator_;
  Algebra& algebra_;
  RulePlan plan_;
  Names columns_;
  boost::container::small_flat_map<Name, std::uint32_t, 8> columnOf_;
  std::map<std::string, std::uint32_t> blanks_;
};

/// Whether a block only joins triples and constant tables, so that Overlay atoms can stand for its triples.
bool isConjunctive(const Block& block) {
  return std::all_of(block.body.atoms.begin(), block.body.atoms.end(), [](const Atom& atom) {
    return atom.readsStore() || (atom.kind == Atom::Kind::Memory && atom.plan->as<operation::Values>() != nullptr);
  });
}

/// Adds to a rule's solutions on the default graph those that a named graph brings about, and names that graph `world`.
Relation overlay(Relation plain, const ast::Rule& rule, Translator& translator, Name world) {
  if (std::all_of(plain.begin(), plain.end(), isConjunctive)) {
    for (Block& block : plain) {
      for (Atom& atom : block.body.atoms) {
        if (!atom.readsStore() || atom.terms[kGraph] != Operand::constant(id::kDefaultGraph)) continue;
        atom.kind = Atom::Kind::Overlay;
        atom.terms[kGraph] = block.declare(world);
      }
    }
    return plain;
  }
  Algebra& algebra = translator.algebra();
  Relation merged = translator.select(rule.query, {{}, world, true}, true).relation;
  std::erase_if(merged, [&](const Block& block) { return block[world].operand.isUnbound(); });
  Names variables = Algebra::namesOf(plain);
  std::erase_if(variables, [&](Name name) { return algebra.isHidden(name); });
  Block own = algebra.single(std::move(merged), variables);
  own.body.filters.push_back(Expr::of(Op::Bound, own[world].operand.expr()));
  const PlanPtr known = algebra.memory(operation::Set{}, plain, variables);
  plain.push_back(Translator::semiJoin(std::move(own), variables, known, false));
  return plain;
}

}  // namespace

Id internTerm(const ast::Term& term, Dictionary& terms) {
  switch (term.kind) {
    case ast::Term::Kind::Iri:
      if (!term.text.starts_with(parser::iri::kBlankConstant)) return terms.iri(term.text);
      return terms.blank(term.text.substr(parser::iri::kBlankConstant.size()));
    case ast::Term::Kind::String: return terms.string(term.text);
    case ast::Term::Kind::LangString: return terms.intern(term.text, terms.language(term.tag()));
    case ast::Term::Kind::Typed: return terms.intern(term.text, terms.iri(term.tag()));
    case ast::Term::Kind::Triple:
      return terms.triple(
          {internTerm(term.parts()[0], terms), internTerm(term.parts()[1], terms), internTerm(term.parts()[2], terms)});
    default: return id::kUnbound;
  }
}

RulePlan planRule(const ast::Rule& rule, const Surroundings& surroundings) {
  return RulePlanner(rule, surroundings).run();
}

Branches planMaintained(const ast::Rule& rule, const Surroundings& surroundings, bool overlays) {
  Translator translator(rule, surroundings);
  Relation relation = translator.select(rule.query, translator.outermost(), true).relation;
  const Name world = translator.algebra().hidden();
  if (rule.annotations.isPerGraph) {
    relation = Algebra::unite(std::move(relation), translator.inNamedGraphs(world));
  } else if (overlays && !rule.dataset.isRestricted() && rule.with.isNone()) {
    relation = overlay(std::move(relation), rule, translator, world);
  }
  Branches source;
  for (Block& block : relation) {
    Operands output;
    const Operand home = block.scope.contains(world) ? block[world].operand : Operand::constant(id::kDefaultGraph);
    if (rule.inserts) {
      forEachQuad(*rule.inserts, rule.with, [&](const std::array<const ast::Term*, 4>& terms) {
        for (const ast::Term* term : terms)
          output.push_back(term->isNone() ? home : translator.operandIn(block, *term));
      });
    } else {
      for (const Atom& atom : block.body.atoms) {
        if (atom.readsStore()) output.insert(output.end(), atom.terms.begin(), atom.terms.end());
      }
    }
    source.push_back(translator.algebra().branch(std::move(block), std::move(output)));
  }
  std::size_t width = 0;
  for (const Branch& branch : source) width = std::max(width, branch.output.size());
  for (Branch& branch : source) branch.output.resize(width);
  rewrite(source, {surroundings.terms, surroundings.time, true}, surroundings.ruleName, surroundings.onPass);
  return source;
}

}  // namespace weir::engine
