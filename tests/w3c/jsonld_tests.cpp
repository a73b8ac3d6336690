// The toRdf tests of the JSON-LD 1.1 API, whose manifest is JSON.
#include "engine/io/graph_writer.hpp"
#include "engine/io/json/tree.hpp"
#include "engine/io/unit_reader.hpp"
#include "tests/support/harness.hpp"
#include "tests/w3c/manifest.hpp"

namespace weir::test {
namespace {

using engine::json::Value;

constexpr std::string_view kJsonLdSite = "https://w3c.github.io/json-ld-api/tests/";

/// A test for JSON-LD 1.0 alone, or for an option of a processor other than the base, does not apply.
bool appliesToWeir(const Value& test) {
  const Value* options = test.find("option");
  if (options == nullptr) return true;
  for (const Value& option : *options) {
    const bool isVersion = option.key == "specVersion" && option.text == "json-ld-1.1";
    if (!isVersion && option.key != "base" && option.key != "useJCS") return false;
  }
  return true;
}

Rows quadsOfJsonLd(const std::string& folder, const Value& test, engine::UnitKind unit) {
  const std::string input(test.find("input")->text);
  const Value* base = test.find("option") == nullptr ? nullptr : test.find("option")->find("base");
  parser::ReaderOptions options{{input, base == nullptr ? std::string(kJsonLdSite) + input : std::string(base->text)}};
  options.wholeDocument = unit == engine::UnitKind::Document;
  engine::jsonld::ContextLibrary contexts;
  contexts.map(std::string(kJsonLdSite), folder);
  engine::Dictionary terms;
  std::uint64_t scopes = 0;
  engine::UnitReader reader(
      makePieceReader(engine::openFile(folder + input), engine::GraphFormat::JsonLd, options, {&contexts}), {unit},
      terms, scopes);
  std::vector<engine::Quad> quads;
  while (reader.next()) quads.insert(quads.end(), reader.quads().begin(), reader.quads().end());
  // The writer is under test too, since what it writes must give the same quads.
  const auto format = unit == engine::UnitKind::Block ? engine::GraphFormat::NQuads : engine::GraphFormat::JsonLd;
  return readQuads(graphText(quads, format, terms), format, "");
}

std::string runToRdfTest(const std::string& folder, const Value& test, engine::UnitKind unit) {
  const Value* code = test.find("expectErrorCode");
  Rows quads;
  try {
    quads = quadsOfJsonLd(folder, test, unit);
  } catch (const parser::SyntaxError& error) {
    return code != nullptr && mentions(error.what(), std::string(code->text) + ":") ? "" : error.what();
  }
  if (code != nullptr) return "it was accepted";
  if (test.find("expect") == nullptr) return {};
  const Rows expected =
      readQuads(readFile(folder + std::string(test.find("expect")->text)), engine::GraphFormat::NQuads, "");
  return areIsomorphic(quads, expected) ? "" : "got" + describe(quads) + "\n  expected" + describe(expected);
}

}  // namespace

std::map<std::string, std::string> runJsonLdTests(const std::string& folder) {
  engine::json::Tree manifest;
  manifest.parse(readFile(folder + "toRdf-manifest.jsonld"), parser::Limits{}.nesting);
  std::map<std::string, std::string> failures;
  for (const Value& test : *manifest.root().find("sequence")) {
    if (!appliesToWeir(test)) continue;
    std::string& failure = failures["toRdf/" + std::string(test.find("@id")->text.substr(1))];
    failure = runToRdfTest(folder, test, engine::UnitKind::Block);
    if (failure.empty()) failure = runToRdfTest(folder, test, engine::UnitKind::Document);
  }
  return failures;
}

}  // namespace weir::test
