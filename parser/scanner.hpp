#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "parser/cursor.hpp"
#include "parser/iri.hpp"
#include "parser/options.hpp"
#include "parser/runs.hpp"
#include "parser/string_map.hpp"

namespace weir::parser {

/// The terminals that Turtle and SPARQL share (https://www.w3.org/TR/turtle/#sec-grammar-grammar), with the prefixes
/// and base that give them meaning. Each reader starts at the terminal's first byte and appends its value to `out`.
class Scanner : public Cursor {
 public:
  Scanner(ByteSource& source, const Options& options);

  const Options& options() const { return options_; }
  const BaseIri& base() const { return base_; }
  void setBase(std::string iri) { base_ = BaseIri(std::move(iri)); }
  void setPrefix(std::string prefix, std::string iri) {
    prefixes_[std::move(prefix)] = std::move(iri);
    recentPrefixes_ = {};
  }
  bool hasPrefix(std::string_view prefix) const { return prefixes_.contains(prefix); }
  void erasePrefix(const std::string& prefix) {
    prefixes_.erase(prefix);
    recentPrefixes_ = {};
  }

  /// IRIREF, as written.
  void iriReference(std::string& out);
  /// IRIREF, resolved against the base.
  void resolvedIri(std::string& out);
  /// The length of the PN_PREFIX or keyword at the cursor, which may be 0. It does not advance.
  std::size_t wordLength();
  /// A prefixed name, expanded. `prefixLength` is wordLength(), and a colon follows the word.
  void prefixedName(std::size_t prefixLength, std::string& out);
  /// The same if the name at the cursor is of the usual kind: ASCII, with a short prefix and no punctuation. If not, it
  /// reads nothing and returns false.
  bool acceptPlainName(std::string& out);
  void blankNodeLabel(std::string& out);
  /// A string in any of the four kinds of quotes, or in plain double quotes alone.
  void string(std::string& out, bool anyQuotes = true);
  /// With its base direction, if it has one.
  void languageTag(std::string& out);
  /// The string after VERSION.
  std::string versionSpecifier();
  /// A number with an optional sign. Returns its datatype.
  std::string_view number(std::string& out);

  /// The string or IRI that an error left the cursor inside, if any.
  struct OpenToken {
    int close = 0;
    bool isLong = false;
  };
  OpenToken takeOpenToken() { return std::exchange(open_, {}); }

  /// Passes a comment, up to its line's end.
  void comment(bool releasing);
  /// What stands at the cursor, for "expected ..., found ...".
  std::string found();
  [[noreturn]] void expected(std::string_view what, std::string_view hint = {});
  void checkNesting(std::uint64_t depth) const;

 private:
  /// For a broken IRI that begins with `word`: fails with a better message if that is how an XML document begins.
  void refuseMarkup(std::string_view word, std::uint64_t start);
  void take(std::size_t count, std::string& out) {
    out.append(here(), count);
    advance(count);
  }
  void checkSize(std::uint64_t start) const {
    if (offset() - start > options_.limits.termSize) failTooLong(start);
  }
  [[noreturn]] void failTooLong(std::uint64_t start) const;
  [[noreturn]] void failUndeclared(std::string_view prefix) const;
  char32_t codePointEscape();
  void stringEscape(std::string& out);
  void localName(std::string& out);
  bool localEscape(std::string& out);
  std::size_t nameLength(std::size_t from);
  std::size_t digitsEnd(std::size_t from);
  std::size_t exponentEnd(std::size_t from);

  Options options_;
  BaseIri base_;
  StringMap<std::string> prefixes_;
  struct RecentPrefix {
    std::uint64_t letters = 0;  ///< with the colon
    const std::string* iri = nullptr;
  };
  std::array<RecentPrefix, 16> recentPrefixes_;
  OpenToken open_;
  RunFinder runs_ = fastestRunFinder();
};

}  // namespace weir::parser
