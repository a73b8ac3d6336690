#include "apps/cli/questions.hpp"

#include <fmt/format.h>

#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

/// Splits at white space that is outside quotes and triple terms.
std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words(1);
  bool isQuoted = false;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!isQuoted && text.substr(i).starts_with("<<(")) ++depth;
    if (!isQuoted && text.substr(i).starts_with(")>>")) --depth;
    if (parser::isSpace(text[i]) && !isQuoted && depth == 0) {
      words.emplace_back();
      continue;
    }
    if (text[i] == '\\' && i + 1 < text.size()) {
      words.back() += text[i++];
    } else if (text[i] == '"') {
      isQuoted = !isQuoted;
    }
    words.back() += text[i];
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "."; });
  return words;
}

Id termOf(const std::string& word, const ActionOptions& options, Engine& engine) {
  Dictionary& terms = engine.terms();
  if (word.starts_with('?')) return id::kUnbound;
  if (word == "a") return id::kType;
  if (word.starts_with("_:")) return terms.blank(word.substr(2));
  if (isRemote(word)) return terms.iri(word);
  std::string text = fmt::format("PREFIX rdf: <{}> PREFIX xsd: <{}> PREFIX weir: <{}>", parser::iri::kRdf,
                                 parser::iri::kXsd, parser::iri::kWeir);
  for (const auto& [prefix, iri] : engine.prefixes()) text += fmt::format("PREFIX {}: <{}>", prefix, iri);
  text += fmt::format("ASK {{ ?s ?p\n{} }}", word);
  try {
    const RuleFile file =
        RuleFile::parse(text, {}, engine.fileOptions("--why", fileIriOf("x"), options), parser::Language::Query);
    const ast::Pattern& where = file.rules[0].query.where;
    if (const Id term = internTerm(where.parts[0].triples[0].object, terms); term != id::kUnbound) return term;
    if (word.starts_with("<<")) throw UsageError("--why: write a triple term in full, or a ?variable in its place");
  } catch (const parser::SyntaxError&) {
    // The place would be in a text that the user has not written.
  }
  throw UsageError(
      fmt::format("--why: {} is not a term as Turtle writes it, or its prefix is not declared", parser::excerpt(word)));
}

}  // namespace

std::vector<std::string> termsOfWhy(const std::string& question) {
  std::vector<std::string> words = wordsOf(question);
  if (words.size() == 3 || words.size() == 4) return words;
  throw UsageError("--why takes a subject, a predicate, an object and perhaps a graph");
}

std::string answerWhy(const std::string& question, const ActionOptions& options, Engine& engine) {
  const std::vector<std::string> words = termsOfWhy(question);
  Quad quad{0, 0, 0, id::kDefaultGraph};
  for (std::size_t i = 0; i < words.size(); ++i) quad[i] = termOf(words[i], options, engine);
  TermWriter writer(engine.terms());
  Prefixes prefixes = engine.prefixes();
  prefixes.emplace_back("rdf", parser::iri::kRdf);
  writer.usePrefixes(&prefixes);
  if (std::ranges::count(quad, id::kUnbound) == 0) return engine.proofOf(quad, writer);
  std::set<std::string> proofs;
  for (const Quad& found : engine.quadsLike(quad)) proofs.insert(engine.proofOf(found, writer));
  return proofs.empty() ? fmt::format("{}  does not hold\n", fmt::join(words, " "))
                        : fmt::format("{}", fmt::join(proofs, ""));
}

std::string answerWhyNot(const std::string& name, std::span<const RuleFile* const> files, Engine& engine) {
  std::string answer;
  for (const RuleFile* file : files) {
    for (const ast::Rule& rule : file->rules) answer += rule.annotations.name == name ? engine.whyNot(rule, *file) : "";
  }
  return answer;
}

}  // namespace weir::engine
