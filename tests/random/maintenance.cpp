#include <fmt/format.h>

#include "engine/plan/planner.hpp"
#include "engine/rdf/term_writer.hpp"
#include "engine/runtime/rule_file.hpp"
#include "tests/random/plain_evaluator.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"

namespace weir::test {
namespace {

using engine::Dictionary;
using Quads = std::set<engine::Quad>;
using Facts = std::set<std::string>;
using Strata = std::vector<std::vector<ast::Rule>>;

const std::string kEverything = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";

std::string joined(const Facts& facts) { return fmt::format("{}", fmt::join(facts, "\n")); }

engine::RuleFile parse(const std::string& text) {
  return engine::RuleFile::parse(kPrologue + text, "rules", {"rules"}, parser::Language::Rules);
}

/// Changes some facts at random, in one step.
void change(Harness& harness, Facts& facts, Dice& dice, bool shrinks, const std::function<std::string()>& fact) {
  Facts deleted;
  Facts inserted;
  for (unsigned count = dice.below(shrinks ? 4 : 2); count > 0 && !facts.empty(); --count) {
    deleted.insert(facts.extract(std::next(facts.begin(), dice.below(facts.size()))));
  }
  for (unsigned count = dice.below(shrinks ? 2 : 5); count > 0; --count) facts.insert(*inserted.insert(fact()).first);
  harness.update(fmt::format("DELETE {{ {} }} INSERT {{ {} }} WHERE {{}}", joined(deleted), joined(inserted)));
}

/// The closure of some facts by applying rules until nothing is new.
class Fixpoint {
 public:
  Fixpoint(const Facts& facts, const Strata& strata, bool overlays) {
    add(parse("INSERT DATA { " + joined(facts) + " }").rules[0], {{}}, engine::id::kDefaultGraph);
    for (const auto& rules : strata) close(rules, engine::id::kDefaultGraph);
    for (const char* name : {"http://example.org/g", "http://example.org/h"}) {
      if (overlays) close(strata[0], terms_.iri(name));
    }
  }

  Lines lines() {
    Lines all;
    const auto word = [&](Id term) {
      return term == engine::id::kDefaultGraph ? "-" : shortForm(toTerm(terms_[term]));
    };
    for (const engine::Quad& quad : quads_) {
      if (terms_[quad[0]].isResource())
        all.push_back(fmt::format("{} {} {} {}", word(quad[0]), word(quad[1]), word(quad[2]), word(quad[3])));
    }
    return all.sorted();
  }

 private:
  Term toTerm(const engine::Value& value) const {
    const std::string text(value.text());
    return value.isLiteral() ? Term::literal(text, std::string(terms_[value.tag].text())) : Term::iri(text);
  }

  void add(const ast::Rule& rule, const Solutions& solutions, Id home) {
    for (Solution solution : solutions) {
      const auto term = [&](const ast::Term& written) {
        return written.isVariable() ? solution[written.text] : engine::internTerm(written, terms_);
      };
      for (const ast::GraphTemplate& graph : *rule.inserts) {
        for (const ast::Triple& triple : graph.triples) {
          const engine::Quad quad{term(triple.subject), term(triple.predicate), term(triple.object),
                                  graph.graph.isNone() ? home : term(graph.graph)};
          if (std::count(quad.begin(), quad.end(), 0) == 0) quads_.insert(quad);
        }
      }
    }
  }

  /// A named graph gets the solutions that it and the default graph have together, but the default graph alone has not.
  void close(const std::vector<ast::Rule>& rules, Id graph) {
    for (std::size_t size = SIZE_MAX; size != quads_.size();) {
      size = quads_.size();
      for (const ast::Rule& rule : rules) {
        const Solutions plain = PlainEvaluator(terms_, quads_).run(rule);
        if (graph == engine::id::kDefaultGraph) {
          add(rule, plain, graph);
          continue;
        }
        Quads merged = quads_;
        for (const engine::Quad& quad : quads_) {
          if (quad[3] == engine::id::kDefaultGraph) merged.insert({quad[0], quad[1], quad[2], graph});
        }
        Solutions own = PlainEvaluator(terms_, merged).run(rule, graph);
        for (const Solution& solution : plain) own.erase(std::find(own.begin(), own.end(), solution));
        add(rule, own, graph);
      }
    }
  }

  Dictionary terms_;
  Quads quads_;
};

const std::vector<std::string> kRecursive{
    "INSERT { ?x %p ?y } WHERE { ?x %p ?y }",
    "INSERT { ?y %p ?x } WHERE { ?x %p ?y }",
    "INSERT { ?x %p ?z } WHERE { ?x %p ?y . ?y %p ?z }",
    "INSERT { ?x :p ?z } WHERE { ?x :p ?y . ?y :p ?z }",
    "INSERT { ?y :q ?z } WHERE { ?x :p ?y . ?x :q ?z FILTER (!sameTerm(?x, ?y)) }",
    "INSERT { ?x ?r ?z } WHERE { ?r a :Transitive . ?x ?r ?y . ?y ?r ?z }",
    "INSERT { ?x %p ?x , :a } WHERE { ?x %p ?y ; %p ?z FILTER (?y != ?z) }",
    "INSERT { ?x %p ?y } WHERE { ?x %p+ ?y }",
    "INSERT { ?x %p ?y } WHERE { { ?x %p ?y } UNION { ?y %p ?x } }",
    "INSERT { ?x %p ?y } WHERE { ?x %p ?y FILTER EXISTS { ?y %p ?z } }",
    "INSERT { ?x %p :b } WHERE { { SELECT DISTINCT ?x { ?x %p ?y } } }"};
const std::vector<std::string> kNegating{
    "INSERT { ?x %u ?y } WHERE { ?x %p ?y FILTER NOT EXISTS { ?y %p ?x } }",
    "INSERT { ?x %u ?z } WHERE { ?x %u ?y . ?y %p ?z MINUS { ?z %p :a } }",
    "INSERT { ?x %u ?n } WHERE { { SELECT ?x (COUNT(*) AS ?n) { ?x %p ?y } GROUP BY ?x } }",
    "INSERT { ?x %u ?y } WHERE { ?y %u ?x OPTIONAL { ?x %p ?z } FILTER (!BOUND(?z)) }",
    "INSERT { ?x %u ?z } WHERE { ?x %u ?y . ?y %u ?z FILTER NOT EXISTS { ?x %p ?w FILTER (?w != ?z) } }",
    "INSERT { GRAPH ?g { ?x %u ?y } } WHERE { GRAPH ?g { ?x %p ?y } FILTER NOT EXISTS { ?x %p ?y } }"};

void tryRules(unsigned seed, bool isLibrary) {
  Dice dice(seed);
  const auto expand = [&](char kind) {
    return kind == 'r' ? dice.pick({":a", ":b", ":c", ":d", ":e"})
                       : dice.pick(kind == 'p' ? Lines{":p", ":q", ":r"} : Lines{":u", ":v"});
  };
  std::string text;
  Strata strata(2);
  for (unsigned i = 0; i < (isLibrary ? 4 : 6); ++i) {
    std::string rule = dice.fill(i < 4 ? kRecursive : kNegating, expand);
    // A rule that may conclude any predicate cannot be stratified beside negation.
    while (!isLibrary && mentions(rule, "?r")) rule = dice.fill(kRecursive, expand);
    strata[i / 4].push_back(parse(rule).rules[0]);
    text += "# @maintained\n" + rule + " ;\n";
  }
  const TemporaryFolder folder;
  Harness harness;
  Facts facts;
  for (int step = 0; step < 20; ++step) {
    change(harness, facts, dice, step >= 10, [&] {
      return dice.fill({"%r %p %r .", "%r %p %r .", "%r :p %r .", "GRAPH :g { %r %p %r }", "GRAPH :h { %r :p %r }",
                        "%p a :Transitive ."},
                       expand);
    });
    if (step < static_cast<int>(seed % 3) * 3) continue;
    if (step == static_cast<int>(seed % 3) * 3)
      harness.engine.run({isLibrary ? "-E" : "-r", folder.write("rules.rq", kPrologue + text)});
    INFO("seed ", seed, ", step ", step, "\n", text, joined(facts));
    REQUIRE(harness.query(kEverything).sorted() == Fixpoint(facts, strata, isLibrary).lines());
  }
  harness.engine.unloadRules("rules");
  REQUIRE(harness.query(kEverything).sorted() == Fixpoint(facts, {}, false).lines());
}

const std::vector<std::string> kAxioms{"%i a %c .",
                                       "%i a %c .",
                                       "%i %p %i .",
                                       "%i %p %i .",
                                       "%i %p %l .",
                                       "GRAPH :g { %i a %c }",
                                       "GRAPH :g { %i %p %i }",
                                       "GRAPH :h { %c rdfs:subClassOf %c }",
                                       "%c rdfs:subClassOf %c .",
                                       "%c owl:equivalentClass %c .",
                                       "%c a owl:Class .",
                                       "%p rdfs:subPropertyOf %p .",
                                       "%p rdfs:domain %c .",
                                       "%p rdfs:range %c .",
                                       "%p owl:inverseOf %p .",
                                       "%p a %k .",
                                       "%i owl:sameAs %i .",
                                       "%c owl:onProperty %p .",
                                       "%c owl:someValuesFrom %c .",
                                       "%c owl:allValuesFrom %c .",
                                       "%c owl:hasValue %i .",
                                       "%c owl:maxCardinality 1 .",
                                       "%c owl:intersectionOf :classes .",
                                       "%c owl:unionOf :classes .",
                                       "%p owl:propertyChainAxiom :properties .",
                                       "%c owl:hasKey :properties .",
                                       "%c owl:disjointWith %c ."};

}  // namespace

TEST_CASE("maintained rules agree with a fixpoint from scratch") {
  for (unsigned seed = 0; seed < seedCount(150); ++seed) tryRules(seed, false);
}

TEST_CASE("a library applies to each named graph with the default graph, as a fixpoint from scratch does") {
  for (unsigned seed = 0; seed < seedCount(100); ++seed) tryRules(seed, true);
}

TEST_CASE("on random ontologies, adding and deleting leaves what loading the remainder gives") {
  const std::string lists =
      ":classes rdf:first :A ; rdf:rest :more . :more rdf:first :B ; rdf:rest () .\n"
      ":properties rdf:first :p ; rdf:rest :last . :last rdf:first :q ; rdf:rest () .\n";
  const std::vector<std::vector<std::string>> libraries{
      {"-E", "owl2rl"}, {"-E", "rdfs"}, {"-E", "owl2rl", "-E", "owl-extra"}, {"-E", "pdstar"}, {"-E", "rhodf"}};
  const std::map<char, Lines> words{
      {'i', {":a", ":b", ":c", ":d"}},
      {'c', {":A", ":B", ":C", ":D"}},
      {'p', {":p", ":q", ":r"}},
      {'l', {"1", "1.0", "'s'"}},
      {'k',
       {"owl:TransitiveProperty", "owl:SymmetricProperty", "owl:FunctionalProperty", "owl:InverseFunctionalProperty"}}};
  for (unsigned seed = 0; seed < seedCount(20); ++seed) {
    Dice dice(seed);
    Harness harness(libraries[seed % libraries.size()]);
    harness.push(lists);
    Facts facts;
    for (int step = 1; step <= 32; ++step) {
      change(harness, facts, dice, step > 16,
             [&] { return dice.fill(kAxioms, [&](char kind) { return dice.pick(words.at(kind)); }); });
      if (step % 4 != 0) continue;
      Harness fresh(libraries[seed % libraries.size()]);
      fresh.update("INSERT DATA { " + lists + joined(facts) + " }");
      INFO("seed ", seed, ", step ", step, "\n", joined(facts));
      REQUIRE(harness.query(kEverything).sorted() == fresh.query(kEverything).sorted());
    }
  }
}

}  // namespace weir::test
