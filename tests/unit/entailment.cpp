#include <set>

#include "engine/core/libraries.hpp"
#include "engine/ruleset/rule_file.hpp"
#include "tests/support/harness.hpp"

namespace weir::test {
namespace {

Lines split(const std::string& text, const std::string& separator) {
  Lines parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + separator.size();
  }
  return parts;
}

struct Case {
  std::string rules;
  Lines premises;
  std::string conclusion;
};

std::vector<Case> casesOf(const std::string& library, const std::string& rule) {
  static const Lines kParagraphs = split(readFile(WEIR_SOURCE "/tests/unit/entailment_cases.txt"), "\n\n");
  std::vector<Case> cases;
  for (const std::string& paragraph : kParagraphs) {
    const Lines lines = split(paragraph, "\n  ");
    for (std::string name : split(paragraph[0] == '#' ? "" : lines[0], " ")) {
      if (name.ends_with("@" + library)) name.resize(name.find('@'));
      if (split(name, "+")[0] != rule) continue;
      std::replace(name.begin(), name.end(), '+', ',');
      cases.push_back(
          {name, lines.size() > 2 ? split(lines[1], " . ") : Lines{}, split(lines.back().substr(3), "\n")[0]});
    }
  }
  return cases;
}

/// A maintained rule looks for the conclusion, since queries do not see all that rules do.
class Probe {
 public:
  Probe(const std::string& library, const std::string& choice, const std::string& conclusion)
      : harness_(library == "owl-extra" ? Lines{choice, "-E", "owl2rl", "-E", library} : Lines{choice, "-E", library}),
        isInconsistency_(conclusion == "!") {
    if (!isInconsistency_)
      harness_.rules("# @maintained\nINSERT { GRAPH :probe { :it :has :fired } } WHERE { " + conclusion + " }");
  }

  bool firesOn(const Lines& premises, std::size_t missing) {
    std::string data;
    for (std::size_t i = 0; i < premises.size(); ++i)
      data += i == missing ? "" : premises[i].substr(premises[i][0] == '~' ? 1 : 0) + " .\n";
    harness_.update("CLEAR DEFAULT");
    harness_.messages.clear();
    harness_.update("INSERT DATA { " + data + " }");
    return isInconsistency_ ? !harness_.messages.empty() : harness_.holds("GRAPH :probe { :it :has :fired }");
  }

 private:
  Harness harness_;
  bool isInconsistency_;
};

void checkCase(const std::string& library, const Case& one) {
  Probe probe(library, "--only-rules=" + one.rules, one.conclusion);
  CHECK(probe.firesOn(one.premises, SIZE_MAX));
  for (std::size_t missing = 0; missing < one.premises.size(); ++missing) {
    if (one.premises[missing][0] != '~')
      CHECK_MESSAGE(!probe.firesOn(one.premises, missing), "without ", one.premises[missing]);
  }
  if (!one.premises.empty()) return;
  Harness without({"--only-rules=" + one.rules, "--skip-rules=" + one.rules, "-E", library});
  CHECK(!without.holds(one.conclusion));
}

}  // namespace

TEST_CASE("every entailment rule fires on its premises, and not without any one of them") {
  for (const auto& entry : engine::entailmentLibraries()) {
    const std::string library(entry.first);
    std::set<std::string> names;
    for (const ast::Rule& rule :
         engine::RuleFile::parse(std::string(entry.second), library, {}, parser::Language::Rules).rules) {
      names.insert(rule.annotations.name);
    }
    for (const std::string& name : names) {
      INFO(library, " ", name);
      const std::vector<Case> cases = casesOf(library, name);
      CHECK(!cases.empty());
      for (const Case& one : cases) checkCase(library, one);
    }
  }
}

TEST_CASE("a quad can be asserted, derived or both, and a circle supports nothing") {
  Harness harness({"-E", "owl2rl"});
  harness.push(":A owl:equivalentClass :B . :a a :A , :B .");
  harness.update("DELETE DATA { :a a :B }");
  CHECK(harness.holds(":a a :A , :B"));
  harness.update("DELETE DATA { :a a :A }");
  CHECK(!harness.holds(":a ?p ?o"));
}

TEST_CASE("queries see neither generalised nor working triples") {
  Harness harness({"-E", "owl2rl", "-E", "rdfs"});
  harness.push(":p rdfs:range :C ; owl:propertyChainAxiom ( :q :r ) . :a :p 1 ; :q [ :r :b ] ; owl:sameAs :c .");
  CHECK(harness.holds(":c :p :b"));
  CHECK(
      !harness.holds("{ ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } }\n"
                     "FILTER (isLiteral(?s) || BOUND(?g) || CONTAINS(STR(?s), 'weir') || CONTAINS(STR(?p), 'weir') || "
                     "CONTAINS(STR(?o), 'weir'))"));
}

TEST_CASE("an inconsistency is reported once, as it arises, with its triples") {
  Harness harness({"-E", "owl2rl"});
  harness.push(":A owl:disjointWith :B . :g { :a a :A } :h { :a a :B }");
  CHECK(harness.messages.empty());
  harness.push(":g { :a a :B } :g { :a :p 1 }");
  REQUIRE(harness.messages.size() == 1);
  CHECK_MENTIONS(harness.messages[0], "inconsistency by rule \"cax-dw\"");
  CHECK_MENTIONS(harness.messages[0], "#type> <http://example.org/B> <http://example.org/g>");
  CHECK_MENTIONS(errorOf([] {
                   Harness({"-E", "owl2rl", "--fail-on-inconsistency"}).push(":a a owl:Nothing .");
                 }),
                 "cls-nothing2");
}

TEST_CASE("a library that is loaded with -r closes the default graph") {
  Harness harness({"-r", "rdfs"});
  harness.push(":A rdfs:subClassOf :B . :a a :A . :g { :b a :A }");
  CHECK(harness.query("SELECT ?x { { ?x a :B } UNION { GRAPH ?g { ?x a :B } } }") == Lines{":a"});
}

TEST_CASE("a conclusion with hundreds of derivations lasts until the last of them goes") {
  Harness harness;
  harness.rules("# @maintained\nINSERT { :hall a :Occupied } WHERE { ?who :in :hall }");
  const auto guests = [](int first, int end) {
    std::string text;
    for (int i = first; i < end; ++i) text += ":guest" + std::to_string(i) + " :in :hall . ";
    return text;
  };
  for (int round = 0; round < 2; ++round) {
    harness.push(guests(0, 100));
    harness.update("INSERT DATA { " + guests(100, 700) + "}");
    harness.update("DELETE DATA { " + guests(0, 650) + "}");
    harness.update("DELETE DATA { " + guests(650, 699) + "}");
    CHECK(harness.holds(":hall a :Occupied"));
    harness.update("DELETE DATA { " + guests(699, 700) + "}");
    CHECK_FALSE(harness.holds(":hall a :Occupied"));
  }
}

TEST_CASE("conclusions thousands of steps deep do not hold each other up in a cycle") {
  Harness harness;
  harness.rules("# @maintained\nINSERT { ?b a :Wet } WHERE { ?a a :Wet ; :feeds ?b }");
  std::string pipes = ":p5000 :feeds :p4500 . ";
  for (int i = 0; i < 5000; ++i) pipes += ":p" + std::to_string(i) + " :feeds :p" + std::to_string(i + 1) + " . ";
  harness.update("INSERT DATA { :p0 a :Wet . " + pipes + "}");
  CHECK(harness.query("SELECT (COUNT(*) AS ?n) { ?p a :Wet }") == Lines{"5001"});
  harness.update("DELETE DATA { :p4400 :feeds :p4401 }");
  CHECK(harness.query("SELECT (COUNT(*) AS ?n) { ?p a :Wet }") == Lines{"4401"});
}

}  // namespace weir::test
