#include "tests/support/harness.hpp"

namespace weir::test {
namespace {

std::string event(const std::string& graph, int time, const std::string& rest) {
  return graph + " { " + graph + " sosa:resultTime " + std::to_string(time) + " ; " + rest + " }\n";
}

}  // namespace

TEST_CASE("the clock is unbound at first, stops where something expires, and is hidden from GRAPH ?g") {
  Harness harness({"--ttl=10s"});
  CHECK(harness
            .rules("SELECT ?now { GRAPH weir:clock { weir:clock weir:now ?now } } ; SELECT ?g { GRAPH ?g { ?s weir:now "
                   "?o } }")
            .empty());
  CHECK(harness.push(event(":a", 5, ":v 1") + event(":b", 2000000000, ":v 1")) == Lines{"5", "15", "2000000000"});
}

TEST_CASE("expiry takes back only the unit's own assertions, with their entailments") {
  Harness harness({"-E", "rdfs", "--ttl=10s", "--ttl=http://example.org/Slow=1m"});
  harness.push(":Slow rdfs:subClassOf :Thing . :g { :kept :p 1 }");
  harness.push(
      ":g { :a sosa:resultTime 0 . :kept :p 1 . :shared :p 1 } :g { :b sosa:resultTime 5 . :shared :p 1 }" +
      event(":h", 5, "a :Slow") +
      event(":i", 5,
            "<http://www.ontologydesignpatterns.org/cp/owl/eventprocessing.owl#hasEventObjectExpirationTime> 7"));
  harness.advanceTo(7);
  CHECK(!harness.holds("GRAPH :i {}"));
  harness.advanceTo(14);
  CHECK(harness.query("SELECT ?s { GRAPH :g { ?s :p 1 } }").sorted() == Lines{":kept", ":shared"});
  harness.advanceTo(64);
  CHECK(harness.query("SELECT ?s { GRAPH :g { ?s :p 1 } }") == Lines{":kept"});
  CHECK(harness.holds("GRAPH :h { :h a :Thing }"));
  harness.advanceTo(65);
  CHECK(!harness.holds("GRAPH :h {}"));
}

TEST_CASE("what rules make expires like a unit") {
  Harness harness({"--ttl=10s", "--rdf-operations=event"});
  harness.rules(
      "INSERT { GRAPH :made { ?e sosa:resultTime ?t } GRAPH :state { ?e :seen true } } WHERE { GRAPH :in { ?e "
      "sosa:resultTime ?t } }");
  harness.push(event(":in", 3, ":v 1"));
  harness.advanceTo(12);
  CHECK(harness.holds("GRAPH :made {}"));
  harness.advanceTo(13);
  CHECK(harness.query("SELECT ?g { GRAPH ?g {} }") == Lines{":state"});
}

TEST_CASE("a rule that comes to share a window sees the triples that no rule had read there") {
  Harness harness;
  harness.rules("SELECT (SUM(?v) AS ?sum) FROM STREAM : [RANGE 20s STEP 10s] { ?e :v ?v }");
  harness.push(event(":a", 11, ":v 1 ; :w 10") + event(":b", 12, ":v 2 ; :w 20"));
  CHECK(harness.advanceTo(20) == Lines{"3"});
  harness.rules("SELECT (SUM(?w) AS ?sum) FROM STREAM : [RANGE 20s STEP 10s] { ?e :w ?w }", "w");
  harness.rules("SELECT (COUNT(*) AS ?n) FROM STREAM : [RANGE 20s STEP 10s] { ?s ?p ?o }", "all");
  harness.push(event(":c", 21, ":v 4 ; :w 40"));
  CHECK(harness.advanceTo(30) == Lines{"7", "70", "9"});
  CHECK(harness.advanceTo(40) == Lines{"4", "40", "3"});
}

TEST_CASE("a rule that comes to share a window also sees the events that wait for its next end") {
  Harness harness;
  harness.rules("SELECT (SUM(?v) AS ?sum) FROM STREAM : [RANGE 20s STEP 10s] { ?e :v ?v }");
  CHECK(harness.push(event(":a", 11, ":w 10 ; :v 1") + event(":b", 21, ":w 20 ; :v 2")) == Lines{"1"});
  harness.rules("SELECT (SUM(?w) AS ?sum) FROM STREAM : [RANGE 20s STEP 10s] { ?e :w ?w }", "w");
  CHECK(harness.advanceTo(30) == Lines{"3", "30"});
  CHECK(harness.advanceTo(40) == Lines{"2", "20"});
}

TEST_CASE("late units reach ordinary rules only, with one warning") {
  Harness harness;
  harness.rules(
      "SELECT ?v { GRAPH ?g { ?e :v ?v } } ; SELECT (SUM(?v) AS ?sum) FROM STREAM : [RANGE 100s] { ?e :v ?v }");
  CHECK(harness.push(event(":a", 50, ":v 1") + event(":b", 49, ":v 2") + event(":c", 48, ":v 4") +
                     event(":d", 50, ":v 8")) == Lines{"1", "2", "4", "8"});
  CHECK(harness.advanceTo(100) == Lines{"9"});
  REQUIRE(harness.messages.size() == 1);
  CHECK_MENTIONS(harness.messages[0], "<input>:3:1: warning: a unit of 49 is late");
}

TEST_CASE("a unit too far ahead is malformed, and does not move the clock") {
  Harness harness({"--max-jump=1h", "--on-error=skip"});
  harness.rules("SELECT ?v { GRAPH ?g { ?e :v ?v } }");
  CHECK(harness.push(event(":a", 0, ":v 1") + event(":b", 3601, ":v 2") + event(":c", 3600, ":v 3")) ==
        Lines{"1", "3"});
  REQUIRE(harness.messages.size() == 1);
  CHECK_MENTIONS(harness.messages[0], "--max-jump");
}

TEST_CASE("a query joins several windows with stored graphs, and sees entailments") {
  Harness harness({"-E", "rdfs", "--rdf-operations=event"});
  harness.update("INSERT DATA { :Smoke rdfs:subClassOf :Alarm . :room :floor 3 }");
  harness.rules(
      "SELECT (weir:seconds(weir:windowEnd()) AS ?end) ?floor ?v FROM NAMED WINDOW :short ON :alarm [RANGE 10s]\n"
      "FROM NAMED WINDOW :long ON STREAM :heat [RANGE 30s STEP 10s]\n"
      "{ WINDOW :short { ?a a :Alarm ; :in ?room } WINDOW :long { ?h :v ?v ; :in ?room } ?room :floor ?floor }");
  harness.push(event(":heat1", 1, ":v 80 ; :in :room"));
  CHECK(harness.push(event(":alarm1", 25, "a :Smoke ; :in :room") + event(":alarm2", 35, "a :Smoke ; :in :room")) ==
        Lines{"30 3 80"});
  CHECK(harness.advanceTo(1000).empty());
}

TEST_CASE("a rule file that is refused leaves no window behind") {
  const std::string rule = "SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON : [RANGE 10s] { WINDOW :w { ?e :v ?v } }";
  Harness harness;
  CHECK_THROWS_AS(harness.rules(rule + " ; ASK { WINDOW :undeclared {} }"), Error);
  harness.push(event(":a", 1, ":v 1") + event(":b", 25, ":v 1"));
  harness.rules(rule);
  harness.push(event(":c", 26, ":v 1"));
  CHECK(harness.advanceTo(30) == Lines{"1"});
}

TEST_CASE("an event has its own entailments, and not those of an earlier one in its graph") {
  for (const std::string graph : {":g", ""}) {
    Harness harness({"-E", "rdfs", "--channel=http://example.org/c"});
    harness.push(":A rdfs:subClassOf :B .");
    harness.rules("SELECT ?t FROM NAMED WINDOW :w ON :c [RANGE 5s] { WINDOW :w { ?x a :B ; sosa:resultTime ?t } }");
    Lines seen;
    for (const char* body : {"{ :x sosa:resultTime 1 ; a :A }", "{ :x sosa:resultTime 30 ; :k 1 }",
                             "{ :x sosa:resultTime 60 ; a :A }", "{ :y sosa:resultTime 99 }"}) {
      for (const std::string& line : harness.push(graph + body)) seen.push_back(line);
    }
    CHECK(seen == Lines{"1", "60"});
  }
}

TEST_CASE("--channel and --time-property") {
  Harness harness({"--channel=http://example.org/feed", "--time-property=http://example.org/at"});
  harness.rules("SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :feed [ELEMENTS 2] { WINDOW :w { ?e :at ?t } }");
  CHECK(harness.push(":a :at 1 . :b sosa:resultTime 2 . :c :at 3 .") == Lines{"2"});
}

TEST_CASE("a filter may compare events, and the store is read when the match completes") {
  Harness harness({"--rdf-operations=event"});
  harness.rules(
      "# @select first\nCONSTRUCT { ?a :rose ?y } WHERE {\n"
      "WINDOW { EVENT ?a { ?e :v ?x } SEQ EVENT ?b { ?f :v ?y FILTER (?y > ?x) } } ('PT1M'^^xsd:duration, sliding) ?a "
      ":isWatched true }");
  CHECK(harness.push(event(":a", 1, ":v 1") + event(":b", 2, ":v 5") + event(":c", 3, ":v 2")).empty());
  CHECK(harness.update("INSERT DATA { :b :isWatched true . :c :isWatched true }").empty());
  CHECK(harness.push(event(":d", 4, ":v 3") + event(":e", 5, ":v 9")) == Lines{":c :rose 3", ":b :rose 9"});
}

TEST_CASE("an aggregate over a pattern counts all its matches so far") {
  Harness harness({"--rdf-operations=event"});
  harness.rules("SELECT ?k (COUNT(*) AS ?n) { WINDOW { EVENT ?a { ?e :k ?k } } (1, count) } GROUP BY ?k");
  CHECK(harness.push(event(":a", 1, ":k 7") + event(":b", 2, ":k 7")) == Lines{"7 1", "7 2"});
}

TEST_CASE("too many partial matches end the run, with the rule's name") {
  Harness harness({"--max-partial-matches=5"});
  harness.rules(
      "# @name hoarder\nASK { WINDOW { EVENT ?a { ?e :v ?v } SEQ EVENT ?b { ?f :never ?w } } ('PT10S'^^xsd:duration, "
      "sliding) }");
  for (int time = 0; time < 100; time += 2) harness.push(event(":a", time, ":v 1"));
  const std::string error = errorOf([&] { harness.push(event(":a", 99, ":v 1")); });
  CHECK(error == "rule \"hoarder\" failed: its pattern has more than 5 partial matches (--max-partial-matches)");
}

TEST_CASE("the keywords of windows and patterns stay usable as names") {
  Harness harness;
  harness.rules(
      "PREFIX window: <http://example.org/> PREFIX seq: <http://example.org/> SELECT ?event ?step { ?event "
      "window:range seq:on , ?step }");
  CHECK(harness.push(":a :range :on .") == Lines{":a :on"});
}

}  // namespace weir::test
