#include "engine/expr/regex_syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/expr/unicode_blocks.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr std::string_view kNameStart =
    R"(:A-Z_a-z\x{c0}-\x{d6}\x{d8}-\x{f6}\x{f8}-\x{2ff}\x{370}-\x{37d}\x{37f}-\x{1fff}\x{200c}\x{200d})"
    R"(\x{2070}-\x{218f}\x{2c00}-\x{2fef}\x{3001}-\x{d7ff}\x{f900}-\x{fdcf}\x{fdf0}-\x{fffd}\x{10000}-\x{effff})";
constexpr std::string_view kNameRest = R"(\-.0-9\x{b7}\x{300}-\x{36f}\x{203f}\x{2040})";
constexpr std::string_view kAnything = "(?s:.)";

/// The inside of a PCRE2 class, or its complement.
struct CharacterSet {
  std::string members;
  bool isComplement = false;

  std::string pattern() const { return fmt::format("[{}{}]", isComplement ? "^" : "", members); }
};

class Translator {
 public:
  Translator(std::string_view pattern, RegexFlags flags) : rest_(pattern), flags_(flags) {}

  std::optional<std::string> run() {
    std::string out;
    while (isValid_ && !rest_.empty()) out += piece();
    return isValid_ ? std::optional(out) : std::nullopt;
  }

 private:
  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  char32_t take() {
    const parser::Decoded next = rest_.empty() ? parser::Decoded{} : parser::decodeUtf8(rest_);
    isValid_ = isValid_ && next.length > 0;
    rest_.remove_prefix(next.length);
    return next.code;
  }
  static std::string literal(char32_t code) { return fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(code)); }
  std::string_view upTo(char end) {
    const std::size_t length = rest_.find(end);
    isValid_ = isValid_ && length != std::string_view::npos;
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(isValid_ ? length + 1 : rest_.size());
    return text;
  }

  std::string piece() {
    if (flags_.ignoresSpace && parser::isSpace(rest_[0])) return take(), "";
    const bool couldRepeat = std::exchange(canRepeat_, true);
    if (rest_.starts_with('\\') && rest_.size() > 1 && rest_[1] >= '1' && rest_[1] <= '9') return backReference();
    if (const std::optional<CharacterSet> set = classEscape()) return set->pattern();
    if (rest_.starts_with('\\')) return literal(character());
    switch (const char32_t c = take()) {
      case '.': return std::string(flags_.dotAll ? kAnything : R"([^\n\r])");
      case '^': return flags_.multiline ? R"((?:\A|(?<=\n)(?!\z)))" : R"((?:\A))";
      case '$': return flags_.multiline ? R"((?:(?=\n)|\z))" : R"((?:\z))";
      case '[': return characterClass(0);
      case '(':
        canRepeat_ = false;
        if (accept("?:")) return "(?:";
        ++groups_;
        return "(";
      case '|': canRepeat_ = false; return "|";
      case ')': return ")";
      case '?':
      case '*':
      case '+':
      case '{': isValid_ = isValid_ && couldRepeat; return quantifier(static_cast<char>(c));
      default: return literal(c);
    }
  }

  std::string quantifier(char sign) {
    std::string out(1, sign);
    if (sign == '{') {
      const std::string_view bounds = upTo('}');
      isValid_ = isValid_ && !bounds.empty() && parser::isDigit(bounds[0]) &&
                 bounds.find_first_not_of("0123456789,") == std::string_view::npos &&
                 std::count(bounds.begin(), bounds.end(), ',') <= 1;
      out.append(bounds).append("}");
    }
    canRepeat_ = false;
    return accept("?") ? out + "?" : out;
  }

  std::string backReference() {
    take();
    std::size_t group = take() - '0';
    while (!rest_.empty() && parser::isDigit(rest_[0]) && group * 10 + rest_[0] - '0' <= groups_) {
      group = group * 10 + take() - '0';
    }
    return fmt::format("\\g{{{}}}", group);
  }

  char32_t character() {
    if (!accept("\\")) return take();
    const char32_t c = take();
    if (c == 'n' || c == 'r') return c == 'n' ? '\n' : '\r';
    if (c == 't') return '\t';
    isValid_ = isValid_ && c < 0x80 && !parser::isAlnum(static_cast<int>(c));
    return c;
  }

  std::string property() {
    isValid_ = accept("{") && isValid_;
    const std::string_view name = upTo('}');
    if (!name.starts_with("Is")) {
      isValid_ = isValid_ && name.size() <= 2 && std::all_of(name.begin(), name.end(), parser::isAlpha);
      return fmt::format("\\p{{{}}}", name);
    }
    for (const UnicodeBlock& block : kUnicodeBlocks) {
      if (block.name == name.substr(2)) return literal(block.first) + "-" + literal(block.last);
    }
    isValid_ = false;
    return {};
  }

  std::optional<CharacterSet> classEscape() {
    constexpr std::string_view kLetters = "sdwicpSDWICP";
    if (rest_.size() < 2 || rest_[0] != '\\' || kLetters.find(rest_[1]) == std::string_view::npos) return {};
    const char letter = parser::toLower(rest_[1]);
    const bool isUpper = letter != rest_[1];
    rest_.remove_prefix(2);
    switch (letter) {
      case 's': return CharacterSet{R"( \t\n\r)", isUpper};
      case 'd': return CharacterSet{R"(\p{Nd})", isUpper};
      case 'w': return CharacterSet{R"(\p{P}\p{Z}\p{C})", !isUpper};
      case 'i': return CharacterSet{std::string(kNameStart), isUpper};
      case 'c': return CharacterSet{std::string(kNameStart).append(kNameRest), isUpper};
      default: return CharacterSet{property(), isUpper};
    }
  }

  /// After the "[". Complements inside a class and subtraction become lookaheads.
  std::string characterClass(unsigned depth) {
    constexpr unsigned kDeepest = 64;
    CharacterSet plain{{}, accept("^")};
    std::string complements;
    std::string subtracted;
    isValid_ = isValid_ && depth < kDeepest && !rest_.starts_with(']');
    while (isValid_ && !accept("]")) {
      if (accept("-[")) {
        subtracted = "(?!" + characterClass(depth + 1) + ")";
        isValid_ = isValid_ && rest_.starts_with(']');
      } else if (const std::optional<CharacterSet> set = classEscape()) {
        set->isComplement ? complements += "|" + set->pattern() : plain.members += set->members;
      } else {
        plain.members += literal(character());
        if (!rest_.starts_with("-]") && !rest_.starts_with("-[") && accept("-")) {
          plain.members += "-" + literal(character());
        }
      }
    }
    if (complements.empty()) return subtracted.empty() ? plain.pattern() : "(?:" + subtracted + plain.pattern() + ")";
    const std::string any = plain.members.empty() ? complements.substr(1) : "[" + plain.members + "]" + complements;
    return fmt::format("(?:{}(?{}{}){})", subtracted, plain.isComplement ? '!' : '=', any, kAnything);
  }

  std::string_view rest_;
  RegexFlags flags_;
  std::size_t groups_ = 0;
  bool canRepeat_ = false;
  bool isValid_ = true;
};

}  // namespace

std::optional<std::string> toPcre(std::string_view pattern, RegexFlags flags) {
  return Translator(pattern, flags).run();
}

}  // namespace weir::engine
