#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "parser/vocabulary.hpp"

namespace weir::engine::rdfxml {

constexpr std::string_view kXmlNamespace = "http://www.w3.org/XML/1998/namespace";
constexpr std::string_view kItsNamespace = "http://www.w3.org/2005/11/its";

/// The name of an element or an attribute.
struct Name {
  std::string_view space, local, prefix;

  bool isRdf() const { return space == parser::iri::kRdf; }
  bool isRdf(std::string_view name) const { return local == name && isRdf(); }
  /// As the document has it.
  std::string written() const { return std::string(prefix).append(prefix.empty() ? "" : ":").append(local); }
};

struct Attribute {
  Name name;
  std::string_view value;
};

/// Whether rdf:`local` is one of coreSyntaxTerms and oldTerms
/// (https://www.w3.org/TR/rdf-syntax-grammar/#coreSyntaxTerms), which can name neither a class nor a property.
inline bool isSyntaxTerm(std::string_view local) {
  constexpr auto kTerms = std::to_array<std::string_view>(
      {"RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype", "aboutEach", "aboutEachPrefix", "bagID"});
  return std::ranges::find(kTerms, local) != kTerms.end();
}

}  // namespace weir::engine::rdfxml
