#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parser/options.hpp"
#include "parser/sparql/ast.hpp"

namespace weir::parser {

enum class Language {
  Rules,   ///< queries and updates separated by ";", with annotations, windows and event patterns
  Query,   ///< one standard query
  Update,  ///< a standard update request
};

class Grammar;

/// Reads a file one rule at a time, so that the trees of a large file need not all be held. Throws SyntaxError.
class RuleParser {
 public:
  /// `source` must outlive the parser.
  RuleParser(const SourceText& source, const Options& options, Language language);
  ~RuleParser();

  /// Replaces `rule` by the next one, or returns false at the end.
  bool next(ast::Rule& rule);
  /// The base at the point that has been reached.
  const std::string& base() const;
  const std::vector<std::pair<std::string, std::string>>& prefixes() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::unique_ptr<Grammar> grammar_;
  std::vector<std::string> warnings_;
};

}  // namespace weir::parser
