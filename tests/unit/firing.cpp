#include "tests/support/harness.hpp"

namespace weir::test {

TEST_CASE("the agenda goes by priority, then step, then the order of loading") {
  Harness harness;
  harness.rules(
      "INSERT { ?s :b ?o } WHERE { ?s :a ?o } ; SELECT ('later step' AS ?x) { ?s :b ?o } ; SELECT ('first' AS ?x) { ?s "
      ":a ?o } ;\n"
      "SELECT ('second' AS ?x) { ?s :a ?o } ;\n# @priority 1\nSELECT ('urgent' AS ?x) { ?s :b ?o }");
  CHECK(harness.push(":s :a 1 .") == Lines{"'urgent'", "'first'", "'second'", "'later step'"});
}

TEST_CASE("each policy") {
  const auto fired = [](const std::vector<std::string>& options) {
    Harness harness(options);
    harness.rules(
        "DELETE { ?s :a ?o } INSERT { ?s :b ?o } WHERE { ?s :a ?o } ; SELECT ('a' AS ?x) { ?s :a ?o } ; SELECT ('b' AS "
        "?x) { ?s :b ?o }");
    return harness.push(":s :a 1 .");
  };
  CHECK(fired({}) == Lines{"'b'"});
  CHECK(fired({"--allow-rule-instance-removal=false"}) == Lines{"'a'", "'b'"});
  CHECK(fired({"--rdf-operations=add:execute-first"}).empty());
  CHECK(fired({"--rdf-operations=add:execute-first:execute-first:flush"}) == Lines{"'b'"});
  CHECK(fired({"--rdf-operations=add:execute-snapshot"}) == Lines{"'a'"});
  CHECK(fired({"--rdf-operations=add:execute-repeat-snapshot"}) == Lines{"'a'", "'b'"});
  CHECK(fired({"--rdf-operations=add:remove:execute"}).empty());
}

TEST_CASE("each unit") {
  const auto counts = [](const std::string& unit) {
    Harness harness({"--rdf-input-unit=" + unit});
    harness.rules("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }");
    return harness.push(":a :p 1 , 2 . :b :p 3 .");
  };
  CHECK(counts("single") == Lines{"1", "2", "3"});
  CHECK(counts("block") == Lines{"2", "3"});
  CHECK(counts("document") == Lines{"3"});
}

TEST_CASE("remove leaves what was asserted before") {
  Harness harness({"--rdf-operations=event"});
  harness.update("INSERT DATA { :a :p 1 }");
  harness.push(":a :p 1 , 2 .");
  CHECK(harness.query("SELECT ?o { ?s ?p ?o }") == Lines{"1"});
}

TEST_CASE("a solution that stays is not queued again, but blank nodes tell solutions apart") {
  Harness harness;
  harness.rules("SELECT ?s { ?s :p/:q 1 } ; SELECT ?t { ?t :r [] }");
  CHECK(harness.push("{ :a :p :m . :m :q 1 . :n :q 1 . :b :r 1 }") == Lines{":a", ":b"});
  CHECK(harness.update("DELETE { :a :p :m . :b :r 1 } INSERT { :a :p :n . :b :r 2 } WHERE {}") == Lines{":b"});
}

TEST_CASE("LIMIT retires a rule, ORDER BY orders a step, and ASK fires when it becomes true") {
  Harness harness;
  harness.rules(
      "SELECT ?o { :a :p ?o } OFFSET 1 LIMIT 2 ; SELECT ?o { :b :p ?o } ORDER BY DESC(?o) ; ASK { :c :p ?o }");
  CHECK(harness.push(":a :p 1 . :a :p 2 . :a :p 3 . :a :p 4 .") == Lines{"2", "3"});
  CHECK(harness.push(":b :p 2 , 10 , 1 . :b :p 20 .") == Lines{"10", "2", "1", "20"});
  CHECK(harness.push(":c :p 1 . :c :p 2 .") == Lines{"true"});
  CHECK(harness.update("DELETE WHERE { :c :p ?o } ; INSERT DATA { :c :p 3 }") == Lines{"true"});
}

TEST_CASE("one WHERE can delete, insert and construct, and illegal quads are left out") {
  Harness harness;
  harness.rules(
      "DELETE { ?s :p ?o } INSERT { ?s :q ?o . ?o :q ?s } CONSTRUCT { GRAPH :out { ?s a :Seen . ?s ?o 1 } } WHERE { ?s "
      ":p ?o }");
  CHECK(harness.push(":a :p 1 , 2 .") == Lines{":a rdf:type :Seen :out"});
  CHECK(harness.query("SELECT * { ?s ?p ?o }").sorted() == Lines{":a :q 1", ":a :q 2"});
}

TEST_CASE("DESCRIBE follows blank nodes, as they come") {
  Harness harness;
  harness.rules("DESCRIBE ?s { ?s a :Thing }");
  CHECK(harness.push(":a :p [ :q 1 ] , :b . :b :p 2 .").empty());
  CHECK(harness.push(":a a :Thing .").sorted() == Lines{":a :p :b", ":a :p _", ":a rdf:type :Thing", "_ :q 1"});
}

TEST_CASE("a network that does not settle is named, and the engine goes on") {
  for (const std::string annotation : {"", "@maintained"}) {
    Harness harness({"--max-firings=100", "--rdf-operations=event"});
    harness.rules(
        "# @name up " + annotation +
        "\nINSERT { :c :n ?m } WHERE { :c :n ?n BIND (?n + 1 AS ?m) } ;\n# @name calm\nSELECT ?o { :d :n ?o }");
    CHECK(errorOf([&] { harness.push(":c :n 0 ."); }) ==
          "the rules have not settled after 100 firings (--max-firings); still firing: \"up\"");
    CHECK(harness.push(":d :n 5 .") == Lines{"5"});
  }
}

TEST_CASE("terms that nothing holds are freed, and those that something holds stay") {
  Harness harness({"--rdf-operations=event"});
  harness.rules(
      "INSERT { :all :saw ?kept } WHERE { ?s :n ?n FILTER (?n = 7) BIND (CONCAT('kept ', STR(?s)) AS ?kept) } ;\n"
      "SELECT ?s ?kept { ?s :n 29999 . :all :saw ?kept }");
  std::string stream;
  for (int i = 0; i < 30000; ++i) stream += ":e" + std::to_string(i) + " :n " + std::to_string(i) + " .\n";
  CHECK(harness.push(stream) == Lines{":e29999 'kept http://example.org/e7'"});
}

TEST_CASE("the quads of an event that no rule reads come and go like the others") {
  Harness harness({"--rdf-operations=event"});
  harness.rules("INSERT { GRAPH ?g { ?s :seen true ; :kept true } } WHERE { GRAPH ?g { ?s :value ?v } }");
  harness.push(":e1 { :r1 :value 1 ; :seen true ; :note 'a' }");
  CHECK(harness.query("SELECT ?p { GRAPH ?g { ?s ?p ?o } }") == Lines{":kept"});
  harness.rules("SELECT ?n { GRAPH ?g { ?s :note ?n } }", "later");
  CHECK(harness.push(":e2 { :r2 :note 'b' }") == Lines{"'b'"});
  harness.rules("SELECT ?p { GRAPH :e3 { ?s ?p ?o } }", "any");
  CHECK(harness.push(":e3 { :r3 :other 1 }") == Lines{":other"});
}

}  // namespace weir::test
