#include <fmt/format.h>

#include <set>

#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"
#include "tests/w3c/manifest.hpp"

namespace weir::test {
namespace {

/// What the suite compares of a report: its results with their paths, and only such messages as `messages` has.
class ReportExtract {
 public:
  ReportExtract(const Rows& triples, const std::string& report, const std::set<std::string>* messages)
      : triples_(triples), messages_(messages) {
    copy(report, "_:report");
  }

  Rows rows;

 private:
  /// Each result gets a path of its own, even where the file shares one.
  void copy(const std::string& node, const std::string& as) {
    static const std::set<std::string> kTerms{"focusNode", "value", "sourceShape", "sourceConstraint"};
    for (const Cells& triple : triples_) {
      if (triple[0] != node) continue;
      const std::string property = localName(triple[1]);
      if (property == "resultMessage" && messages_ != nullptr && !messages_->contains(triple[2])) continue;
      const bool isPart = property == "result" || (triple[2].starts_with("_:") && !kTerms.contains(property));
      const std::string object = isPart ? fmt::format("_:part{}", rows.size()) : triple[2];
      rows.push_back({as, triple[1], object});
      if (isPart) copy(triple[2], object);
    }
  }

  const Rows& triples_;
  const std::set<std::string>* messages_;
};

std::string differenceOfReport(const Rows& got, const Rows& expected) {
  std::set<std::string> messages;
  for (const Cells& triple : expected) messages.insert(triple[2]);
  const auto isReport = [](const Cells& triple) { return localName(triple[1]) == "conforms"; };
  const Rows own = ReportExtract(got, std::ranges::find_if(got, isReport)->at(0), &messages).rows;
  return areIsomorphic(own, expected) ? "" : "got" + describe(own) + "\n  expected" + describe(expected);
}

Rows reportOf(Engine& engine) {
  const auto cell = [](const Term& term) {
    // A triple term spells its object as N-Triples does.
    const std::string spelt = Term::triple(Term::iri("a:"), Term::iri("a:"), term).value;
    return spelt.substr(spelt.find("<a:> <a:> ") + 10, spelt.size() - 18);
  };
  std::string text;
  for (const Quad& quad : engine.validationReport().quads)
    text += fmt::format("{} {} {} .\n", cell(quad.subject), cell(quad.predicate), cell(quad.object));
  return readQuads(text, engine::GraphFormat::NTriples, "");
}

/// The data comes a triple at a time in a shuffled order, leaves, and comes again.
std::string runStandingShapes(const std::string& shapes, Rows data, const Rows& expected) {
  Harness harness;
  harness.engine.loadShapeFiles("shapes", {shapes});
  const Rows withoutData = reportOf(harness.engine);
  Dice dice(1);
  const auto stream = [&](char change) {
    for (std::size_t i = data.size(); i > 1; --i) std::swap(data[i - 1], data[dice.below(i)]);
    std::string patch;
    for (const Cells& triple : data) patch += fmt::format("{} {} .\n", change, fmt::join(triple, " "));
    harness.engine.push(patch, Format::RdfPatch);
  };
  stream('A');
  if (const std::string failure = differenceOfReport(reportOf(harness.engine), expected); !failure.empty())
    return "after the data came: " + failure;
  stream('D');
  if (!areIsomorphic(reportOf(harness.engine), withoutData)) return "after the data left, its results did not";
  stream('A');
  const std::string failure = differenceOfReport(reportOf(harness.engine), expected);
  return failure.empty() ? "" : "after the data came again: " + failure;
}

}  // namespace

std::string runShaclTest(const Entry& test) {
  const std::string data = test.manifest.one(test.get("action"), "dataGraph");
  const std::string shapes = pathOf(test.manifest.one(test.get("action"), "shapesGraph"));
  const TemporaryFolder folder;
  std::string error = errorOf([&] {
    Harness().engine.run(
        {"validate", "--shapes", shapes, "-i", pathOf(data), "--construct-output", folder.path("report.nt")});
  });
  if (test.get("result").starts_with('<')) return mentions(error, "is ill-formed") ? "" : "no failure, but " + error;
  const bool conforms = test.manifest.one(test.get("result"), "conforms").starts_with("\"true\"");
  if (!mentions(error, conforms ? "no error" : "does not conform")) return error;
  const Rows expected = ReportExtract(test.manifest.triples(), test.get("result"), nullptr).rows;
  const std::string failure =
      differenceOfReport(readQuads(folder.read("report.nt"), engine::GraphFormat::NTriples, ""), expected);
  return failure.empty() ? runStandingShapes(shapes, quadsAt(data), expected) : failure;
}

}  // namespace weir::test
