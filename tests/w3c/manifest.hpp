#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/tables.hpp"

namespace weir::test {

/// A document's triples, by subject and the local name of the predicate.
class Document {
 public:
  explicit Document(const std::string& path);

  std::vector<std::string> all(const std::string& subject, const std::string& property) const;
  /// Empty if there is none.
  std::string one(const std::string& subject, const std::string& property) const;
  /// The members of a list, or just `node` if it is none.
  std::vector<std::string> list(std::string node) const;
  std::vector<std::string> subjectsWith(const std::string& property) const;
  const Rows& triples() const { return triples_; }

 private:
  Rows triples_;
  std::multimap<std::pair<std::string, std::string>, std::string> objects_;
};

struct Entry {
  const Document& manifest;
  std::string node;

  std::string get(const std::string& property) const { return manifest.one(node, property); }
};

/// What follows the last "#" or "/" of an IRI in brackets.
std::string localName(const std::string& cell);
/// An IRI without its brackets, or a plain literal without its quotes.
std::string bare(const std::string& cell);
std::string pathOf(const std::string& cell);
/// The quads of the file that the IRI names.
Rows quadsAt(const std::string& cell);

/// Each gives why the test fails, or nothing.
std::string runDataTest(const Entry& test, const std::string& type);
std::string runSyntaxTest(const Entry& test, const std::string& type);
std::string runQueryTest(const Entry& test);
std::string runUpdateTest(const Entry& test);
std::string runSemanticsTest(const Entry& test, bool isPositive);
/// With `weir validate`, and then with standing shapes.
std::string runShaclTest(const Entry& test);
/// The same for each toRdf test that applies, by its name. The folder ends in a slash.
std::map<std::string, std::string> runJsonLdTests(const std::string& folder);

/// The options that load a test's default graph and named graphs.
std::vector<std::string> datasetOptions(const Document& manifest, const std::string& node);
/// Runs a query as a standing rule, with the quads coming and going one at a time. Gives why its answer is not
/// `expected`, or nothing.
std::string runStanding(const std::vector<std::string>& options, const std::string& query, const Rows& quads,
                        const Rows& expected);

}  // namespace weir::test
