#include "parser/sparql/lexer.hpp"

#include <fmt/core.h>

#include <array>

#include "parser/vocabulary.hpp"

namespace weir::parser {

Lexer::Lexer(const SourceText& source, const Options& options)
    : source_(source), bytes_(source.text), in_(bytes_, options) {
  in_.peek(source.text.size());  // so that a message can show the whole of any line
  if (options.instans) declarations_ = fmt::format("PREFIX xsd: <{}>\n", iri::kXsd);
  next();
}

void Lexer::fail(Span span, std::string_view cause, std::string_view hint) const {
  throw source_.error(span, cause, hint);
}

void Lexer::expected(std::string_view what, std::string_view hint) const {
  if (token_.kind == Token::Kind::End) {
    fail({previousEnd_}, fmt::format("expected {}, found the end of the file", what), hint);
  }
  fail(token_.span, fmt::format("expected {}, found \"{}\"", what, excerpt(written())), hint);
}

void Lexer::failToFind(std::string_view text) const {
  expected(isAlpha(text[0]) ? std::string(text) : fmt::format("\"{}\"", text));
}

std::string Lexer::take() {
  std::string text = token_.text;
  next();
  return text;
}

int Lexer::skipSpace() {
  for (;;) {
    const int c = in_.peek();
    if (isSpace(c)) {
      in_.advance();
    } else if (c == '#') {
      const std::uint64_t start = in_.offset();
      in_.comment(false);
      comments_.push_back({start, in_.offset() - start});
    } else if (c == 0xef && in_.peek(1) == 0xbb && in_.peek(2) == 0xbf) {
      in_.advance(3);  // the byte order mark of a file that was appended to another
    } else {
      return c;
    }
  }
}

void Lexer::next() {
  previousEnd_ = in_.offset();
  const int c = skipSpace();
  token_.text.clear();
  token_.span.offset = in_.offset();
  token_.kind = scan(c);
  token_.span.length = in_.offset() - token_.span.offset;
}

bool Lexer::acceptWordAfter(std::string_view keyword) {
  skipSpace();
  const std::size_t length = in_.wordLength();
  if (!equalsIgnoringCase({in_.here(), length}, keyword)) return false;
  in_.advance(length);
  return true;
}

void Lexer::nextLabel() {
  if (in_.hasPrefix("")) return next();
  in_.setPrefix("", "urn:weir:label:");
  next();
  in_.erasePrefix("");
}

bool Lexer::atIri() {
  std::size_t at = 1;
  for (int c = in_.peek(at); c != Cursor::kEnd; c = in_.peek(++at)) {
    if (c == '>') return true;
    if (c != '\\' && isForbiddenInIri(static_cast<char32_t>(c))) break;
  }
  // No comparison starts like this, so let the reader of IRIs say what is wrong with it.
  return std::string_view(in_.here(), at).find("://") != std::string_view::npos;
}

bool Lexer::atNumber(int c) {
  const std::size_t at = c == '+' || c == '-' ? 1 : 0;
  return isDigit(in_.peek(at)) || (in_.peek(at) == '.' && isDigit(in_.peek(at + 1)));
}

Token::Kind Lexer::variable() {
  in_.advance();
  for (Decoded c = in_.peekCharacter(); isNameCharacter(c.code) && c.code != '-'; c = in_.peekCharacter()) {
    token_.text.append(in_.here(), c.length);
    in_.advance(c.length);
  }
  return Token::Kind::Variable;
}

Token::Kind Lexer::symbol(int c) {
  constexpr std::string_view kSymbols = "{}()[];,.*/+-?^|!=<>&~";
  static constexpr std::array<std::string_view, 6> kMarks{"<<(", ")>>", "<<", ">>", "{|", "|}"};
  for (const std::string_view mark : kMarks) {
    if (mark[0] != c || !std::string_view(in_.here(), in_.buffered()).starts_with(mark)) continue;
    token_.text = mark;
    in_.advance(mark.size());
    return Token::Kind::Symbol;
  }
  if (kSymbols.find(static_cast<char>(c)) == std::string_view::npos) {
    in_.failHere(fmt::format("unexpected {}", in_.found()));
  }
  const int second = in_.peek(1);
  const bool isPair =
      (second == c && (c == '|' || c == '&' || c == '^')) || (second == '=' && (c == '!' || c == '<' || c == '>'));
  token_.text += static_cast<char>(c);
  if (isPair) token_.text += static_cast<char>(second);
  in_.advance(token_.text.size());
  return Token::Kind::Symbol;
}

void Lexer::keepFirstBracket() {
  if (!is("<<") && !is("<<(")) return;
  in_.retreat(token_.text.size() - 1);
  token_.text = "<";
  token_.span.length = 1;
}

Token::Kind Lexer::scan(int c) {
  using Kind = Token::Kind;
  if (c == Cursor::kEnd) return Kind::End;
  if ((c == '?' || c == '$') && isLabelStart(in_.peekCharacter(1).code)) return variable();
  if (c == '<' && atIri()) {
    in_.resolvedIri(token_.text);
    return Kind::Iri;
  }
  if (c == '"' || c == '\'') {
    in_.string(token_.text);
    return Kind::String;
  }
  if (c == '@') {
    in_.languageTag(token_.text);
    return Kind::Language;
  }
  if (c == '_') {
    in_.blankNodeLabel(token_.text);
    return Kind::Blank;
  }
  if (atNumber(c)) {
    token_.datatype = in_.number(token_.text);
    return Kind::Number;
  }
  if ((c == ':' || isAlpha(c)) && in_.acceptPlainName(token_.text)) return Kind::Iri;
  const std::size_t length = in_.wordLength();
  if (in_.peek(length) == ':') {
    in_.prefixedName(length, token_.text);
    return Kind::Iri;
  }
  if (length == 0) return symbol(c);
  for (std::size_t i = 0; i < length && in_.peek() != '.' && in_.peek() != '-'; ++i) {
    token_.text += toUpper(static_cast<char>(in_.peek()));
    in_.advance();
  }
  return Kind::Word;
}

void Lexer::prologue() {
  while (is("PREFIX") || is("BASE") || is("VERSION")) {
    if (is("VERSION")) {
      skipSpace();
      declaresVersion12_ = in_.versionSpecifier() >= "1.2";
      next();
      continue;
    }
    std::string prefix;
    if (is("PREFIX")) {
      skipSpace();
      const std::size_t length = in_.wordLength();
      if (in_.peek(length) != ':') in_.expected("a prefix that ends in \":\"");
      prefix.assign(in_.here(), length);
      in_.advance(length + 1);
    }
    if (skipSpace() != '<') in_.expected("an IRI in <...>");
    std::string iri;
    in_.resolvedIri(iri);
    if (is("PREFIX")) {
      declarations_ += fmt::format("PREFIX {}: <{}>\n", prefix, iri);
      prefixes_.emplace_back(prefix, iri);
      in_.setPrefix(std::move(prefix), std::move(iri));
    } else {
      declarations_ += fmt::format("BASE <{}>\n", iri);
      in_.setBase(std::move(iri));
    }
    next();
  }
}

Span Lexer::bareWord() {
  skipSpace();
  const std::uint64_t start = in_.offset();
  while (isAlnum(in_.peek()) || in_.peek() == '.') in_.advance();
  if (in_.offset() == start) in_.expected("a number or a duration");
  next();
  return since(start);
}

}  // namespace weir::parser
