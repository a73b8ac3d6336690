#pragma once

#include <memory>
#include <optional>

#include "engine/io/json/tree.hpp"
#include "engine/io/jsonld/keyword.hpp"
#include "parser/iri.hpp"
#include "parser/string_map.hpp"

namespace weir::engine::jsonld {

/// A value of @context, with the tree that holds it.
struct LocalContext {
  std::shared_ptr<const json::Tree> tree;
  const json::Value* value = nullptr;
  std::string url;  ///< of the remote context that it is in; empty if it is in the document
};

/// What a key or a string stands for: an IRI, a blank node label, a keyword, or nothing.
struct Expanded {
  std::string_view text;
  Keyword keyword = Keyword::Other;
  bool isNull = false;

  bool isKeyword() const { return keyword != Keyword::Other; }
  bool isBlank() const { return text.starts_with("_:"); }
  bool isIri() const { return parser::hasScheme(text); }
};

/// A term definition (4.1).
struct Term {
  std::string iri;                      ///< or a blank node label or a keyword; empty if the term maps to null
  Keyword keyword = Keyword::Other;     ///< of `iri`
  std::string type;                     ///< a datatype, or @id, @vocab, @json or @none
  Keyword coercion = Keyword::Other;    ///< of `type`
  std::optional<std::string> language;  ///< empty for null
  std::optional<std::string> direction;
  Keywords container;
  std::string index;
  std::string nest;
  std::optional<LocalContext> context;
  std::size_t contextDigest = 0;  ///< of the scoped context's text and URL
  bool isReverse = false;
  bool isPrefix = false;
  bool isProtected = false;
};

/// An active context (4.1). It does not change once it has been processed, so documents can share it.
struct Context {
  const Term* find(std::string_view name) const {
    const auto found = terms.find(name);
    return found == terms.end() ? nullptr : found->second.get();
  }
  /// The keyword that a key is, or is an alias of.
  Keyword keywordOf(std::string_view key) const;
  /// IRI expansion (5.2), without resolving against a base. The result points into this context, `text` or `scratch`.
  Expanded expand(std::string_view text, bool usesVocabulary, std::string& scratch) const;
  /// Whether expand() has left a relative reference.
  static bool needsBase(const Expanded& iri) {
    return !iri.isNull && !iri.isKeyword() && !iri.isBlank() && !iri.isIri();
  }

  parser::StringMap<std::shared_ptr<const Term>> terms;
  /// Without one, the document's base holds. One that is not absolute stands for a base of null.
  std::optional<parser::BaseIri> base;
  std::optional<std::string> vocabulary;
  std::string language;
  std::shared_ptr<const Context> previous;  ///< holds again in nested nodes, if this one does not propagate
  std::uint64_t number = 0;                 ///< tells it from the other contexts of its cache; 0 is the initial one
  std::size_t digest = 0;                   ///< of the local contexts that it was made of
};

}  // namespace weir::engine::jsonld
