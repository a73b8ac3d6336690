#include <fmt/format.h>
#include <rasqal.h>

#include <set>

#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/tables.hpp"

// Raptor and Rasqal share no code with weir, so they are independent witnesses.
namespace weir::test {
namespace {

using engine::GraphFormat;
template <class T>
using Owner = std::unique_ptr<T, void (*)(T*)>;

const unsigned char* bytesOf(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.c_str()); }
std::string textOf(const unsigned char* bytes) { return reinterpret_cast<const char*>(bytes); }

std::string textOf(const raptor_term& term) {
  if (term.type == RAPTOR_TERM_TYPE_URI) return "<" + textOf(raptor_uri_as_string(term.value.uri)) + ">";
  if (term.type == RAPTOR_TERM_TYPE_BLANK) return "_:" + textOf(term.value.blank.string);
  const raptor_term_literal_value& literal = term.value.literal;
  std::string text = "\"";
  for (const char c : textOf(literal.string)) text += (c & 0x80) == 0 ? fmt::format("\\u{:04x}", c) : std::string(1, c);
  if (literal.datatype != nullptr) return text + "\"^^<" + textOf(raptor_uri_as_string(literal.datatype)) + ">";
  return text + "\"" + (literal.language != nullptr ? "@" + textOf(literal.language) : "");
}

Rows readByRaptor(const std::string& text, const std::string& syntax) {
  const Owner<raptor_world> world(raptor_new_world(), raptor_free_world);
  const Owner<raptor_uri> base(raptor_new_uri(world.get(), bytesOf("http://example.org/base/")), raptor_free_uri);
  const Owner<raptor_parser> parser(raptor_new_parser(world.get(), syntax.c_str()), raptor_free_parser);
  std::string lines;
  raptor_parser_set_statement_handler(parser.get(), &lines, [](void* out, raptor_statement* statement) {
    for (raptor_term* term : {statement->subject, statement->predicate, statement->object, statement->graph}) {
      if (term != nullptr) static_cast<std::string*>(out)->append(textOf(*term)).append(" ");
    }
    static_cast<std::string*>(out)->append(".\n");
  });
  raptor_parser_parse_start(parser.get(), base.get());
  REQUIRE(raptor_parser_parse_chunk(parser.get(), bytesOf(text), text.size(), 1) == 0);
  return readQuads(lines, GraphFormat::NQuads, "");
}

Lines answerOfRasqal(const std::string& query, const std::string& dataPath) {
  const Owner<rasqal_world> world(rasqal_new_world(), rasqal_free_world);
  rasqal_world_open(world.get());
  rasqal_world_set_warning_level(world.get(), 0);
  const Owner<raptor_uri> data(raptor_new_uri(rasqal_world_get_raptor(world.get()), bytesOf("file://" + dataPath)),
                               raptor_free_uri);
  const Owner<rasqal_query> prepared(rasqal_new_query(world.get(), "sparql", nullptr), rasqal_free_query);
  REQUIRE(rasqal_query_prepare(prepared.get(), bytesOf(query), data.get()) == 0);
  rasqal_query_add_data_graph(
      prepared.get(), rasqal_new_data_graph_from_uri(world.get(), data.get(), nullptr, RASQAL_DATA_GRAPH_BACKGROUND,
                                                     nullptr, "turtle", nullptr));
  const Owner<rasqal_query_results> results(rasqal_query_execute(prepared.get()), rasqal_free_query_results);
  Lines lines;
  for (; rasqal_query_results_finished(results.get()) == 0; rasqal_query_results_next(results.get())) {
    Lines cells;
    for (int i = 0; i < rasqal_query_results_get_bindings_count(results.get()); ++i) {
      rasqal_literal* value = rasqal_query_results_get_binding_value(results.get(), i);
      const std::string text = value != nullptr ? textOf(rasqal_literal_as_string(value)) : "-";
      cells.push_back(text.starts_with("http:") ? shortForm(Term::iri(text)) : text);
    }
    lines.push_back(fmt::format("{}", fmt::join(cells, " ")));
  }
  return lines;
}

}  // namespace

TEST_CASE("Raptor reads what we read, and what we write") {
  const TemporaryFolder folder;
  for (unsigned seed = 0; seed < seedCount(60); ++seed) {
    Dice dice(seed);
    const std::function<std::string(char)> expand = [&](char kind) {
      if (kind == 'c')
        return dice.pick({"a", "é", "😀", "\\\"", "\\\\", "\\n", "\\r", "\\t", "\\u0001", " ", "#", "'", "}", "<"});
      if (kind == 'r') return dice.pick({":a", ":b.c", "<../up>", "<#é>", "<?q=%20>", ":"});
      if (kind == 's') return dice.fill({"%r", "_:x", "_:y"}, expand);
      return dice.fill({"%s", "\"%c%c%c\"", "\"\"\"%c\n%c \"\"\"", "\"%c\"@en", "\"%c\"^^%r", "007", "-1.50", "1e3",
                        "true", "[ %r %o ]", "( %o %r )", "\"1.\"^^<http://www.w3.org/2001/XMLSchema#decimal>"},
                       expand);
    };
    std::string text = "@prefix : <http://example.org/> .\n";
    for (int i = 0; i < 4; ++i) text += dice.fill({"{ %s %r %o . }\n", "%r { %s %r %o , %o ; a %r . }\n"}, expand);
    INFO(text);
    const Rows ours = readQuads(text, GraphFormat::TriG, "http://example.org/base/");
    CHECK(areIsomorphic(ours, readByRaptor(text, "trig")));
    for (const auto& [suffix, syntax] :
         {std::pair("trig", "trig"), {"nq", "nquads"}, {"ttl", "turtle"}, {"nt", "ntriples"}}) {
      const std::string name = std::string("out.") + suffix;
      Harness().engine.run({"-b", "http://example.org/base/",
                            seed % 2 == 0 ? "--prefix-encoding=true" : "--prefix-encoding=false", "-i",
                            folder.write("in.trig", text), "--dump", folder.path(name)});
      std::set<Cells> expected;
      for (Cells quad : ours) {
        if (name == "out.ttl" || name == "out.nt") quad[3].clear();
        expected.insert(quad);
      }
      const std::string written = folder.read(name);
      CHECK_MESSAGE(areIsomorphic({expected.begin(), expected.end()}, readByRaptor(written, syntax)), written);
    }
  }
}

TEST_CASE("Rasqal gives the same answers in the SPARQL 1.0 core") {
  const TemporaryFolder folder;
  for (unsigned seed = 0; seed < seedCount(300); ++seed) {
    Dice dice(seed);
    const std::function<std::string(char)> expand = [&](char kind) {
      if (kind == 'r') return dice.pick({":x", ":y", ":z"});
      if (kind == 'p') return dice.pick({":p", ":q"});
      if (kind == 'n') return dice.pick({"1", "2", "3"});
      if (kind == 'f')
        return dice.fill({"", "FILTER (?n %c %n)", "FILTER (?a != ?b)", "FILTER (!BOUND(?c) || ?n * 2 %c 4)"}, expand);
      if (kind == 'c') return dice.pick({"<", ">=", "=", "!="});
      return dice.fill({"?b %p ?c .", "?c %p ?a . ?c %p %r .", "?c :v %n ."}, expand);
    };
    std::set<std::string> triples;
    for (int i = 0; i < 12; ++i) triples.insert(dice.fill({"%r %p %r .", "%r %p %r .", "%r :v %n ."}, expand));
    const std::string data = fmt::format("@prefix : <http://example.org/> .\n{}", fmt::join(triples, "\n"));
    // Rasqal 0.9.33 leaks bindings out of OPTIONAL and UNION when more than one triple pattern precedes them.
    const std::string query = dice.fill({"SELECT ?a ?b ?c ?n WHERE { ?a %p ?b . ?a :v ?n . %g %f }",
                                         "SELECT DISTINCT ?a ?n WHERE { ?a %p ?b . ?b :v ?n . %g %f }",
                                         "SELECT ?a ?b ?n WHERE { ?a %p ?b OPTIONAL { ?b :v ?n } }",
                                         "SELECT ?a ?b WHERE { ?a %p ?b OPTIONAL { ?b :v ?n } FILTER (!BOUND(?n)) }",
                                         "SELECT ?a ?b ?n WHERE { { ?a %p ?b } UNION { ?a :v ?n FILTER (?n %c %n) } }",
                                         "SELECT ?n ?a WHERE { ?a :v ?n } ORDER BY DESC(?n) ?a LIMIT 2 OFFSET 1"},
                                        expand);
    INFO(query, "\n", data);
    Harness harness;
    harness.push(data);
    CHECK(harness.query(query).sorted() == answerOfRasqal(kPrologue + query, folder.write("data.ttl", data)).sorted());
  }
}

}  // namespace weir::test
