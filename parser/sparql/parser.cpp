#include "parser/sparql/parser.hpp"

#include "parser/sparql/grammar.hpp"

namespace weir::parser {

RuleParser::RuleParser(const SourceText& source, const Options& options, Language language)
    : grammar_(std::make_unique<Grammar>(source, options, language)) {}

RuleParser::~RuleParser() = default;

bool RuleParser::next(ast::Rule& rule) {
  rule = {};
  return grammar_->rule(rule, warnings_);
}

const std::string& RuleParser::base() const { return grammar_->lexer().base(); }

const std::vector<std::pair<std::string, std::string>>& RuleParser::prefixes() const {
  return grammar_->lexer().prefixes();
}

}  // namespace weir::parser
