#include <fmt/format.h>

#include "engine/plan/planner.hpp"
#include "engine/rdf/term_writer.hpp"
#include "engine/ruleset/rule_file.hpp"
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

/// A change of some facts, in one step.
struct Edit {
  /// Changes `facts` at random.
  static Edit of(Facts& facts, Dice& dice, bool shrinks, const std::function<std::string()>& fact) {
    Edit edit;
    for (unsigned count = dice.below(shrinks ? 4 : 2); count > 0 && !facts.empty(); --count) {
      edit.deleted.insert(facts.extract(std::next(facts.begin(), dice.below(facts.size()))));
    }
    for (unsigned count = dice.below(shrinks ? 2 : 5); count > 0; --count)
      facts.insert(*edit.inserted.insert(fact()).first);
    return edit;
  }
  std::string text() const {
    return fmt::format("DELETE {{ {} }} INSERT {{ {} }} WHERE {{}}", joined(deleted), joined(inserted));
  }

  Facts deleted;
  Facts inserted;
};

void change(Harness& harness, Facts& facts, Dice& dice, bool shrinks, const std::function<std::string()>& fact) {
  harness.update(Edit::of(facts, dice, shrinks, fact).text());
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

std::string word(Dice& dice, char kind) {
  return kind == 'r' ? dice.pick({":a", ":b", ":c", ":d", ":e"})
                     : dice.pick(kind == 'p' ? Lines{":p", ":q", ":r"} : Lines{":u", ":v"});
}

struct RandomRules {
  RandomRules(Dice& dice, bool isLibrary) {
    const auto expand = [&](char kind) { return word(dice, kind); };
    for (unsigned i = 0; i < (isLibrary ? 4 : 6); ++i) {
      std::string rule = dice.fill(i < 4 ? kRecursive : kNegating, expand);
      // A rule that may conclude any predicate cannot be stratified beside negation.
      while (!isLibrary && mentions(rule, "?r")) rule = dice.fill(kRecursive, expand);
      strata[i / 4].push_back(parse(rule).rules[0]);
      text += "# @maintained\n" + rule + " ;\n";
    }
  }

  std::string text;
  Strata strata{2};
};

const std::vector<std::string> kFacts{
    "%r %p %r .", "%r %p %r .", "%r :p %r .", "GRAPH :g { %r %p %r }", "GRAPH :h { %r :p %r }", "%p a :Transitive ."};

void tryRules(unsigned seed, bool isLibrary) {
  Dice dice(seed);
  const RandomRules rules(dice, isLibrary);
  const TemporaryFolder folder;
  Harness harness;
  Facts facts;
  for (int step = 0; step < 20; ++step) {
    change(harness, facts, dice, step >= 10,
           [&] { return dice.fill(kFacts, [&](char kind) { return word(dice, kind); }); });
    if (step < static_cast<int>(seed % 3) * 3) continue;
    if (step == static_cast<int>(seed % 3) * 3)
      harness.engine.run({isLibrary ? "-E" : "-r", folder.write("rules.rq", kPrologue + rules.text)});
    INFO("seed ", seed, ", step ", step, "\n", rules.text, joined(facts));
    REQUIRE(harness.query(kEverything).sorted() == Fixpoint(facts, rules.strata, isLibrary).lines());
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

TEST_CASE("large steps leave what small ones do, and two threads leave it in the same order as one") {
  constexpr unsigned kIslands = 250;
  for (unsigned seed = 0; seed < seedCount(10); ++seed) {
    Dice dice(seed);
    const RandomRules rules(dice, seed % 2 == 0);
    const std::string& text = rules.text;
    // A constant in a conclusion would join the islands into one, with millions of derivations.
    if (mentions(text, ", :a }") || mentions(text, ":b }")) continue;
    const TemporaryFolder folder;
    const std::string file = folder.write("rules.rq", kPrologue + text);
    const std::string option = seed % 2 == 0 ? "-E" : "-r";
    Harness small({option, file});
    Harness one({option, file});
    Harness two({"--threads=2", option, file});
    std::vector<Facts> islands(kIslands);
    for (int step = 0; step < 8; ++step) {
      Edit all;
      for (unsigned island = 0; island < kIslands; ++island) {
        const auto expand = [&](char kind) { return word(dice, kind) + (kind == 'r' ? std::to_string(island) : ""); };
        const Edit edit = Edit::of(islands[island], dice, step >= 5, [&] {
          return dice.fill({kFacts.begin(), kFacts.end() - 1}, expand);
        });
        small.update(edit.text());
        all.deleted.insert(edit.deleted.begin(), edit.deleted.end());
        all.inserted.insert(edit.inserted.begin(), edit.inserted.end());
      }
      for (Harness* harness : {&small, &one, &two}) {
        if (step == 2) harness->push(":q a :Transitive .");
        if (harness != &small) harness->update(all.text());
      }
      INFO("seed ", seed, ", step ", step, "\n", text);
      REQUIRE(two.query(kEverything) == one.query(kEverything));
      REQUIRE(two.query(kEverything).sorted() == small.query(kEverything).sorted());
    }
  }
}

TEST_CASE("large steps under intersections of classes leave what small ones do") {
  for (unsigned seed = 0; seed < seedCount(2); ++seed) {
    Dice dice(seed);
    const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 8 : 120)); };
    std::string ontology;
    for (int i = 0; i < 8; ++i) {
      ontology += dice.fill({":c%n owl:intersectionOf (:c%n :c%n) .", ":d%n owl:intersectionOf (:c%n :c%n) .",
                             ":d%n owl:intersectionOf (:c%n :c%n :c%n :d%n) ."},
                            expand);
    }
    Harness small({"-E", "owl2rl"});
    Harness large({"-E", "owl2rl", seed % 2 == 0 ? "--threads=1" : "--threads=2"});
    for (Harness* harness : {&small, &large}) harness->push(ontology);
    Facts facts;
    for (int step = 0; step < 4; ++step) {
      const Facts before = facts;
      for (int part = 0; part < 150; ++part) {
        change(small, facts, dice, step == 3, [&] {
          return dice.fill({step == 2 && dice.oneIn(9) ? "GRAPH :g { :s%m a :c%n }" : ":s%m a :c%n ."}, expand);
        });
      }
      Edit all;
      std::ranges::set_difference(before, facts, std::inserter(all.deleted, all.deleted.end()));
      std::ranges::set_difference(facts, before, std::inserter(all.inserted, all.inserted.end()));
      large.update(all.text());
      INFO("seed ", seed, ", step ", step, "\n", ontology);
      REQUIRE(large.query(kEverything).sorted() == small.query(kEverything).sorted());
    }
  }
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

TEST_CASE("whether eq-ref sleeps makes no difference to anything that is read") {
  const std::map<char, Lines> words{
      {'i', {":a", ":b", ":c", ":p"}},
      {'c', {":A", ":B", ":C"}},
      {'p', {":p", ":q", ":r", ":p", ":q", "owl:differentFrom", "owl:sameAs"}},
      {'l', {"1", "1.0"}},
      {'k', {"owl:TransitiveProperty", "owl:FunctionalProperty", "owl:IrreflexiveProperty", "owl:AsymmetricProperty"}}};
  std::vector<std::string> axioms = kAxioms;
  axioms.insert(axioms.end(), {"%p owl:propertyDisjointWith %p .", "%p owl:equivalentProperty %p .",
                               "%p owl:sameAs :r .", ":all a owl:AllDifferent ; owl:members :twice ."});
  const std::string watcher = "SELECT * { { ?s a|:p|:q|:r ?o } UNION { GRAPH ?g { ?s a|:p|:q|:r ?o } } }";
  const auto namesIn = [](Harness& harness) {
    std::set<std::string> names;
    for (const std::string& message : std::exchange(harness.messages, {}))
      names.insert(message.substr(0, message.find('\n')));
    return names;
  };
  for (unsigned seed = 0; seed < seedCount(20); ++seed) {
    Dice dice(seed);
    Harness lazy({"-E", "owl2rl"});
    Harness awake({"-E", "owl2rl"});
    awake.query(kEverything);
    const std::string lists = fmt::format(
        ":properties rdf:first :p ; rdf:rest :last . :last rdf:first {} ; rdf:rest () . "
        ":twice rdf:first :a ; rdf:rest :again . :again rdf:first :a ; rdf:rest () .",
        dice.pick(words.at('p')));
    std::vector<std::string> held;
    std::string history;
    for (int step = 0; step <= 16; ++step) {
      const bool deletes = step > 8 && dice.below(2) == 0;
      if (!deletes)
        held.push_back(step == 0 ? lists : dice.fill(axioms, [&](char kind) { return dice.pick(words.at(kind)); }));
      const std::string update =
          deletes ? "DELETE DATA { " + dice.pick(held) + " }" : "INSERT DATA { " + held.back() + " }";
      history += update + "\n";
      INFO("seed ", seed, "\n", history);
      for (Harness* harness : {&lazy, &awake}) harness->update(update);
      REQUIRE(namesIn(lazy) == namesIn(awake));
      REQUIRE(lazy.query(watcher).sorted() == awake.query(watcher).sorted());
    }
    REQUIRE(mentions(lazy.engine.network(NetworkFormat::Text), "asleep"));
    REQUIRE(lazy.query(kEverything).sorted() == awake.query(kEverything).sorted());
  }
}

TEST_CASE("a lazy rule wakes for whatever could see its conclusions") {
  const Lines readers{"SELECT * { :a owl:sameAs ?o }",
                      "SELECT * { :a ?p :a }",
                      "SELECT * { :a !:p :a }",
                      "SELECT * { :a ^owl:sameAs/:p ?o }",
                      "SELECT * { ?x :q* ?y FILTER (?x = :p) }",
                      "SELECT * { ?s :p ?o FILTER EXISTS { ?s owl:sameAs ?s } }"};
  for (const std::string& reader : readers) {
    INFO(reader);
    for (const bool isStanding : {false, true}) {
      Harness harness({"-E", "owl2rl"});
      harness.push(":a :p :b .");
      CHECK((isStanding ? harness.rules(reader) : harness.query(reader)).size() == 1);
    }
  }
  Harness own;
  own.rules(
      "# @maintained @lazy\nINSERT { ?s :q ?o } WHERE { ?s :p ?o } ;\n# @maintained\nINSERT { ?s :r ?o } WHERE { ?s :q "
      "?o }");
  own.push(":a :p :b .");
  CHECK(own.holds(":a :r :b"));
  Harness copying({"-E", "owl2rl"});
  copying.update("INSERT DATA { GRAPH :g { :a :p :b } } ; MOVE :g TO :h ; DELETE DATA { GRAPH :h { :a :p :b } }");
  CHECK(copying.holds("GRAPH :h { :a owl:sameAs :a }"));
}

}  // namespace weir::test
