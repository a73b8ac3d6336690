#include "parser/sparql/annotations.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "parser/spelling.hpp"
#include "parser/unicode.hpp"

namespace weir::parser {
namespace {

constexpr std::array<std::string_view, 8> kKnown{"name",   "priority", "maintained", "inconsistency",
                                                 "select", "consume",  "for",        "lazy"};

std::string_view firstWord(std::string_view text) {
  text = trimmed(text);
  return text.substr(0, text.find_first_of(" \t"));
}

/// Returns what the value should have been, or nothing if it is good.
std::string_view apply(std::string_view key, std::string_view value, Span span, ast::Annotations& out) {
  using Selection = ast::Annotations::Selection;
  if (key == "name") {
    if (value.empty() || !isValidUtf8(value)) return "a word";
    out.name = value;
  } else if (key == "priority") {
    if (value.starts_with('+')) value.remove_prefix(1);
    std::int64_t priority = 0;
    const auto [end, failure] = std::from_chars(value.data(), value.data() + value.size(), priority);
    if (failure != std::errc{} || end != value.data() + value.size()) return "a whole number";
    out.priority = priority;
  } else if (key == "select") {
    if (value != "all" && value != "first" && value != "last") return "all, first or last";
    out.selection = value == "first" ? Selection::First : Selection::Last;
    if (value == "all") out.selection = Selection::All;
  } else if (key == "consume") {
    if (value != "shared" && value != "exclusive") return "shared or exclusive";
    out.exclusive = value == "exclusive";
  } else if (key == "for") {
    if (value.empty() || !(isDigit(value[0]) || value[0] == 'P')) return "a duration, such as 10m";
    out.hold = {ast::Term::Kind::String, std::string(value), span};
  } else if (key == "lazy") {
    out.isLazy = true;
  } else {
    (key == "maintained" ? out.maintained : out.inconsistency) = true;
  }
  return {};
}

}  // namespace

ast::Annotations readAnnotations(const SourceText& source, const std::vector<Span>& comments,
                                 std::vector<std::string>& warnings) {
  ast::Annotations out;
  for (const Span comment : comments) {
    const std::string_view line = std::string_view(source.text).substr(comment.offset, comment.length);
    for (std::size_t at = line.find('@'); at != std::string_view::npos; at = line.find('@', at + 1)) {
      if (!isSpace(line[at - 1]) && line[at - 1] != '#') continue;
      std::size_t end = at + 1;
      while (end < line.size() && isAlpha(line[end])) ++end;
      const std::string_view key = line.substr(at + 1, end - at - 1);
      const Span span{comment.offset + at, end - at};
      const auto warn = [&](const std::string& cause) {
        warnings.push_back(fmt::format("{}: warning: {}", source.where(span.offset), cause));
      };
      if (std::find(kKnown.begin(), kKnown.end(), key) == kKnown.end()) {
        const auto* meant = std::find_if(kKnown.begin(), kKnown.end(), [&](auto word) { return isCloseTo(key, word); });
        if (meant != kKnown.end()) warn(fmt::format("@{} is not an annotation; did you mean @{}?", key, *meant));
        continue;
      }
      if (end < line.size() && (line[end] == ':' || line[end] == '=')) ++end;
      const std::string_view wanted = apply(key, firstWord(line.substr(end)), span, out);
      if (wanted.empty()) continue;
      const std::string cause = fmt::format("@{} must be followed by {}", key, wanted);
      const bool isInProse = line.find_first_not_of("# \t") != at;
      if (!isInProse) throw source.error(span, cause);
      warn(cause);
    }
  }
  return out;
}

}  // namespace weir::parser
