#include <fmt/core.h>

#include <sstream>

#include "tests/support/harness.hpp"
#include "tests/w3c/manifest.hpp"

namespace weir::test {
namespace {

namespace fs = std::filesystem;

/// "FOLDER/NAME reason" on each line.
std::map<std::string, std::string> expectedFailures() {
  std::map<std::string, std::string> reasons;
  std::istringstream lines(readFile(WEIR_SOURCE "/tests/w3c/expected_failures.txt"));
  for (std::string name, reason; lines >> name && std::getline(lines, reason);) {
    if (name[0] != '#') reasons[name] = reason;
  }
  return reasons;
}

std::string run(const Entry& test) {
  const std::string type = localName(test.get("type"));
  try {
    if (type == "Validate") return runShaclTest(test);
    if (type.starts_with("Test")) return runDataTest(test, type);
    if (mentions(type, "Syntax")) return runSyntaxTest(test, type);
    if (type == "UpdateEvaluationTest") return runUpdateTest(test);
    if (type == "QueryEvaluationTest" || type == "CSVResultFormatTest") return runQueryTest(test);
    if (type.ends_with("EntailmentTest")) return runSemanticsTest(test, type.starts_with("Positive"));
    return "a test of unknown type " + type;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void runSuite(const std::string& title, const std::string& folder,
              const std::function<bool(const std::string&)>& takes) {
  const fs::path root = fs::path(WEIR_SUITES) / "w3c";
  if (!fs::exists(root)) return fmt::print("SKIPPED: {}, because {} is not there\n", title, root.string());
  const std::map<std::string, std::string> excused = expectedFailures();
  int passed = 0;
  int total = 0;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(root / folder)) {
    const std::string group = file.path().parent_path().filename();
    // Each test of SHACL has its entry in its own file.
    const bool hasEntries =
        folder == "shacl" ? file.path().extension() == ".ttl" : file.path().filename() == "manifest.ttl";
    if (!hasEntries || !takes(group)) continue;
    const Document manifest(file.path());
    for (const std::string& subject : manifest.subjectsWith("entries")) {
      for (const std::string& node : manifest.list(manifest.one(subject, "entries"))) {
        const std::string name = group + "/" + localName(node);
        const std::string failure = run({manifest, node});
        ++total;
        passed += failure.empty() ? 1 : 0;
        CHECK_MESSAGE(failure.empty() != excused.contains(name), name, ": ",
                      (failure.empty() ? "listed as a failure, but passes" : failure));
      }
    }
  }
  CHECK(total > 0);
  fmt::print("{}: {} of {}\n", title, passed, total);
}

bool always(const std::string& /*group*/) { return true; }

}  // namespace

TEST_CASE("Turtle") { runSuite("Turtle", "rdf11/rdf-turtle", always); }
TEST_CASE("TriG") { runSuite("TriG", "rdf11/rdf-trig", always); }
TEST_CASE("N-Triples") { runSuite("N-Triples", "rdf11/rdf-n-triples", always); }
TEST_CASE("N-Quads") { runSuite("N-Quads", "rdf11/rdf-n-quads", always); }
TEST_CASE("RDF/XML") { runSuite("RDF/XML", "rdf11/rdf-xml", always); }
TEST_CASE("JSON-LD") {
  const std::string folder = WEIR_SUITES "/w3c/json-ld/";
  if (!fs::exists(folder)) return fmt::print("SKIPPED: JSON-LD, because {} is not there\n", folder);
  const std::map<std::string, std::string> excused = expectedFailures();
  const std::map<std::string, std::string> outcomes = runJsonLdTests(folder);
  int passed = 0;
  for (const auto& outcome : outcomes) {
    passed += outcome.second.empty() ? 1 : 0;
    CHECK_MESSAGE(outcome.second.empty() != excused.contains(outcome.first), outcome.first, ": ",
                  (outcome.second.empty() ? "listed as a failure, but passes" : outcome.second));
  }
  CHECK(passed > 0);
  fmt::print("JSON-LD: {} of {}\n", passed, outcomes.size());
}
TEST_CASE("RDF 1.2") {
  for (const auto& [title, folder] : {std::pair("Turtle", "turtle"),
                                      {"TriG", "trig"},
                                      {"N-Triples", "n-triples"},
                                      {"N-Quads", "n-quads"},
                                      {"RDF/XML", "xml"}})
    runSuite(fmt::format("{} 1.2", title), fmt::format("rdf12/rdf-{}", folder),
             [](const std::string& group) { return group != "c14n"; });
}
TEST_CASE("SPARQL 1.2") { runSuite("SPARQL 1.2", "sparql12", always); }
TEST_CASE("SHACL") { runSuite("SHACL", "shacl", always); }
TEST_CASE("SPARQL 1.0") { runSuite("SPARQL 1.0", "sparql10", always); }
TEST_CASE("SPARQL 1.1") {
  runSuite("SPARQL 1.1", "sparql11",
           [](const std::string& group) { return group != "protocol" && group != "entailment"; });
}
TEST_CASE("SPARQL 1.1 entailment") { runSuite("SPARQL 1.1 entailment", "sparql11/entailment", always); }
TEST_CASE("RDF 1.1 semantics") { runSuite("RDF 1.1 semantics", "rdf11/rdf-mt", always); }

}  // namespace weir::test
