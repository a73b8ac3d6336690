#include <doctest/doctest.h>

#include "tests/support/harness.hpp"

// An empty or short result with a likely cause gets one warning with its place, and a correct run gets none.
namespace weir::test {
namespace {

constexpr const char* kReadings =
    ":in-1 { :r1 a :Reading ; :by :pump ; :value '21.5' ; :n 1 ; sosa:resultTime 1 } "
    ":in-2 { :r2 a :Reading ; :by :fan ; :value '30.5' ; :n 2 ; sosa:resultTime 20 }";

Lines warningsOf(const std::string& rules, const std::string& data = kReadings) {
  Harness harness({"--rdf-operations=event"});
  harness.rules(rules);
  harness.push(data);
  harness.engine.endInput();
  return harness.messages;
}

void checkWarning(const Lines& messages, const std::string& place, const std::string& part) {
  REQUIRE_MESSAGE(messages.size() == 1, messages, " for ", part);
  CHECK_MENTIONS(messages[0], place + ": warning: ");
  CHECK_MENTIONS(messages[0], part);
}

Lines warningsOfQuery(const std::string& query) {
  Harness harness;
  std::string data = ":hall a :Room ; :area '12' . :g { :a :b :c }";
  for (int i = 0; i < 100; ++i)
    data += " :hall :near :hall" + std::to_string(i) + " . :hall" + std::to_string(i) + " :area '3' .";
  harness.push(data);
  harness.query(query);
  return harness.messages;
}

}  // namespace

TEST_CASE("a rule for the classes of RDFS is no slip where the data has those of OWL") {
  CHECK(warningsOf("SELECT ?c { ?c a <http://www.w3.org/2000/01/rdf-schema#Class> }",
                   ":Room a <http://www.w3.org/2002/07/owl#Class> .")
            .empty());
}

TEST_CASE("each likely cause of an empty result gets one warning") {
  struct Case {
    std::string rules, place, part;
  };
  const std::vector<Case> cases{
      {"SELECT * { GRAPH ?g { ?r :n ?count } FILTER (?cuont > 1) }", "2:46", "did you mean ?count?"},
      {"SELECT * { GRAPH ?g { ?r :n ?n FILTER (?g != :x) } }", "2:40", "the variable of a GRAPH"},
      {"SELECT * { GRAPH ?g { ?r :n ?n { ?r :by ?s FILTER (?n > 1) } } }", "2:52", "another group"},
      {"SELECT * { BIND (?n + 1 AS ?m) GRAPH ?g { ?r :n ?n } }", "2:18", "later in this one"},
      {"SELECT ?g (SUM(?n) AS ?sum) { GRAPH ?g { ?r :n ?n } } GROUP BY ?g HAVING (?sum > 1)", "2:75",
       "HAVING comes before"},
      {"CONSTRUCT { ?r :m ?numbr } WHERE { GRAPH ?g { ?r :n ?number } }", "2:19", "did you mean ?number?"},
      {"CONSTRUCT { ?r :m 1 . ?n :of ?r } WHERE { GRAPH ?g { ?r :n ?n } }", "2:23", "subject is 1, a literal"},
      {"INSERT { GRAPH ?v { ?r :m 1 } } WHERE { GRAPH ?g { ?r :value ?v } }", "2:21", "graph is \"21.5\""},
      {"INSERT { 'x' :m ?r } WHERE { GRAPH ?g { ?r :n ?n } }", "2:10", "a literal cannot be a subject"},
      {"INSERT { GRAPH weir:clock { ?r :m 1 } } WHERE { GRAPH ?g { ?r :n ?n } }", "2:16", "the engine's own"},
      {"# @maintained\nINSERT { ?n :of ?r } WHERE { GRAPH ?g { ?r :n ?n } }", "3:1", "subject is 1, a literal"},
      {"SELECT * { GRAPH ?g { ?r :value ?v } FILTER REGEX(?v, '(a') }", "2:55", "no valid regular expression"},
      {"SELECT * { GRAPH ?g { ?r :value ?v } FILTER (?v > 25) }", "2:46",
       "error for every row, such as the one with \"21.5\""},
      {"SELECT * { GRAPH ?g { ?r :by ?s } FILTER REGEX(?s, 'pump') }", "2:42", "STR()"},
      {"CONSTRUCT { ?i :m 1 } WHERE { GRAPH ?g { ?r :n ?n } BIND (IRI(CONCAT('urn:', ?n)) AS ?i) }", "2:59",
       "this BIND was an error"},
      {"SELECT * { EVENT { ?a :n ?n } SEQ EVENT { ?b :value ?v FILTER (?v > ?n) } }", "2:64",
       "this filter was an error"},
      {"SELECT * { STREAM :out- [NOW] { ?r :n ?n } }", "2:19", "one was in the graph <http://example.org/in-1>"},
      {"SELECT * FROM :rooms { ?s ?p ?o }", "2:15", "nothing has loaded the graph <http://example.org/rooms>"},
      {"SELECT * { GRAPH ?g { ?r :Value ?v } }", "2:26", "in the same case"},
      {"SELECT * { GRAPH ?g { ?r a sosa:Reading } }", "2:28", "it has <http://example.org/Reading>"},
      {"SELECT (COUNT(*) AS ?c) { GRAPH ?g { ?r sosa:value ?v } }", "2:41", "check the PREFIX"}};
  for (const auto& [rules, place, part] : cases) checkWarning(warningsOf(rules), place, part);
}

TEST_CASE("windows and patterns say why they got no events") {
  const std::string window = "SELECT * FROM STREAM :in- [RANGE 5s] { ?r ?p ?n }";
  const std::string pattern = "SELECT * { EVENT { ?r ?p ?n } }";
  const std::string dated = ":in-1 { :r :at '2026-01-01T00:00:00Z'^^xsd:dateTime }";
  checkWarning(warningsOf(window, dated), "2:22",
               "--time-property names the property, which may be <http://example.org/at>");
  checkWarning(warningsOf(pattern, dated), "2:12", "no unit had a time");
  checkWarning(warningsOf(window, ":in-1 { :r :n 1 } :x { :r sosa:resultTime 1 }"), "2:22",
               "no graph on <http://example.org/in-> had a time");
  for (const char* data :
       {":in-1 { :r :n 1 } :in-1 sosa:resultTime 1 .", ":in-1 sosa:resultTime 1 . :in-1 { :r :n 1 }"}) {
    checkWarning(warningsOf(window, data), "2:22", "--input-elements");
    checkWarning(warningsOf(pattern, data), "2:12", "--input-elements");
  }
}

TEST_CASE("a query's empty answer has its likely cause named") {
  checkWarning(warningsOfQuery("SELECT * { ?s :area ?a FILTER (?a > 10) }"), "2:32", "error for every row");
  checkWarning(warningsOfQuery("SELECT * { :hall :near ?s . ?s :area ?a FILTER (?a > 10) }"), "2:49",
               "error for every row");
  checkWarning(warningsOfQuery("SELECT * FROM :h { ?s ?p ?o }"), "2:15", "nothing has loaded");
  checkWarning(warningsOfQuery("SELECT * FROM :g FROM NAMED :h { ?s ?p ?o }"), "2:29", "nothing has loaded");
  checkWarning(warningsOfQuery("ASK { ?s a :room }"), "2:12", "<http://example.org/Room>");
  checkWarning(warningsOfQuery("ASK { <urn:hall> :area ?a }"), "2:7", "<http://example.org/hall>");
  checkWarning(warningsOfQuery("SELECT * { ?s :area ?a { FILTER (?a = '12') } }"), "2:34", "never bound here");
  CHECK(warningsOfQuery("SELECT * FROM :g { ?s a :Unheard }").empty());
}

TEST_CASE("rules that are right get no warning, even if they never match") {
  for (const char* rules :
       {"SELECT * { GRAPH ?g { ?r :n ?n OPTIONAL { ?r :limit ?l FILTER (?n > ?l) } } FILTER (!BOUND(?l) || ?l > 1) }",
        "SELECT * { GRAPH ?g { ?r :n ?n OPTIONAL { ?r :limit ?l } } FILTER (?l > 1) }",
        "SELECT * { GRAPH ?g { ?r :n ?n } FILTER NOT EXISTS { GRAPH ?h { { ?q :n ?m FILTER (?m > ?n) } } } }",
        "SELECT * { GRAPH ?g { ?r ?p ?o } FILTER (?o > 1) }",
        "SELECT * { GRAPH ?g { ?r :by ?s } BIND (xsd:integer(?s) AS ?i) BIND (COALESCE(?i, 0) AS ?j) }",
        "SELECT ?r (SUM(?n) AS ?a) (?a * 2 AS ?b) { GRAPH ?g { ?r :n ?n } } GROUP BY ?r HAVING (SUM(?n) > 9 && ?r != "
        ":x)",
        "SELECT * { WINDOW { EVENT { ?a :n ?n } SEQ NOT EVENT ?g { ?b :n ?m FILTER (?m < ?n && ?g != :x) } } (9, "
        "count) }",
        "SELECT * { GRAPH ?g { ?r a :Alarm ; :Reading ?x } }",
        "SELECT * { GRAPH ?g { { ?r :value ?v } UNION { ?r sosa:value ?v } } }",
        "SELECT * { GRAPH ?g { ?r :n ?n FILTER NOT EXISTS { ?r sosa:value ?v } } FILTER (?n > 9) }",
        "DELETE { ?n :of ?r } CONSTRUCT { ?r :limit ?l } WHERE { GRAPH ?g { ?r :n ?n OPTIONAL { ?r :limit ?l } } }",
        "INSERT { GRAPH :made { ?r sosa:value ?n } } WHERE { GRAPH ?g { ?r :n ?n } FILTER (?n > 9) } ; "
        "SELECT * FROM :made { ?r sosa:value ?n } ; SELECT * { STREAM :made [NOW] { ?r ?p ?n } }"}) {
    CHECK_MESSAGE(warningsOf(rules) == Lines{}, rules);
  }
}

TEST_CASE("a rule that needs a named graph is warned of when all the input is in the default graph") {
  const std::string rows = ":r1 :value 21 .";
  checkWarning(warningsOf("SELECT ?v { GRAPH ?g { ?r :value ?v } }", rows), "rules:2:1", "leave out GRAPH");
  CHECK(warningsOf("SELECT ?v { GRAPH ?g { ?r :value ?v } }", rows + " :g { :r2 :value 22 }").empty());
  CHECK(warningsOf("SELECT ?v { { GRAPH ?g { ?r :value ?v } } UNION { ?r :value ?v } }", rows).empty());
  CHECK(warningsOf("SELECT ?v { ?r :value ?v FILTER NOT EXISTS { GRAPH ?g { ?r :value ?v } } }", rows).empty());
  CHECK(
      warningsOf(
          "INSERT { GRAPH :seen { ?r :value ?v } } WHERE { ?r :value ?v } ; SELECT * { GRAPH :seen { ?r :value ?v } }",
          rows)
          .empty());
}

}  // namespace weir::test
