#include "tests/support/harness.hpp"

#include <array>

namespace weir::test {

TEST_CASE("quads go in and come out as terms") {
  Harness harness;
  harness.rules("CONSTRUCT { GRAPH ?g { ?s :q ?o } } WHERE { GRAPH ?g { ?s :p ?o } }");
  std::vector<Result> results;
  harness.engine.onResult([&](const Result& result) { results.push_back(result); });
  const Term text{Term::Kind::Literal, "hei", "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString", "fi"};
  harness.engine.push({{Term::blank("x"), Term::iri("http://example.org/p"), text, Term::iri("urn:g")}});
  REQUIRE(results.size() == 1);
  CHECK(results[0].rule == "rules");
  CHECK((results[0].quads ==
         std::vector<Quad>{{Term::blank("x"), Term::iri("http://example.org/q"), text, Term::iri("urn:g")}}));
  CHECK_MENTIONS(errorOf([&] {
                   harness.engine.push({{Term::iri("a> <b"), Term::iri("urn:p"), text, {}}});
                 }),
                 "not an absolute IRI");
  CHECK_MENTIONS(errorOf([&] { harness.engine.push({{text, Term::iri("urn:p"), text, {}}}); }), "as a subject");
}

TEST_CASE("a file is read by its suffix, as events or as background") {
  const TemporaryFolder folder;
  Engine engine(Options{.policy = Options::eventPolicy(), .rowBase = "urn:"});
  std::vector<Result> results;
  engine.onResult([&](const Result& result) { results.push_back(result); });
  engine.loadRuleFile("alerts", folder.write("a.rq", "# @name hot\nSELECT ?v { ?s <urn:max> ?v . ?row <urn:v> ?v }"));
  CHECK(engine.rulesOf("alerts").at(0).variables == std::vector<std::string>{"v"});
  engine.pushFile(folder.write("limits.ttl", "<urn:a> <urn:max> 2 ."), {.isBackground = true});
  engine.pushFile(folder.write("rows.csv", "v,w\n1,0\n2,0\n"));
  REQUIRE(results.size() == 1);
  CHECK(results[0].file == "alerts");
  CHECK(linesOf(results[0]) == Lines{"2"});
  CHECK(engine.query("SELECT * { ?s ?p ?o }").rows.size() == 1);
}

TEST_CASE("a cancelled push ends after its unit, and a cancelled query leaves nothing") {
  Engine engine;
  engine.onResult([&](const Result&) { engine.cancel(); });
  engine.loadRules("second", "SELECT * { ?s ?p 2 }");
  CHECK(errorOf([&] { engine.push("<urn:a> <urn:p> 1 . <urn:a> <urn:p> 2, 3 . <urn:a> <urn:p> 4 ."); }) == "cancelled");
  CHECK(engine.query("SELECT * { ?s ?p ?o }").rows.size() == 3);

  std::string product;
  for (int i = 0; i < 9; ++i) product += "?s ?p ?o" + std::to_string(i) + " . ";
  for (const char* form : {"SELECT *", "CONSTRUCT { [] ?p ?o0 }"}) {
    engine.onPulse([&] { engine.cancel(); });
    CHECK(errorOf([&] { engine.query(form + ("{" + product + "}")); }) == "cancelled");
    engine.onPulse({});
    CHECK(engine.query("CONSTRUCT WHERE { ?s ?p 1 }").quads.size() == 1);
  }
}

TEST_CASE("unloading stops a rule, and takes its conclusions back") {
  Harness harness({"--changes"});
  harness.rules(
      "# @maintained\nINSERT { ?s :q ?o } WHERE { ?s :p ?o } ;\n"
      "SELECT ?o FROM NAMED WINDOW :w ON : [RANGE 1s] { WINDOW :w { ?s :p ?o } }",
      "derive");
  harness.rules("SELECT ?o { ?s :q ?o }", "watch");
  CHECK(harness.push(":a :p 1 . :g { :a :p 2 ; sosa:resultTime 0 }") == Lines{"1"});
  CHECK_MENTIONS(errorOf([&] { harness.rules("ASK {}", "watch"); }), "loaded already");
  harness.engine.unloadRules("derive");
  CHECK(harness.advanceTo(5) == Lines{"gone 1"});
  harness.engine.unloadRules("watch");
  CHECK(harness.push(":a :q 2 .").empty());
  CHECK_MENTIONS(errorOf([&] { harness.engine.unloadRules("watch"); }), "no rules named");
}

TEST_CASE("an extension function can be defined, and can fail") {
  Harness harness;
  harness.engine.defineFunction("http://example.org/twice",
                                [](const std::vector<Term>& arguments) -> std::optional<Term> {
                                  if (arguments.at(0).kind != Term::Kind::Literal) return {};
                                  return Term::literal(arguments[0].value + arguments[0].value);
                                });
  CHECK(harness.query("SELECT (:twice(1 + 1) AS ?x) (:twice(:a) AS ?y) {}") == Lines{"'22' -"});
  CHECK_MENTIONS(errorOf([&] { harness.query("SELECT (:twice() AS ?x) {}"); }), "<http://example.org/twice>: ");
}

TEST_CASE("errors come back with their kind and place") {
  Engine engine;
  try {
    engine.push("\n  nonsense .");
    FAIL("it was accepted");
  } catch (const Error& error) {
    CHECK((error.kind() == Error::Kind::Syntax));
    CHECK(error.line() == 2);
    CHECK(error.column() == 3);
  }
  CHECK_MENTIONS(errorOf([] { Engine({"--tll=5s"}); }), "did you mean --ttl?");
  CHECK(engine.query("ASK {}").answer.value_or(false));
}

TEST_CASE("typed options set the policy, entailment and time") {
  Engine engine(Options{
      .entailment = {"rdfs"}, .timeProperties = {":at"}, .ttl = std::chrono::seconds(5), .reportsChanges = true});
  Lines heard;
  engine.onResult([&](const Result& result) { heard.push_back(linesOf(result).at(0)); });
  engine.loadRules("things", kPrologue + "SELECT ?x { ?x a :Thing }");
  engine.push(kPrologue + ":Pump rdfs:subClassOf :Thing . :a a :Pump ; :at 1 . :b a :Pump ; :at 7 .");
  CHECK(heard == Lines{":a", "gone :a", ":b"});

  Engine ofEvents(Options{.policy = Options::eventPolicy()});
  ofEvents.push("<urn:a> <urn:p> 1 .");
  CHECK_FALSE(ofEvents.query("ASK { ?s ?p ?o }").answer.value_or(true));
  CHECK_MENTIONS(errorOf([] { Engine(Options{.entailment = {"rdfz"}}); }), "there is no library");
  CHECK_MENTIONS(errorOf([] { Engine(Options{.ttl = std::chrono::seconds(-1)}); }), "Options::ttl is negative");
}

TEST_CASE("JSON and JSON-LD are pushed under their options") {
  const TemporaryFolder folder;
  const std::string context = folder.write("c.jsonld", R"({"@context": {"@vocab": "urn:row:"}})");
  Engine engine(Options{.rowBase = "urn:row:", .jsonEvents = "/e", .contexts = {{"urn:context", context}}});
  engine.push(R"({"v": 0, "e": [{"v": 1}]})", Format::Json);
  engine.push(R"({"@context": "urn:context", "v": 0, "e": [{"v": 2}]})", Format::JsonLd);
  CHECK(engine.query("SELECT * { ?s <urn:row:v> ?v }").rows.size() == 2);
  CHECK_MENTIONS(errorOf([] { Engine(Options{.jsonEvents = "e"}); }), "Options::jsonEvents");
  CHECK_MENTIONS(errorOf([&] { Engine(Options{.contexts = {{"urn:c", context + "x"}}}); }), "Options::contexts");
}

TEST_CASE("triple terms and directions go in and come out as terms") {
  const Term arabic{Term::Kind::Literal, "a\n\"", "http://www.w3.org/1999/02/22-rdf-syntax-ns#dirLangString",
                    "ar--rtl"};
  const Term p = Term::iri("urn:p");
  const Term inner = Term::triple(Term::blank("b"), p, arabic);
  const Term outer = Term::triple(p, p, inner);
  CHECK(outer.parts()[2] == inner);
  CHECK(inner.parts() == std::array{Term::blank("b"), p, arabic});
  CHECK(arabic.direction() == "rtl");
  Engine engine;
  engine.push({{Term::blank("b"), p, outer, {}}});
  const Result result = engine.query("SELECT ?t ?o { ?b ?p ?t, <<( ?p ?p <<( ?b ?p ?o )>> )>> }");
  CHECK(result.rows == std::vector<Row>{{outer, arabic}});
  CHECK_MENTIONS(errorOf([&] { Term::triple(inner, p, p); }), "allowed as a subject");
  CHECK_MENTIONS(errorOf([&] { p.parts(); }), "is not a triple term");
  CHECK_MENTIONS(errorOf([&] {
                   engine.push({{p, p, {Term::Kind::Triple, "<<( <urn:p> )>>", {}, {}}, {}}});
                 }),
                 "a predicate");
}

TEST_CASE("shapes are loaded, replaced and unloaded") {
  const std::string shape =
      kPrologue + "PREFIX sh: <http://www.w3.org/ns/shacl#> :S sh:targetSubjectsOf :p ; sh:nodeKind ";
  Engine engine(Options{.rejectsViolations = true});
  engine.push(kPrologue + ":a :p 1 .");
  engine.loadShapes("s", shape + "sh:BlankNode .");
  CHECK(linesOf(engine.violations()).size() == 1);
  CHECK_MENTIONS(errorOf([&] {
                   engine.push({{Term::iri("urn:b"), Term::iri("http://example.org/p"), Term::literal("x"), {}}});
                 }),
                 "<urn:b>: expected a blank node");
  CHECK_MENTIONS(errorOf([&] { engine.loadShapes("s", shape + "1 ."); }), "s:2:");
  CHECK(linesOf(engine.violations()).size() == 1);
  engine.loadShapes("s", shape + "sh:IRI .");
  CHECK(engine.violations().rows.empty());
  engine.unloadShapes("s");
  CHECK_MENTIONS(errorOf([&] { engine.unloadShapes("s"); }), "no shapes named");
}

TEST_CASE("a braced list of strings is still a command line") {
  const std::string policy = "--rdf-operations=event";
  for (Engine& engine : std::array{Engine({policy}), Engine({policy, "--changes"}), Engine{{"-E", "rdf", policy}}}) {
    engine.push("<urn:a> <urn:p> 1 .");
    CHECK_FALSE(engine.query("ASK { <urn:a> ?p 1 }").answer.value_or(true));
  }
}

TEST_CASE("what a callback throws comes out after the engine has finished") {
  Harness harness;
  harness.rules("SELECT ?o { ?s :p ?o } ; INSERT { ?s :q ?o } WHERE { ?s :p ?o }");
  harness.engine.onResult([&](const Result&) { harness.engine.push(""); });
  CHECK_MENTIONS(errorOf([&] { harness.push(":a :p 1 ."); }), "a callback must not");
  CHECK(harness.holds(":a :q 1"));
}

}  // namespace weir::test
