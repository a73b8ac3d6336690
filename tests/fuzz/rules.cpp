#include <cstdint>
#include <cstdlib>

#include "parser/sparql/parser.hpp"
#include "parser/sparql/scope.hpp"

/// Any text gives rules or a SyntaxError that has a place.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weir::parser;
  const SourceText source{"input", std::string(reinterpret_cast<const char*>(data), size)};
  for (const Language language : {Language::Rules, Language::Query, Language::Update}) {
    try {
      RuleParser parser(source, {"input", "http://example.org/a/b", size % 2 == 0}, language);
      for (weir::ast::Rule rule; parser.next(rule);) {
        weir::ast::Variables projected;
        weir::ast::addProjected(rule.query, projected);
      }
    } catch (const SyntaxError& error) {
      if (error.place().line == 0) std::abort();
    }
  }
  return 0;
}
