#include "tests/support/harness.hpp"

namespace weir::test {
namespace {

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string errorInRules(const std::string& text, const std::vector<std::string>& options = {}) {
  return errorOf([&] { Harness(options).rules(text); });
}

std::string errorInData(const std::string& text, const std::vector<std::string>& options = {}) {
  return errorOf([&] { Harness(options).push(text); });
}

}  // namespace

TEST_CASE("an error has its place, its cause and a caret") {
  CHECK_MENTIONS(errorInRules("SELECT * {\n  ?é oops:time ?t }"),
                 "rules:3:6: prefix \"oops:\" is not declared\n      ?é oops:time ?t }\n         ^~~~~");
  CHECK_MENTIONS(errorInData(":g { :a :p 1 }\r\n:g { :a :p ] }"), "<input>:3:12: ");
  CHECK_MENTIONS(errorInRules("SELECT * { WINDOW :w { ?s ?p ?o } }"), "rules:2:19: this window is not declared");
  CHECK_MENTIONS(errorInRules("SELECT * FROM NAMED WINDOW :w ON :c [RANGE P1M] {}"), "rules:2:44: expected a duration");
}

TEST_CASE("a bad block is never half applied") {
  const std::string text = ":g { :a :p 1 }\n:g { " + repeated(":b :p [] . ", 2000) + " :c oops:p 3 }\n:g { :d :p 4 }";
  for (const std::string unit : {"single", "block"}) {
    Harness stopping({"--rdf-input-unit=" + unit});
    CHECK_THROWS_AS(stopping.push(text), Error);
    CHECK(stopping.query("SELECT ?s { GRAPH ?g { ?s ?p ?o } }") == Lines{":a"});
    Harness skipping({"--on-error=skip", "--rdf-input-unit=" + unit});
    skipping.push(text);
    CHECK(skipping.query("SELECT ?s { GRAPH ?g { ?s ?p ?o } }").sorted() == Lines{":a", ":d"});
    CHECK(skipping.messages.size() == 1);
  }
}

TEST_CASE("nothing of a block with a missing or an extra brace is taken for the default graph") {
  for (const char* broken :
       {":g { :b :p { :x :y :z } . :b :p 2 . :b :p '{' . }", ":g { :b :p 1 .\n:b :p { :x :y :z } .\n:b :p 2 .\n}",
        ":g :b :p 1 . :b :p 2 . }", ":g [ :b :p 1 . :b :p 2 . }", ":g { :b :p 1 . :b :p 2 .", ":b :p oops ."}) {
    Harness harness({"--on-error=skip"});
    harness.push(std::string(broken) + "\n:h { :a :p 1 } :d :p '}' .");
    CHECK(harness.query("SELECT ?s { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }").sorted() == Lines{":a", ":d"});
  }
}

TEST_CASE("a rule file with a mistake loads nothing") {
  Harness harness;
  CHECK_THROWS_AS(harness.rules("INSERT DATA { :a :p 1 } ;\n# @maintained\nDELETE WHERE { ?s ?p ?o }"), Error);
  CHECK(!harness.holds(":a :p 1"));
}

TEST_CASE("each limit names its flag") {
  CHECK_MENTIONS(errorInData(":a :p " + repeated("[ :p ", 300)), "--max-nesting");
  CHECK_MENTIONS(errorInData(":a :p " + repeated("(", 100000)), "--max-nesting");
  CHECK_MENTIONS(errorInRules("ASK " + repeated("{", 100000)), "--max-nesting");
  CHECK_MENTIONS(errorInRules("ASK { FILTER " + repeated("(", 100000)), "--max-nesting");
  CHECK_MENTIONS(errorInData(":a :p '" + repeated("x", 200) + "' .", {"--max-term-size=100"}), "--max-term-size");
  CHECK_MENTIONS(errorInData("{ " + repeated(":a :p 1 . ", 500) + "}", {"--max-unit-size=1K"}), "--max-unit-size");
  CHECK_MENTIONS(errorInRules(repeated("ASK {} ;", 500), {"--max-rule-file-size=1K"}), "--max-rule-file-size");
  CHECK_MENTIONS(errorInRules("ASK { FILTER REGEX('" + repeated("a", 60) + "!', '^(a|aa)+$') }"), "--max-regex-steps");
  CHECK_MENTIONS(errorInRules("INSERT DATA { :a :p 'x' } ;\n# @name doubles\nINSERT { :a :p ?y } WHERE { :a :p ?x BIND "
                              "(CONCAT(?x, ?x) AS ?y) }",
                              {"--max-term-size=1K"}),
                 "rule \"doubles\" failed: a computed term is longer than 1024 bytes (--max-term-size)");
}

TEST_CASE("what cannot be maintained is refused by name") {
  CHECK_MENTIONS(errorInRules("# @name a @maintained\nINSERT { ?s :p [] } WHERE { ?s :q ?o }"),
                 "\"a\" cannot be maintained: it makes fresh blank nodes");
  CHECK_MENTIONS(errorInRules("# @name a @maintained\nINSERT { ?s :p ?t } WHERE { ?s :q ?o BIND (NOW() AS ?t) }"),
                 "it uses NOW");
  CHECK_MENTIONS(
      errorInRules("# @name a @maintained\nINSERT { ?s :p 1 } WHERE { ?s :r 1 FILTER NOT EXISTS { ?s :q 1 } } ;\n"
                   "# @name b @maintained\nINSERT { ?s :q ?o } WHERE { ?s :p ?o }"),
      "\"a\" negates or aggregates what depends on its own conclusions, through \"a\", \"b\"");
}

TEST_CASE("what is legal but probably not meant gets a warning") {
  const auto warningOf = [](const std::string& text) {
    Harness harness;
    harness.rules(text);
    return harness.messages.empty() ? "none" : harness.messages[0];
  };
  CHECK_MENTIONS(warningOf("# @priorty 2\nASK {}"), "did you mean @priority?");
  CHECK_MENTIONS(warningOf("INSERT { ?s :p ?vaule } WHERE { ?s :q ?value }"),
                 "rules:2:16: warning: ?vaule is never bound");
  CHECK_MENTIONS(warningOf("SELECT * { ?a :p ?b . ?c :q ?d }"), "cross product");
  CHECK_MENTIONS(warningOf("SELECT * { GRAPH ?g { ?s ?p ?o } FILTER STRSTARTS(STR(?g), 'Input-') }"),
                 "--compat=instans");
  CHECK(warningOf("SELECT * { ?a :p ?b . ?c :q ?d . :limit :is ?max FILTER (?b < ?d) }") == "none");
}

}  // namespace weir::test
