#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

/// UTF-8, and the character classes that Turtle and SPARQL share.
namespace weir::parser {

constexpr bool isDigit(int c) { return c >= '0' && c <= '9'; }
constexpr bool isAlpha(int c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isAlnum(int c) { return isAlpha(c) || isDigit(c); }
constexpr bool isSpace(int c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
constexpr bool isContinuation(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }
constexpr char toLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char toUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }
constexpr bool isScalarValue(char32_t c) { return c < 0xd800 || (c > 0xdfff && c <= 0x10ffff); }

/// -1 if `c` is no hexadecimal digit.
constexpr int hexValue(int c) {
  if (isDigit(c)) return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

constexpr bool isForbiddenInIri(char32_t c) {
  return c <= 0x20 || c == '<' || c == '>' || c == '"' || c == '{' || c == '}' || c == '|' || c == '^' || c == '`' ||
         c == '\\';
}

/// PN_CHARS_BASE.
constexpr bool isNameStart(char32_t c) {
  if (c < 0x80) return isAlpha(static_cast<int>(c));
  return (c >= 0xc0 && c <= 0x2ff && c != 0xd7 && c != 0xf7) || (c >= 0x370 && c <= 0x1fff && c != 0x37e) ||
         c == 0x200c || c == 0x200d || (c >= 0x2070 && c <= 0x218f) || (c >= 0x2c00 && c <= 0x2fef) ||
         (c >= 0x3001 && c <= 0xd7ff) || (c >= 0xf900 && c <= 0xfdcf) || (c >= 0xfdf0 && c <= 0xfffd) ||
         (c >= 0x10000 && c <= 0xeffff);
}

/// The first character of a local name, a blank node label or a variable.
constexpr bool isLabelStart(char32_t c) { return isNameStart(c) || c == '_' || (c >= '0' && c <= '9'); }

/// PN_CHARS.
constexpr bool isNameCharacter(char32_t c) {
  return isLabelStart(c) || c == '-' || c == 0xb7 || (c >= 0x300 && c <= 0x36f) || c == 0x203f || c == 0x2040;
}

struct Decoded {
  char32_t code = 0;
  std::size_t length = 0;  ///< 0 for malformed UTF-8
};

constexpr std::size_t utf8Length(unsigned char lead) {
  if (lead < 0x80) return 1;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}

inline Decoded decodeUtf8(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t length = utf8Length(lead);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return {};
  char32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (!isContinuation(text[i])) return {};
    code = code << 6U | (static_cast<unsigned char>(text[i]) & 0x3fU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || !isScalarValue(code) ? Decoded{} : Decoded{code, length};
}

inline void appendUtf8(std::string& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  unsigned rest = code < 0x800 ? 1 : 2;
  if (code >= 0x10000) rest = 3;
  out += static_cast<char>((0xff80U >> rest) | (code >> (6 * rest)));
  while (rest-- > 0) out += static_cast<char>(0x80U | ((code >> (6 * rest)) & 0x3fU));
}

inline bool isValidUtf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = decodeUtf8(text).length;
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

inline std::size_t countCharacters(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), [](char c) { return !isContinuation(c); }));
}

inline bool equalsIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return toLower(x) == toLower(y); });
}

inline std::string lowerCase(std::string_view text) {
  std::string out(text);
  std::transform(out.begin(), out.end(), out.begin(), toLower);
  return out;
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace weir::parser
