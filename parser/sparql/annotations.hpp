#pragma once

#include <string>
#include <vector>

#include "parser/sparql/ast.hpp"

namespace weir::parser {

/// Reads "@name" and its like from the comments in front of a rule. Throws SyntaxError for a bad value.
ast::Annotations readAnnotations(const SourceText& source, const std::vector<Span>& comments,
                                 std::vector<std::string>& warnings);

}  // namespace weir::parser
