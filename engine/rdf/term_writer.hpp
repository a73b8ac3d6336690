#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "parser/iri.hpp"

namespace weir::engine {

using Prefixes = std::vector<std::pair<std::string, std::string>>;

/// Writes terms as N-Triples and Turtle do. Whatever a term's text is, it reads back as one term.
class TermWriter {
 public:
  explicit TermWriter(const Dictionary& terms) : terms_(terms) {}

  const Dictionary& terms() const { return terms_; }
  /// Relative IRIs, which only --compat=instans makes, are resolved against this.
  void setBase(std::string base) { base_ = parser::BaseIri(std::move(base)); }
  /// Prefixes for turtle(). They must outlive the writer.
  void usePrefixes(const Prefixes* prefixes) { prefixes_ = prefixes; }

  void nTriples(Id id, std::string& out) const;
  /// With bare numbers and booleans, and prefixed names.
  void turtle(Id id, std::string& out) const;
  /// An IRI or a lexical form without marks, or a blank node with its "_:", or a triple term as CSV has it.
  void plain(Id id, std::string& out) const;
  /// Whether it is known that plain() writes just the value's text.
  bool isPlainAsItIs(const Value& value) const {
    return value.isLiteral() || (value.type == Type::Iri && keepsIri(value.text()));
  }
  /// The terms in Turtle with spaces between, less the default graph.
  std::string text(const Quad& quad) const;
  std::string text(Id id) const;

 private:
  bool keepsIri(std::string_view text) const;
  void iri(std::string_view text, std::string& out) const;
  bool prefixedName(std::string_view text, std::string& out) const;
  void term(Id id, bool abbreviates, std::string& out) const;

  const Dictionary& terms_;
  parser::BaseIri base_;
  const Prefixes* prefixes_ = nullptr;
};

/// A tag such as "ar--rtl" as its language and its base direction, which may be empty.
inline std::pair<std::string_view, std::string_view> languageAndDirection(std::string_view tag) {
  const std::size_t mark = tag.find("--");
  return {tag.substr(0, mark), mark == std::string_view::npos ? "" : tag.substr(mark + 2)};
}

/// A string in double quotes, with the escapes that Turtle and JSON share.
void appendQuoted(std::string_view text, std::string& out);

}  // namespace weir::engine
