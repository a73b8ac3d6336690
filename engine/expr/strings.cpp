#include "engine/expr/strings.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

bool isCased(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

/// Unicode's full mapping, in which a letter may become several (ß, ﬁ): those are the letters that fold to several.
void appendUpper(char32_t code, std::string& out) {
  constexpr char32_t kCapitalSharpS = 0x1e9e;
  constexpr char32_t kDottedCapitalI = 0x130;
  std::array<utf8proc_int32_t, 4> folded{};
  auto count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(code), folded.data(), folded.size(),
                                       UTF8PROC_CASEFOLD, nullptr);
  if (count <= 1 || code == kCapitalSharpS || code == kDottedCapitalI) {
    folded[0] = static_cast<utf8proc_int32_t>(code);
    count = 1;
  }
  for (const utf8proc_int32_t part : std::span(folded).first(count)) {
    parser::appendUtf8(out, static_cast<char32_t>(utf8proc_toupper(part)));
  }
}

void appendLower(char32_t code, bool endsWord, std::string& out) {
  if (code == U'Σ' && endsWord) {
    out += "ς";
  } else if (code == U'İ') {
    out += "i\u0307";
  } else {
    parser::appendUtf8(out, static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(code))));
  }
}

std::string inCase(Op op, std::string_view text) {
  std::string out;
  for (char32_t previous = 0; !text.empty();) {
    const auto [code, length] = parser::decodeUtf8(text);
    text.remove_prefix(std::max<std::size_t>(length, 1));
    if (code < 0x80) {
      out += (op == Op::UCase ? parser::toUpper : parser::toLower)(static_cast<char>(code));
    } else if (op == Op::UCase) {
      appendUpper(code, out);
    } else {
      appendLower(code, isCased(previous) && (text.empty() || !isCased(parser::decodeUtf8(text).code)), out);
    }
    previous = code;
  }
  return out;
}

const EVP_MD* algorithmOf(Op op) {
  switch (op) {
    case Op::Md5: return EVP_md5();
    case Op::Sha1: return EVP_sha1();
    case Op::Sha256: return EVP_sha256();
    case Op::Sha384: return EVP_sha384();
    default: return EVP_sha512();
  }
}

}  // namespace

std::size_t findText(std::string_view text, std::string_view sought) {
  if (sought.empty()) return 0;
  const void* found = memmem(text.data(), text.size(), sought.data(), sought.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

bool languageMatches(std::string_view tag, std::string_view range) {
  if (range == "*") return !tag.empty();
  return parser::equalsIgnoringCase(tag.substr(0, range.size()), range) &&
         (tag.size() == range.size() || tag[range.size()] == '-');
}

bool isLanguageTag(std::string_view tag) {
  const auto isPart = [](char c) { return parser::isAlnum(c) || c == '-'; };
  const std::string_view first = tag.substr(0, tag.find('-'));
  return !first.empty() && std::all_of(first.begin(), first.end(), parser::isAlpha) && !tag.ends_with('-') &&
         std::all_of(tag.begin(), tag.end(), isPart) && tag.find("--") == std::string_view::npos;
}

bool canBeIri(std::string_view text) {
  static constexpr std::array<bool, 256> kForbidden = [] {
    std::array<bool, 256> forbidden{};
    for (char32_t c = 0; c < 0x80; ++c) forbidden[c] = parser::isForbiddenInIri(c);
    return forbidden;
  }();
  return std::none_of(text.begin(), text.end(), [](char c) { return kForbidden[static_cast<unsigned char>(c)]; });
}

std::string_view characters(std::string_view text, double start, std::optional<double> length) {
  const double first = std::floor(start + 0.5);
  const double end = length ? first + std::floor(*length + 0.5) : HUGE_VAL;
  if (!(first < end)) return {};
  std::size_t offset = 0;
  std::uint32_t position = 1;
  const auto advanceTo = [&](double target) {
    for (; offset < text.size() && position < target; ++position) {
      for (++offset; offset < text.size() && parser::isContinuation(text[offset]);) ++offset;
    }
    return offset;
  };
  const std::size_t from = advanceTo(first);
  return text.substr(from, advanceTo(end) - from);
}

Value textBeside(Op op, const Value& text, const Value& mark) {
  if (!areCompatible(text, mark)) return {};
  const std::size_t at = findText(text.text(), mark.text());
  if (at == std::string_view::npos) return Value::string("");
  return withText(text, op == Op::StrBefore ? text.text().substr(0, at) : text.text().substr(at + mark.size));
}

std::string digest(Op op, std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  EVP_Digest(text.data(), text.size(), bytes.data(), &size, algorithmOf(op), nullptr);
  return fmt::format("{:02x}", fmt::join(bytes.begin(), bytes.begin() + size, ""));
}

Value stringFunction(Op op, const Value& text, Scratch& scratch) {
  if (!text.isText()) return {};
  switch (op) {
    case Op::StrLen: return Value::integer(static_cast<std::int64_t>(parser::countCharacters(text.text())));
    case Op::UCase:
    case Op::LCase: return withText(text, scratch.keep(inCase(op, text.text())));
    case Op::EncodeForUri: return Value::string(scratch.keep(parser::percentEncode(text.text())));
    default: return text.type == Type::String ? Value::string(scratch.keep(digest(op, text.text()))) : Value{};
  }
}

}  // namespace weir::engine
