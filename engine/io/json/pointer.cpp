#include "engine/io/json/pointer.hpp"

#include <fmt/core.h>

#include <charconv>

#include "parser/error.hpp"

namespace weir::engine::json {

Pointer parsePointer(std::string_view text) {
  if (!text.empty() && text[0] != '/') {
    throw parser::Error(fmt::format("\"{}\" is not a JSON Pointer, which has a / before each key, as in /body/events",
                                    parser::excerpt(text)));
  }
  Pointer steps;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '/') {
      steps.emplace_back();
    } else if (text[at] != '~') {
      steps.back() += text[at];
    } else if (text.substr(at, 2) == "~0" || text.substr(at, 2) == "~1") {
      steps.back() += text[++at] == '0' ? '~' : '/';
    } else {
      throw parser::Error(fmt::format("\"{}\" is not a JSON Pointer, in which a ~ is written as ~0 and a / as ~1",
                                      parser::excerpt(text)));
    }
  }
  return steps;
}

std::string textOf(const Pointer& pointer) {
  std::string text;
  for (const std::string& step : pointer) {
    text += '/';
    for (const char c : step) {
      if (c == '~' || c == '/') {
        text += c == '~' ? "~0" : "~1";
      } else {
        text += c;
      }
    }
  }
  return text;
}

std::optional<std::size_t> indexOf(std::string_view step) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  return error == std::errc() && end == step.data() + step.size() ? std::optional(index) : std::nullopt;
}

const Value* follow(const Value& from, std::string_view step) {
  if (!from.isArray()) return from.find(step);
  const std::optional<std::size_t> wanted = indexOf(step);
  std::size_t index = 0;
  for (const Value& element : from) {
    if (index++ == wanted) return &element;
  }
  return nullptr;
}

}  // namespace weir::engine::json
