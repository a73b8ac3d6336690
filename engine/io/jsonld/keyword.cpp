#include "engine/io/jsonld/keyword.hpp"

#include <array>

#include "parser/unicode.hpp"

namespace weir::engine::jsonld {

Keyword keywordNamed(std::string_view text) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"@base",      "@container", "@context",  "@direction", "@graph", "@id",      "@import", "@included",
       "@index",     "@json",      "@language", "@list",      "@nest",  "@none",    "@prefix", "@propagate",
       "@protected", "@reverse",   "@set",      "@type",      "@value", "@version", "@vocab"});
  static_assert(kNames.size() == static_cast<std::size_t>(Keyword::Other));
  if (!text.starts_with('@')) return Keyword::Other;
  return static_cast<Keyword>(std::ranges::find(kNames, text) - kNames.begin());
}

bool hasKeywordForm(std::string_view text) {
  return text.size() > 1 && text[0] == '@' && std::ranges::all_of(text.substr(1), parser::isAlpha);
}

}  // namespace weir::engine::jsonld
