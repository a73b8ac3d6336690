#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "parser/sparql/ast.hpp"

namespace weir::engine {

/// The answer to a query, as text.
struct ResultSet {
  using Solution = std::map<std::string, ast::Term>;

  std::vector<std::string> variables;
  std::vector<Solution> solutions;
  std::optional<bool> boolean;
};

/// https://www.w3.org/TR/sparql11-results-json/ or https://www.w3.org/TR/rdf-sparql-XMLres/, whichever it is.
/// Throws Error.
ResultSet readResults(std::string_view text);
Id internResult(const ast::Term& term, Dictionary& terms, const std::function<Id(const std::string& label)>& blankNode);

}  // namespace weir::engine
