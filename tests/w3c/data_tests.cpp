#include <fmt/core.h>

#include "parser/unicode.hpp"
#include "tests/support/harness.hpp"
#include "tests/w3c/manifest.hpp"

namespace weir::test {
namespace {

std::string differenceOf(const Rows& got, const Rows& expected) {
  return areIsomorphic(got, expected) ? "" : "got" + describe(got) + "\n  expected" + describe(expected);
}

Rows storeAfter(std::vector<std::string> options) {
  const TemporaryFolder folder;
  options.push_back("--dump=" + folder.path("store.nq"));
  Harness().engine.run(options);
  return readQuads(folder.read("store.nq"), engine::GraphFormat::NQuads, "");
}

/// The conclusion as a pattern. Literals of a recognised datatype match by value.
std::string patternOf(const Rows& conclusion, const std::vector<std::string>& recognised) {
  std::string pattern;
  for (const Cells& triple : conclusion) {
    const auto isItsType = [&](const std::string& type) { return triple[2].ends_with("^^" + type); };
    if (std::none_of(recognised.begin(), recognised.end(), isItsType)) {
      pattern += fmt::format("{} {} {} .\n", triple[0], triple[1], triple[2]);
    } else {
      pattern += fmt::format("{0} {1} ?v{3} FILTER sameTerm(weir:canonical(?v{3}), weir:canonical({2}))\n", triple[0],
                             triple[1], triple[2], pattern.size());
    }
  }
  for (std::size_t at = pattern.find("_:"); at != std::string::npos; at = pattern.find("_:", at))
    pattern.replace(at, 2, "?");
  return pattern;
}

}  // namespace

std::string runDataTest(const Entry& test, const std::string& type) {
  const std::string path = pathOf(test.get("action"));
  const std::string base = "https://w3c.github.io/rdf-tests/rdf" + path.substr(path.rfind("/w3c/") + 4);
  Rows quads;
  try {
    quads = readQuads(readFile(path), engine::graphFormatNamed(engine::suffixOf(path)).value(), base);
  } catch (const parser::SyntaxError& error) {
    return mentions(type, "Negative") ? "" : error.what();
  }
  if (mentions(type, "Negative")) return "it was accepted";
  return type.ends_with("Eval") ? differenceOf(quads, quadsAt(test.get("result"))) : "";
}

std::string runSyntaxTest(const Entry& test, const std::string& type) {
  const std::string path = pathOf(test.get("action"));
  const std::string error = errorOf([&] {
    Harness().engine.run({"check", mentions(type, "Update") || path.ends_with(".ru") ? "-u" : "-q", path});
  });
  if (type.starts_with("Negative")) return error == "no error" ? "it was accepted" : "";
  return error == "no error" ? "" : error;
}

std::string runUpdateTest(const Entry& test) {
  std::vector<std::string> options = datasetOptions(test.manifest, test.get("action"));
  options.insert(options.end(), {"-u", pathOf(test.manifest.one(test.get("action"), "request"))});
  return differenceOf(storeAfter(options), storeAfter(datasetOptions(test.manifest, test.get("result"))));
}

/// A maintained rule looks for the conclusion, since a blank node in it may stand for a literal.
std::string runSemanticsTest(const Entry& test, bool isPositive) {
  const std::string regime = parser::lowerCase(bare(test.get("entailmentRegime")));
  const std::vector<std::string> recognised = test.manifest.list(test.get("recognizedDatatypes"));
  std::vector<std::string> options;
  if (recognised.empty() && regime != "simple") options.emplace_back("--skip-rules=ill-typed");
  if (regime != "simple") options.insert(options.end(), {"-E", regime});
  Harness harness(options);
  harness.engine.push(readFile(pathOf(test.get("action"))), Format::Turtle);
  // An inconsistent premise entails everything.
  bool isEntailed = std::ranges::any_of(
      harness.messages, [](const std::string& message) { return mentions(message, "inconsistency by rule"); });
  if (test.get("result").starts_with('<')) {
    harness.rules("# @maintained\nINSERT { GRAPH :test { :it :is :entailed } } WHERE {\n" +
                  patternOf(quadsAt(test.get("result")), recognised) + "}");
    isEntailed = isEntailed || harness.holds("GRAPH :test { :it :is :entailed }");
  }
  if (isEntailed == isPositive) return {};
  return isPositive ? "it is not entailed" : "it is entailed";
}

}  // namespace weir::test
