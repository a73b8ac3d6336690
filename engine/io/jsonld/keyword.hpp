#pragma once

#include <cstdint>
#include <string_view>

/// JSON-LD 1.1 to RDF. The sections in comments are those of https://www.w3.org/TR/json-ld11-api/.
namespace weir::engine::jsonld {

enum class Keyword : std::uint8_t {
  Base,
  Container,
  Context,
  Direction,
  Graph,
  Id,
  Import,
  Included,
  Index,
  Json,
  Language,
  List,
  Nest,
  None,
  Prefix,
  Propagate,
  Protected,
  Reverse,
  Set,
  Type,
  Value,
  Version,
  Vocab,
  Other,  ///< no keyword
};

/// A set of keywords.
class Keywords {
 public:
  constexpr Keywords() = default;
  constexpr Keywords(std::initializer_list<Keyword> keywords) {
    for (const Keyword keyword : keywords) add(keyword);
  }

  constexpr void add(Keyword keyword) { bits_ |= 1U << static_cast<unsigned>(keyword); }
  bool has(Keyword keyword) const { return hasAny({keyword}); }
  bool hasAny(Keywords others) const { return (bits_ & others.bits_) != 0; }
  bool isWithin(Keywords others) const { return (bits_ & ~others.bits_) == 0; }
  bool operator==(const Keywords&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

Keyword keywordNamed(std::string_view text);
/// An @ and letters. Those that are no keywords are reserved, and are ignored wherever they occur.
bool hasKeywordForm(std::string_view text);

}  // namespace weir::engine::jsonld
