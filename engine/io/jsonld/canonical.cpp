#include "engine/io/jsonld/canonical.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "parser/unicode.hpp"

namespace weir::engine::jsonld {
namespace {

constexpr int kMostIntegerDigits = 21;

double doubleOf(const json::Value& number) {
  double value = 0;
  const auto read = std::from_chars(number.text.data(), number.text.data() + number.text.size(), value);
  // Only strtod tells an overflow from an underflow.
  return read.ec == std::errc() ? value : std::strtod(std::string(number.text).c_str(), nullptr);
}

/// The fewest digits that read back as a finite number: it is d.ddd times ten to the exponent.
struct Scientific {
  explicit Scientific(double value) : sign(std::signbit(value) ? "-" : "") {
    std::array<char, 32> buffer{};
    const char* end = std::to_chars(buffer.begin(), buffer.end(), std::abs(value), std::chars_format::scientific).ptr;
    const std::string_view text(buffer.data(), end);
    const std::size_t letter = text.find('e');
    digits = text.substr(0, letter);
    std::erase(digits, '.');
    std::from_chars(&text[letter + (text[letter + 1] == '+' ? 2 : 1)], end, exponent);
  }

  std::string sign;
  std::string digits;
  int exponent = 0;
};

/// As ECMAScript writes it.
std::string scriptNumber(double value) {
  constexpr int kLeastPlainExponent = -6;
  if (value == 0) return "0";
  auto [sign, digits, exponent] = Scientific(value);
  const int whole = exponent + 1;
  if (whole > kMostIntegerDigits || exponent < kLeastPlainExponent) {
    if (digits.size() > 1) digits.insert(1, ".");
    return fmt::format("{}{}e{:+}", sign, digits, exponent);
  }
  if (whole <= 0) return sign + "0." + std::string(-whole, '0') + digits;
  if (whole < std::ssize(digits)) return sign + digits.insert(whole, ".");
  return sign + digits + std::string(whole - digits.size(), '0');
}

void appendCanonicalString(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (const std::size_t found = kEscaped.find(c); found != std::string_view::npos) {
      out.append(1, '\\').append(1, kLetters[found]);
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

/// Keys are sorted by their UTF-16 code units.
std::u16string utf16Of(std::string_view text) {
  constexpr char32_t kFirstPair = 0x10000;
  std::u16string units;
  while (!text.empty()) {
    const auto [code, length] = parser::decodeUtf8(text);
    if (code >= kFirstPair) units += static_cast<char16_t>(0xd800U + ((code - kFirstPair) >> 10U));
    units += static_cast<char16_t>(code >= kFirstPair ? 0xdc00U + (code & 0x3ffU) : code);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return units;
}

void appendCanonical(const json::Value& value, std::string& out) {
  if (value.isArray() || value.isObject()) {
    std::vector<std::pair<std::u16string, const json::Value*>> items;
    for (const json::Value& item : value) items.emplace_back(utf16Of(item.key), &item);
    std::ranges::sort(items);
    out += value.source.front();
    for (const auto& [units, item] : items) {
      if (item != items.front().second) out += ',';
      if (value.isObject()) {
        appendCanonicalString(item->key, out);
        out += ':';
      }
      appendCanonical(*item, out);
    }
    out += value.source.back();
  } else if (value.isString()) {
    appendCanonicalString(value.text, out);
  } else if (value.isNumber()) {
    if (!std::isfinite(doubleOf(value)))
      throw json::Fault{value.source, "invalid JSON literal: this number is too large for a double"};
    out += scriptNumber(doubleOf(value));
  } else {
    out += value.isNull() ? "null" : value.text;
  }
}

}  // namespace

std::optional<std::string> canonicalInteger(const json::Value& number) {
  // An integer keeps the digits that a double would lose.
  const std::size_t digits = number.text.size() - (number.text.starts_with('-') ? 1 : 0);
  if (number.kind == json::Value::Kind::Integer && digits <= kMostIntegerDigits)
    return std::string(number.text == "-0" ? "0" : number.text);
  const double value = doubleOf(number);
  if (value != std::trunc(value) || std::abs(value) >= 1e21) return {};
  return scriptNumber(value);
}

std::string canonicalDouble(const json::Value& number) {
  const double value = doubleOf(number);
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  auto [sign, digits, exponent] = Scientific(value);
  if (digits.size() == 1) digits += '0';
  return sign.append(digits.insert(1, ".")).append("E").append(std::to_string(exponent));
}

std::string canonicalJson(const json::Value& value) {
  std::string text;
  appendCanonical(value, text);
  return text;
}

}  // namespace weir::engine::jsonld
