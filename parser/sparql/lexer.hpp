#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parser/scanner.hpp"

namespace weir::parser {

struct Token {
  enum class Kind : std::uint8_t { End, Word, Symbol, Variable, Iri, Blank, String, Language, Number };

  Kind kind = Kind::End;
  std::string text;  ///< a word is in upper case
  std::string_view datatype;
  Span span{0, 0};
};

/// The tokens of SPARQL (https://www.w3.org/TR/sparql11-query/#sparqlGrammar), with one token of look-ahead.
class Lexer {
 public:
  Lexer(const SourceText& source, const Options& options);

  const Token& token() const { return token_; }
  void next();
  /// Whether the token is this symbol or this upper-case keyword.
  bool is(std::string_view text) const {
    return (token_.kind == Token::Kind::Word || token_.kind == Token::Kind::Symbol) && token_.text == text;
  }
  bool accept(std::string_view text) {
    if (!is(text)) return false;
    next();
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) failToFind(text);
  }
  std::string take();
  /// The token as it is written.
  std::string_view written() const { return slice(token_.span); }
  std::string_view slice(Span span) const { return std::string_view(source_.text).substr(span.offset, span.length); }
  /// From `start` to the end of the token before this one.
  Span since(std::uint64_t start) const { return {start, previousEnd_ - start}; }

  /// Reads PREFIX, BASE and VERSION declarations.
  void prologue();
  bool declaresVersion12() const { return declaresVersion12_; }
  /// Makes a token that starts with "<<" into "<", for a comparison with an IRI that has no space before it.
  void keepFirstBracket();
  const std::string& declarations() const { return declarations_; }
  /// Passes the token and reads the word or number after it as it stands, as in "RANGE 20s".
  Span bareWord();
  /// Passes `c` if it is what follows the token, which stays the current one.
  bool acceptAfter(char c) { return skipSpace() == c && in_.accept(c); }
  /// The same for a keyword.
  bool acceptWordAfter(std::string_view keyword);
  /// next(), before the name of a window or a query. Those only label parts of a rule, so ":" need not be declared.
  void nextLabel();
  /// The comments since the last call.
  std::vector<Span> takeComments() { return std::exchange(comments_, {}); }
  const std::string& base() const { return in_.base().text(); }
  const std::vector<std::pair<std::string, std::string>>& prefixes() const { return prefixes_; }

  [[noreturn]] void fail(Span span, std::string_view cause, std::string_view hint = {}) const;
  [[noreturn]] void expected(std::string_view what, std::string_view hint = {}) const;

 private:
  [[noreturn]] void failToFind(std::string_view text) const;
  int skipSpace();
  Token::Kind scan(int c);
  bool atIri();
  bool atNumber(int c);
  Token::Kind variable();
  Token::Kind symbol(int c);

  const SourceText& source_;
  StringSource bytes_;
  Scanner in_;
  Token token_;
  std::uint64_t previousEnd_ = 0;
  std::vector<Span> comments_;
  std::string declarations_;
  bool declaresVersion12_ = false;
  std::vector<std::pair<std::string, std::string>> prefixes_;
};

}  // namespace weir::parser
