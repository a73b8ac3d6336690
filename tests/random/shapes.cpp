#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "tests/random/shape_generator.hpp"
#include "tests/support/harness.hpp"

// Random shapes on random streams of inserts and deletes, against validation from scratch.
namespace weir::test {
namespace {

using Triples = std::set<std::string>;

std::string textOfTriples(const Triples& triples) { return fmt::format("{}", fmt::join(triples, " ")); }

/// A line for each result about a graph, or about the default graph if `graph` is empty.
Lines resultsIn(Harness& harness, const std::string& graph) {
  return harness
      .query(fmt::format(
          "{}SELECT ?node ?value ?component ?expected {{ GRAPH weir:violations {{ ?r sh:focusNode ?node ; "
          "sh:sourceConstraintComponent ?component ; weir:expected ?expected OPTIONAL {{ ?r sh:value ?value }} "
          "{} }} }}",
          kShapesPrefix, graph.empty() ? "FILTER NOT EXISTS { ?r weir:graph ?g }" : "?r weir:graph " + graph))
      .sorted();
}

void loadShapes(Harness& harness, const std::string& shapes) {
  harness.engine.loadShapes("shapes", kPrologue + std::string(kShapesPrefix) + shapes);
}

/// Changes the triples of a graph in one step.
void changeGraph(Harness& harness, const std::string& graph, Triples& held, ShapeGenerator& generator, bool shrinks) {
  Dice& dice = generator.dice;
  std::string deleted;
  std::string inserted;
  for (unsigned count = dice.below(shrinks ? 6 : 2); count > 0 && !held.empty(); --count)
    deleted += held.extract(std::next(held.begin(), dice.below(held.size()))).value() + " ";
  for (unsigned count = dice.below(5); count > 0; --count) inserted += *held.insert(generator.text('q')).first + " ";
  harness.update(fmt::format("{} DELETE {{ {}}} INSERT {{ {}}} WHERE {{}}", graph.empty() ? "" : "WITH " + graph,
                             deleted, inserted));
}

}  // namespace

TEST_CASE("standing shapes give what validating each graph from scratch does") {
  std::size_t results = 0;
  for (unsigned seed = 0; seed < seedCount(60); ++seed) {
    ShapeGenerator generator(seed);
    const std::string shapes = generator.text('S');
    Harness standing;
    loadShapes(standing, shapes);
    std::map<std::string, Triples> graphs{{"", {}}, {":g", {}}, {":h", {}}};
    for (int step = 1; step <= 18; ++step) {
      const std::string changed = generator.dice.pick({"", "", ":g", ":h"});
      changeGraph(standing, changed, graphs[changed], generator, step > 12);
      if (step % 6 != 0) continue;
      for (const std::string graph : {"", ":g", ":h"}) {
        // A named graph is validated with the default graph, but only for its own focus nodes.
        Triples merged = graphs[graph];
        std::ranges::copy_if(graphs[""], std::inserter(merged, merged.end()),
                             [](const std::string& triple) { return !mentions(triple, " :t "); });
        Harness fresh;
        fresh.update("INSERT DATA { " + textOfTriples(merged) + " }");
        loadShapes(fresh, shapes);
        INFO("seed ", seed, ", step ", step, ", graph ", graph, "\n", shapes, "\n", textOfTriples(merged));
        const Lines expected = resultsIn(fresh, "");
        REQUIRE(resultsIn(standing, graph) == expected);
        results += expected.size();
      }
    }
  }
  CHECK(results > seedCount(500));
}

TEST_CASE("SHACL rules leave what they conclude from scratch") {
  const std::string everything = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";
  for (unsigned seed = 0; seed < seedCount(50); ++seed) {
    ShapeGenerator generator(seed);
    const std::string shapes = generator.text('R', 2);
    // A rule that negates every property negates its own conclusions, and is refused.
    if (mentions(shapes.substr(shapes.find("sh:rule")), "?p ?o") ||
        mentions(shapes.substr(shapes.find("sh:rule")), "sh:closed"))
      continue;
    Harness standing;
    loadShapes(standing, shapes);
    std::map<std::string, Triples> graphs{{"", {}}, {":g", {}}};
    for (int step = 1; step <= 16; ++step) {
      const std::string changed = generator.dice.pick({"", "", ":g"});
      changeGraph(standing, changed, graphs[changed], generator, step > 10);
      if (step % 4 != 0) continue;
      const std::string data =
          fmt::format("INSERT DATA {{ {} GRAPH :g {{ {} }} }}", textOfTriples(graphs[""]), textOfTriples(graphs[":g"]));
      Harness fresh;
      fresh.update(data);
      loadShapes(fresh, shapes);
      INFO("seed ", seed, ", step ", step, "\n", shapes, "\n", data);
      REQUIRE(standing.query(everything).sorted() == fresh.query(everything).sorted());
      for (const auto& entry : graphs) REQUIRE(resultsIn(standing, entry.first) == resultsIn(fresh, entry.first));
    }
  }
}

TEST_CASE("a focus node that a rule concludes, and that fails the rule's condition, settles") {
  for (const std::string subject :
       {"[ sh:path :q ] ; sh:condition :Small", "[ sh:path :q ; sh:nodes [ sh:filterShape :Small ] ]"}) {
    Harness harness;
    loadShapes(harness,
               ":S sh:targetSubjectsOf :t ; sh:property [ sh:path :p ; sh:minCount 1 ] ; "
               "sh:rule [ sh:predicate :t ; sh:object 1 ; sh:subject " +
                   subject +
                   " ], [ sh:subject sh:this ; sh:predicate :q ; sh:object [ sh:path [ sh:oneOrMorePath :p ] ] ] . "
                   ":Small sh:property [ sh:path :q ; sh:lessThan :q ] .");
    harness.update("INSERT DATA { :a :t 1 ; :p :c . :c :q :c }");
    CHECK(harness.query("SELECT ?s { ?s :t 1 }").sorted() == Lines{":a", ":c"});
    CHECK(resultsIn(harness, "").size() == 1);
  }
}

TEST_CASE("a unit is rejected just if it would bring a violation, and then leaves no trace") {
  const std::vector<std::vector<std::string>> policies{
      {}, {"--rdf-operations=event"}, {"--ttl=3s"}, {"--latest-by=http://example.org/key"}};
  const std::string watcher = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";
  const std::string violations =
      std::string(kShapesPrefix) + "SELECT ?r { GRAPH weir:violations { ?r a sh:ValidationResult } }";
  std::array<std::size_t, 2> verdicts{};
  for (unsigned seed = 0; seed < seedCount(16); ++seed) {
    ShapeGenerator generator(seed);
    const std::string shapes = generator.text('S', 1);
    std::vector<std::string> options = policies[seed % policies.size()];
    std::vector<std::string> accepted;
    const auto replayed = [&] {
      auto harness = std::make_unique<Harness>(options);
      loadShapes(*harness, shapes);
      harness->rules(watcher);
      for (const std::string& unit : accepted) harness->push(unit);
      return harness;
    };
    std::vector<std::string> rejecting = options;
    rejecting.emplace_back("--on-violation=reject");
    Harness guarded(rejecting);
    loadShapes(guarded, shapes);
    guarded.rules(watcher);
    for (int step = 0; step < 10; ++step) {
      const std::string unit =
          fmt::format("{} {{ {} {} :e{} sosa:resultTime {} ; :key {} }}", generator.dice.pick({"", "", ":g"}),
                      generator.text('q'), generator.text('q'), step, step, generator.dice.below(2));
      INFO("seed ", seed, "\n", shapes, "\n", fmt::format("{}", fmt::join(accepted, "\n")), "\n", unit);
      const std::unique_ptr<Harness> plain = replayed();
      plain->advanceTo(step);
      plain->rules(violations, "violations");
      const Lines expected = plain->push(unit).sorted();
      const bool violates = std::ranges::count(expected, "_") > 0;
      Lines got;
      const std::string error = errorOf([&] { got = guarded.push(unit); });
      ++verdicts.at(violates ? 1 : 0);
      REQUIRE(mentions(error, "violates the shapes") == violates);
      REQUIRE(guarded.take().empty());
      if (!violates) {
        REQUIRE(got.sorted() == expected);
        accepted.push_back(unit);
      }
      REQUIRE(guarded.query(watcher).sorted() == replayed()->query(watcher).sorted());
    }
  }
  CHECK(std::ranges::min(verdicts) > seedCount(20));
}

}  // namespace weir::test
