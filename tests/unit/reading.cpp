#include "engine/io/unit_reader.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/tables.hpp"

namespace weir::test {
namespace {

using engine::GraphFormat;

/// Gives one byte at a time, and knows how many it has given.
class Trickle final : public parser::ByteSource {
 public:
  Trickle(std::string text, std::size_t& given) : text_(std::move(text)), given_(given) {}

  std::size_t read(char* into, std::size_t /*capacity*/) override {
    if (given_ == text_.size()) return 0;
    *into = text_[given_++];
    return 1;
  }

 private:
  std::string text_;
  std::size_t& given_;
};

std::string asUtf16(const std::string& ascii, bool isBigEndian) {
  std::string text = isBigEndian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) text += isBigEndian ? std::string{'\0', c} : std::string{c, '\0'};
  return text;
}

}  // namespace

TEST_CASE("a block is handed over at its last byte") {
  const std::vector<std::pair<GraphFormat, Lines>> inputs{
      {GraphFormat::TriG,
       {"PREFIX : <a:> :g { :s :p '}' }", " GRAPH :h { :s :p 1.5 . }", "{ :s :p [] }", " :s :p <a:o> ."}},
      {GraphFormat::NQuads, {"<a:s> <a:p> \"o\" <a:g> .\n", "<a:s> <a:p> _:b .\n"}}};
  for (const auto& [format, blocks] : inputs) {
    std::string text;
    for (const std::string& block : blocks) text += block;
    std::size_t given = 0;
    std::size_t end = 0;
    const auto reader = engine::makePieceReader(std::make_unique<Trickle>(text + " \n\n\n", given), format, {});
    for (const std::string& block : blocks) {
      parser::Piece piece;
      while (reader->next(piece) && !piece.endsBlock) continue;
      CHECK(piece.quads.size() == 1);
      CHECK(given <= (end += block.size()));
    }
  }
}

TEST_CASE("files read the same however they were saved") {
  const auto variantsOf = [](const std::string& text) {
    std::string crlf;
    for (const char c : text) crlf += c == '\n' ? "\r\n\r\n" : std::string(1, c);
    return Lines{"\xef\xbb\xbf" + text, crlf, text.substr(0, text.size() - 1), asUtf16(text, false),
                 asUtf16(crlf, true)};
  };
  const std::string data = "# A comment\n<a:s> <a:p> \"o\" .\n<a:s> <a:p> <a:o> .\n";
  for (const GraphFormat format : {GraphFormat::TriG, GraphFormat::NTriples}) {
    for (const std::string& text : variantsOf(data))
      CHECK(describe(readQuads(text, format, "")) == describe(readQuads(data, format, "")));
  }
  for (const std::string& text : variantsOf("# @name greeting\nSELECT (1 AS ?x) {} # done\n")) {
    Engine engine;
    std::string name;
    engine.onResult([&](const Result& result) { name = result.rule; });
    engine.loadRules("file", text);
    CHECK(name == "greeting");
  }
  CHECK_MENTIONS(errorOf([] { Harness().push(":a :p 'caf\xe9' ."); }), "UTF-8");
}

TEST_CASE("a blank node's label holds for its input, or its unit") {
  const auto countOf = [](const std::string& scope) {
    Harness harness({"--blank-scope=" + scope});
    harness.push("_:x :p 1 , 2 . _:x :p 3 .");
    harness.push("_:x :p 4 .");
    return harness.query("SELECT (COUNT(DISTINCT ?s) AS ?n) { ?s ?p ?o }");
  };
  CHECK(countOf("input") == Lines{"2"});
  CHECK(countOf("unit") == Lines{"3"});
}

TEST_CASE("RDF/XML cannot read other files") {
  const TemporaryFolder folder;
  const std::string document =
      "<!DOCTYPE r [<!ENTITY own 'mine'><!ENTITY other SYSTEM 'file://" + folder.write("other.txt", "theirs") +
      "'>]>\n"
      "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://example.org/'>\n"
      "<Thing rdf:nodeID='n.'><p>&own;&other;</p></Thing>\n";
  Harness harness;
  CHECK_MENTIONS(errorOf([&] { harness.engine.push(document + "<Thing></rdf:RDF>", Format::RdfXml); }), "<input>:4:");
  CHECK(!harness.holds("?s ?p ?o"));
  harness.engine.push(document + "</rdf:RDF>", Format::RdfXml);
  CHECK(harness.query("SELECT ?o { ?s a :Thing ; :p ?o }") == Lines{"'mine'"});
}

TEST_CASE("a prefix means what it was last declared as, and a name ends where the grammar says") {
  Harness harness;
  harness.push(
      "PREFIX a: <http://example.org/x> PREFIX aVeryLongPrefix: <http://example.org/z> a:1 :p a:, a:b.c, a:d:e, "
      "aVeryLongPrefix:f ; :p a:g. PREFIX a: <http://example.org/y> a:1 :p a:h .");
  CHECK(harness.query("SELECT ?s ?o { ?s :p ?o }").sorted() ==
        Lines{":x1 :x", ":x1 :xb.c", ":x1 :xd:e", ":x1 :xg", ":x1 :zf", ":y1 :yh"});
}

}  // namespace weir::test
