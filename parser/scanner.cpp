#include "parser/scanner.hpp"

#include <fmt/core.h>

#include <array>

#include "parser/vocabulary.hpp"

namespace weir::parser {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kWellKnownPrefixes{{
    {"rdf", iri::kRdf},
    {"xsd", iri::kXsd},
    {"weir", iri::kWeir},
    {"rdfs", "http://www.w3.org/2000/01/rdf-schema#"},
    {"owl", "http://www.w3.org/2002/07/owl#"},
    {"sosa", "http://www.w3.org/ns/sosa/"},
    {"ssn", "http://www.w3.org/ns/ssn/"},
    {"prov", "http://www.w3.org/ns/prov#"},
    {"foaf", "http://xmlns.com/foaf/0.1/"},
    {"geo", "http://www.w3.org/2003/01/geo/wgs84_pos#"},
    {"ep", "http://www.ontologydesignpatterns.org/cp/owl/eventprocessing.owl#"},
}};

constexpr std::array<bool, 256> kAsciiNameCharacter = [] {
  std::array<bool, 256> set{};
  for (char32_t c = 0; c < 0x80; ++c) set[c] = isNameCharacter(c);
  return set;
}();

/// The bytes after which a name cannot go on.
constexpr std::array<bool, 256> kEndsName = [] {
  std::array<bool, 256> set{};
  for (const char c : std::string_view(" \t\r\n;,)]}")) set[static_cast<unsigned char>(c)] = true;
  return set;
}();

std::size_t asciiNameRun(const char* text) {
  std::size_t length = 0;
  while (kAsciiNameCharacter[static_cast<unsigned char>(text[length])]) ++length;
  return length;
}

}  // namespace

Scanner::Scanner(ByteSource& source, const Options& options)
    : Cursor(source, options.name), options_(options), base_(options.base) {
  if (options.instans) setPrefix("xsd", std::string(iri::kXsd));
}

void Scanner::failTooLong(std::uint64_t start) const {
  fail({start}, fmt::format("this term is longer than {} bytes (--max-term-size)", options_.limits.termSize));
}

void Scanner::checkNesting(std::uint64_t depth) const {
  if (depth > options_.limits.nesting) {
    failHere(fmt::format("nesting is deeper than {} (--max-nesting)", options_.limits.nesting));
  }
}

std::string Scanner::found() {
  if (peek() == kEnd) return "the end of the input";
  if (peek() == '\n' || peek() == '\r') return "the end of the line";
  const std::size_t length = std::max(asciiNameRun(here()), peekCharacter().length);
  return fmt::format("\"{}\"", excerpt({here(), length}));
}

void Scanner::expected(std::string_view what, std::string_view hint) {
  const std::string cause = fmt::format("expected {}, found {}", what, found());
  fail({offset(), asciiNameRun(here())}, cause, hint);
}

void Scanner::comment(bool releasing) {
  for (int c = peek(); c != kEnd && c != '\n' && c != '\r'; c = peek()) {
    advance();
    if (releasing) release();
  }
}

char32_t Scanner::codePointEscape() {
  const std::size_t digits = peek(1) == 'u' ? 4 : 8;
  char32_t code = 0;
  for (std::size_t i = 0; i < digits; ++i) {
    const int digit = hexValue(peek(2 + i));
    if (digit < 0) fail({offset(), 2 + i}, fmt::format("this escape needs {} hexadecimal digits", digits));
    code = code << 4U | static_cast<char32_t>(digit);
  }
  if (!isScalarValue(code)) fail({offset(), 2 + digits}, "this escape is not a Unicode character");
  advance(2 + digits);
  return code;
}

void Scanner::refuseMarkup(std::string_view word, std::uint64_t start) {
  if (word != "?xml" && word != "rdf:RDF" && word != "html" && !word.starts_with("!--") &&
      !equalsIgnoringCase(word, "!DOCTYPE"))
    return;
  fail({start, word.size() + 1}, "this is XML or HTML", "if it is RDF/XML, read it with --input-rdf");
}

void Scanner::iriReference(std::string& out) {
  const std::uint64_t start = offset();
  const std::size_t kept = out.size();
  advance();
  for (open_ = {'>', false};;) {
    take(static_cast<std::size_t>(runs_.iri(here()) - here()), out);
    checkSize(start + 1);
    if (accept('>')) break;
    const std::uint64_t at = offset();
    const int c = peek();
    if (c == kEnd || c == '\n' || c == '\r') {
      refuseMarkup(std::string_view(out).substr(kept), start);
      fail({start}, "this IRI has no closing \">\"");
    }
    char32_t code = 0;
    if (c == '\\' && (peek(1) == 'u' || peek(1) == 'U')) {
      code = codePointEscape();
    } else {
      const Decoded next = peekCharacter();
      code = next.code;
      advance(next.length);
    }
    if (isForbiddenInIri(code)) {
      refuseMarkup(std::string_view(out).substr(kept), start);
      if (code == '<' && at == start + 1)
        fail({start, 2}, "a triple cannot stand here", "a triple term <<( ... )>> can only be an object");
      const char byte = static_cast<char>(code);
      fail({at}, fmt::format("an IRI cannot contain {}", code == ' ' ? "a space" : "this character"),
           "write it as " + percentEncode({&byte, 1}));
    }
    appendUtf8(out, code);
  }
  open_ = {};
}

void Scanner::resolvedIri(std::string& out) {
  const std::uint64_t at = offset();
  const std::size_t start = out.size();
  iriReference(out);
  if (!base_.isAbsolute() && !hasScheme(std::string_view(out).substr(start))) {
    fail({at, offset() - at}, "this IRI is relative, and there is no base", "add a BASE, or pass --base=IRI");
  }
  base_.resolveTail(out, start);
}

std::size_t Scanner::nameLength(std::size_t from) {
  std::size_t length = from;
  for (std::size_t next = from;;) {
    if (const std::size_t run = asciiNameRun(here() + next); run > 0) length = next += run;
    if (next > options_.limits.termSize) failTooLong(offset());
    const int c = peek(next);
    if (c == '.') {
      ++next;
      continue;
    }
    if (c < 0x80 && (c == kEnd || !kAsciiNameCharacter[static_cast<std::size_t>(c)])) return length;
    const Decoded character = peekCharacter(next);
    if (!isNameCharacter(character.code)) return length;
    length = next += character.length;
  }
}

std::size_t Scanner::wordLength() {
  const int c = peek();
  return isAlpha(c) || (c >= 0x80 && isNameStart(peekCharacter().code)) ? nameLength(0) : 0;
}

void Scanner::failUndeclared(std::string_view prefix) const {
  std::string_view suggestion = "...";
  for (const auto& [name, iri] : kWellKnownPrefixes) {
    if (name == prefix) suggestion = iri;
  }
  fail({offset(), prefix.size() + 1}, fmt::format("prefix \"{}:\" is not declared", excerpt(prefix)),
       fmt::format("add: PREFIX {}: <{}>", excerpt(prefix), suggestion));
}

void Scanner::prefixedName(std::size_t prefixLength, std::string& out) {
  const std::string_view prefix(here(), prefixLength);
  const auto entry = prefixes_.find(prefix);
  if (entry == prefixes_.end()) failUndeclared(prefix);
  out += entry->second;
  advance(prefixLength + 1);
  localName(out);
}

[[gnu::flatten]] bool Scanner::acceptPlainName(std::string& out) {
  const char* text = here();
  std::uint64_t letters = 0;
  std::size_t colon = 0;
  for (; kAsciiNameCharacter[static_cast<unsigned char>(text[colon])]; ++colon)
    letters = letters << 8U | static_cast<unsigned char>(text[colon]);
  if (text[colon] != ':' || colon >= sizeof letters) return false;
  letters = letters << 8U | unsigned{':'};
  const char* local = text + colon + 1;
  const std::size_t length = asciiNameRun(local);
  if (!kEndsName[static_cast<unsigned char>(local[length])] || *local == '-' ||
      std::max(colon, length) > options_.limits.termSize)
    return false;

  RecentPrefix& recent = recentPrefixes_[(letters * 0x9e3779b97f4a7c15U >> 32U) % recentPrefixes_.size()];
  if (recent.letters != letters) {
    const auto entry = prefixes_.find(std::string_view(text, colon));
    if (entry == prefixes_.end()) return false;
    recent = {letters, &entry->second};
  }
  out.append(*recent.iri).append(local, length);
  advance(colon + 1 + length);
  return true;
}

bool Scanner::localEscape(std::string& out) {
  if (peek() == '%') {
    if (hexValue(peek(1)) < 0 || hexValue(peek(2)) < 0) failHere("\"%\" in a name needs two hexadecimal digits");
    take(3, out);
    return true;
  }
  if (peek() != '\\') return false;
  constexpr std::string_view kEscapable = "_~.-!$&'()*+,;=/?#@%";
  if (kEscapable.find(static_cast<char>(peek(1))) == std::string_view::npos) {
    fail({offset(), 2}, "this escape is not allowed in a name");
  }
  advance();
  take(1, out);
  return true;
}

void Scanner::localName(std::string& out) {
  const std::uint64_t start = offset();
  const auto isPunctuation = [](int c) { return c == ':' || c == '%' || c == '\\'; };
  if (!isAlnum(peek()) && !isPunctuation(peek()) && !isLabelStart(peekCharacter().code)) return;
  for (;;) {
    take(nameLength(0), out);
    checkSize(start);
    std::size_t dots = 0;
    while (peek(dots) == '.') ++dots;
    if (!isPunctuation(peek(dots))) return;
    take(dots, out);
    if (!localEscape(out)) take(1, out);
  }
}

void Scanner::blankNodeLabel(std::string& out) {
  advance();
  if (!accept(':')) expected("\":\" after \"_\"");
  if (!isLabelStart(peekCharacter().code)) expected("a blank node label");
  take(nameLength(0), out);
}

void Scanner::stringEscape(std::string& out) {
  constexpr std::string_view kWritten = "tbnrf\"'\\";
  constexpr std::string_view kMeant = "\t\b\n\r\f\"'\\";
  const int c = peek(1);
  if (c == 'u' || c == 'U') return appendUtf8(out, codePointEscape());
  const std::size_t which = kWritten.find(static_cast<char>(c));
  if (which == std::string_view::npos) fail({offset(), 2}, "unknown escape in a string", "write a backslash as \\\\");
  out += kMeant[which];
  advance(2);
}

void Scanner::string(std::string& out, bool anyQuotes) {
  const std::uint64_t start = offset();
  const int quote = peek();
  const bool isLong = anyQuotes && peek(1) == quote && peek(2) == quote;
  advance(isLong ? 3 : 1);
  const std::uint64_t content = offset();
  for (open_ = {quote, isLong};;) {
    take(static_cast<std::size_t>(runs_.string(here()) - here()), out);
    if (offset() - content > options_.limits.termSize) failTooLong(start);
    const int c = peek();
    if (c == quote && (!isLong || (peek(1) == quote && peek(2) == quote))) break;
    if (c == kEnd || (!isLong && (c == '\n' || c == '\r'))) fail({start}, "this string has no closing quote");
    if (c == '\\') {
      stringEscape(out);
    } else {
      take(peekCharacter().length, out);
    }
  }
  advance(isLong ? 3 : 1);
  open_ = {};
}

void Scanner::languageTag(std::string& out) {
  advance();
  const std::uint64_t start = offset();
  if (!isAlpha(peek())) expected("a language tag");
  for (; isAlpha(peek()); checkSize(start)) take(1, out);
  while (peek() == '-' && isAlnum(peek(1))) {
    take(1, out);
    for (; isAlnum(peek()); checkSize(start)) take(1, out);
  }
  if (peek() != '-' || peek(1) != '-' || !isAlpha(peek(2))) return;
  const std::uint64_t directionStart = offset();
  const std::size_t length = out.size();
  for (take(2, out); isAlpha(peek()); checkSize(start)) take(1, out);
  if (const std::string_view direction = std::string_view(out).substr(length);
      direction != "--ltr" && direction != "--rtl")
    fail({directionStart, direction.size()}, "a base direction is --ltr or --rtl");
}

std::string Scanner::versionSpecifier() {
  const int quote = peek();
  if ((quote != '"' && quote != '\'') || (peek(1) == quote && peek(2) == quote))
    expected("a version in single or double quotes", "as in: VERSION \"1.2\"");
  std::string version;
  string(version, false);
  return version;
}

std::size_t Scanner::digitsEnd(std::size_t from) {
  while (isDigit(peek(from))) {
    if (++from > options_.limits.termSize) failTooLong(offset());
  }
  return from;
}

std::size_t Scanner::exponentEnd(std::size_t from) {
  if (peek(from) != 'e' && peek(from) != 'E') return from;
  const std::size_t digits = from + (peek(from + 1) == '+' || peek(from + 1) == '-' ? 2 : 1);
  return isDigit(peek(digits)) ? digitsEnd(digits) : from;
}

std::string_view Scanner::number(std::string& out) {
  const std::size_t sign = peek() == '+' || peek() == '-' ? 1 : 0;
  std::size_t end = digitsEnd(sign);
  std::string_view datatype = iri::kInteger;
  if (peek(end) == '.' && (isDigit(peek(end + 1)) || (end > sign && exponentEnd(end + 1) > end + 1))) {
    end = digitsEnd(end + 1);
    datatype = iri::kDecimal;
  }
  if (end == sign) expected("a number");
  if (const std::size_t exponent = exponentEnd(end); exponent > end) {
    end = exponent;
    datatype = iri::kDouble;
  }
  take(end, out);
  return datatype;
}

}  // namespace weir::parser
