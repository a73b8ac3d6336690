#include "parser/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "parser/unicode.hpp"

namespace weir::parser {
namespace {

constexpr std::size_t kContext = 80;
/// How far beyond the text that it shows a message looks for the rest of a URL's credentials.
constexpr std::size_t kLongestCredentials = 1024;

/// text[from, to), masked before it is cut, since a part of a password cannot be told from other text.
std::string maskedPart(std::string_view text, std::size_t from, std::size_t to) {
  const std::size_t lead = std::min(from, kLongestCredentials);
  return maskCredentials(text.substr(from - lead, lead + to - from + kLongestCredentials)).substr(lead, to - from);
}

/// Control characters and broken UTF-8 must not reach a terminal.
std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Decoded next = decodeUtf8(text);
    if (next.length == 0 || next.code < 0x20 || (next.code >= 0x7f && next.code < 0xa0)) {
      out += text[0] == '\t' ? ' ' : '?';
    } else {
      out += text.substr(0, next.length);
    }
    text.remove_prefix(std::max<std::size_t>(next.length, 1));
  }
  return out;
}

std::size_t characterStart(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && isContinuation(text[at])) --at;
  return at;
}

/// A loop of this shape is vectorised, which std::count's wide counter prevents.
std::uint64_t countLineFeeds(std::string_view text) {
  constexpr std::size_t kRun = 240;
  std::uint64_t total = 0;
  for (; text.size() >= kRun; text.remove_prefix(kRun)) {
    std::uint8_t inRun = 0;
    for (std::size_t i = 0; i < kRun; ++i) inRun = static_cast<std::uint8_t>(inRun + (text[i] == '\n' ? 1 : 0));
    total += inRun;
  }
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++total;
  return total;
}

}  // namespace

std::string maskCredentials(std::string_view text) {
  std::string out(text);
  for (std::size_t start = text.find("://"); start != std::string_view::npos; start = text.find("://", start)) {
    start += 3;
    const std::string_view authority = text.substr(start, text.find_first_of("/<>\" \t\r\n", start) - start);
    const std::size_t at = authority.rfind('@');
    if (at == std::string_view::npos) continue;
    // In "http://example.org?to=a@b" the host has ended before the @, but a password may have such characters.
    const char first = authority[authority.find_first_of(":@?#,")];
    if (first == ':' || first == '@') out.replace(start, at, at, '*');
  }
  return out;
}

void Place::skip(std::string_view text) {
  if (const void* lastBreak = text.empty() ? nullptr : memrchr(text.data(), '\n', text.size())) {
    const auto length = static_cast<std::size_t>(static_cast<const char*>(lastBreak) - text.data());
    line += countLineFeeds(text.substr(0, length)) + 1;
    column = 1;
    text.remove_prefix(length + 1);
  }
  column += countCharacters(text);
}

std::string Place::text() const { return line == 0 ? file : fmt::format("{}:{}:{}", file, line, column); }

SyntaxError errorIn(std::string_view text, Place start, Span span, std::string_view cause, std::string_view hint) {
  const std::size_t at = std::min<std::size_t>(span.offset, text.size());
  start.skip(text.substr(0, at));

  const std::size_t lineStart = at == 0 ? 0 : text.find_last_of("\r\n", at - 1) + 1;
  const std::size_t lineEnd = std::min(text.find_first_of("\r\n", at), text.size());
  const std::size_t from = at - lineStart > kContext ? characterStart(text, at - kContext) : lineStart;
  const std::size_t to = lineEnd - at > kContext ? characterStart(text, at + kContext) : lineEnd;
  const std::string before = (from > lineStart ? "..." : "") + printable(maskedPart(text, from, at));
  const std::string after = maskedPart(text, at, std::max(to, at));
  const std::size_t marked = std::max<std::size_t>(countCharacters(after.substr(0, span.length)), 1);

  std::string message = fmt::format("{}:{}:{}: {}\n    {}{}{}\n    {}^{}", start.file, start.line, start.column, cause,
                                    before, printable(after), to < lineEnd ? "..." : "",
                                    std::string(countCharacters(before), ' '), std::string(marked - 1, '~'));
  if (!hint.empty()) message += fmt::format("\n{}", hint);
  return {std::move(start), message};
}

std::string SourceText::where(std::uint64_t offset) const {
  Place place{name, 1, 1};
  place.skip(std::string_view(text).substr(0, offset));
  return place.text();
}

std::string excerpt(std::string_view text) {
  if (text.size() <= kContext) return printable(maskCredentials(text));
  return printable(maskedPart(text, 0, characterStart(text, kContext))) + "...";
}

}  // namespace weir::parser
