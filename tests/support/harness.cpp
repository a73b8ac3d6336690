#include "tests/support/harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

namespace weir::test {
namespace {

const std::map<std::string, std::string> kPrefixes{{"", "http://example.org/"},
                                                   {"owl", "http://www.w3.org/2002/07/owl#"},
                                                   {"rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"},
                                                   {"rdfs", "http://www.w3.org/2000/01/rdf-schema#"},
                                                   {"sosa", "http://www.w3.org/ns/sosa/"},
                                                   {"weir", "urn:weir:"},
                                                   {"xsd", "http://www.w3.org/2001/XMLSchema#"}};

std::string shortIri(const std::string& iri) {
  for (const auto& [prefix, space] : kPrefixes) {
    if (iri.starts_with(space)) return prefix + ":" + iri.substr(space.size());
  }
  return "<" + iri + ">";
}

}  // namespace

const std::string kPrologue = [] {
  std::string text;
  for (const auto& [prefix, space] : kPrefixes)
    text.append("PREFIX ").append(prefix).append(": <").append(space).append("> ");
  return text + "\n";
}();

Lines Lines::sorted() const {
  Lines copy = *this;
  std::sort(copy.begin(), copy.end());
  return copy;
}

std::ostream& operator<<(std::ostream& out, const Lines& lines) {
  out << "[";
  for (const std::string& line : lines) out << "\n    " << line;
  return out << "]";
}

std::string shortForm(const Term& term) {
  if (term.kind == Term::Kind::Triple) {
    const auto [subject, predicate, object] = term.parts();
    return "<<( " + shortForm(subject) + " " + shortForm(predicate) + " " + shortForm(object) + " )>>";
  }
  if (term.kind != Term::Kind::Literal) return term.kind == Term::Kind::Iri ? shortIri(term.value) : "_";
  const std::string type = shortIri(term.datatype);
  if (type == "xsd:integer" || type == "xsd:boolean" || (type == "xsd:decimal" && mentions(term.value, ".")))
    return term.value;
  const std::string quoted = "'" + term.value + "'";
  if (!term.language.empty()) return quoted + "@" + term.language;
  return type == "xsd:string" ? quoted : quoted + "^^" + type;
}

Lines linesOf(const Result& result) {
  Lines lines;
  if (result.answer) lines.emplace_back(*result.answer ? "true" : "false");
  for (const Row& row : result.rows) {
    std::string& line = lines.emplace_back(result.isRemoved ? "gone" : "");
    for (const auto& cell : row) line.append(line.empty() ? "" : " ").append(cell ? shortForm(*cell) : "-");
  }
  for (const Quad& quad : result.quads) {
    lines.push_back(shortForm(quad.subject) + " " + shortForm(quad.predicate) + " " + shortForm(quad.object) +
                    (quad.graph ? " " + shortForm(*quad.graph) : ""));
  }
  return lines;
}

Harness::Harness(const std::vector<std::string>& options) : engine(options) {
  engine.onResult([this](const Result& result) {
    for (const std::string& line : linesOf(result)) results_.push_back(line);
  });
  engine.onMessage([this](const std::string& message) { messages.push_back(message); });
}

Lines Harness::rules(const std::string& text, const std::string& name) {
  engine.loadRules(name, kPrologue + text);
  return take();
}

Lines Harness::push(const std::string& trig) {
  engine.push(kPrologue + trig);
  return take();
}

Lines Harness::update(const std::string& text) {
  engine.update(kPrologue + text);
  return take();
}

Lines Harness::advanceTo(int seconds) {
  engine.advanceTo(std::chrono::system_clock::time_point(std::chrono::seconds(seconds)));
  return take();
}

std::string errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string readFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "weir-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  root_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path(name), std::ios::binary) << text;
  return path(name);
}

}  // namespace weir::test
