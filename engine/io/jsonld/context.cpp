#include "engine/io/jsonld/context.hpp"

namespace weir::engine::jsonld {

Keyword Context::keywordOf(std::string_view key) const {
  if (key.starts_with('@') && hasKeywordForm(key)) return keywordNamed(key);
  const Term* term = find(key);
  return term == nullptr ? Keyword::Other : term->keyword;
}

Expanded Context::expand(std::string_view text, bool usesVocabulary, std::string& scratch) const {
  if (text.starts_with('@') && hasKeywordForm(text)) {
    const Keyword keyword = keywordNamed(text);
    return keyword == Keyword::Other ? Expanded{.isNull = true} : Expanded{text, keyword};
  }
  const Term* term = find(text);
  if (term != nullptr && (usesVocabulary || term->keyword != Keyword::Other))
    return {term->iri, term->keyword, term->iri.empty()};
  if (const std::size_t colon = text.find(':', 1); colon != std::string_view::npos) {
    const std::string_view suffix = text.substr(colon + 1);
    if (text.starts_with("_:") || suffix.starts_with("//")) return {text};
    const Term* prefix = find(text.substr(0, colon));
    if (prefix != nullptr && prefix->isPrefix && !prefix->iri.empty())
      return {scratch.assign(prefix->iri).append(suffix)};
    if (parser::hasScheme(text)) return {text};
  }
  if (usesVocabulary && vocabulary) return {scratch.assign(*vocabulary).append(text)};
  return {text};
}

}  // namespace weir::engine::jsonld
