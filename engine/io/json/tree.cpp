#include "engine/io/json/tree.hpp"

#include <simdjson.h>

#include <cassert>
#include <optional>

#include "parser/unicode.hpp"

namespace weir::engine::json {
namespace {

/// Nothing if the token is no JSON number.
std::optional<Value::Kind> kindOfNumber(std::string_view token) {
  const auto take = [&](std::string_view oneOf) {
    const bool isThere = !token.empty() && oneOf.find(token[0]) != std::string_view::npos;
    if (isThere) token.remove_prefix(1);
    return isThere;
  };
  const auto takeDigits = [&] {
    const std::size_t before = token.size();
    while (!token.empty() && parser::isDigit(token[0])) token.remove_prefix(1);
    return token.size() < before;
  };
  take("-");
  if (!take("0") && !takeDigits()) return {};
  Value::Kind kind = Value::Kind::Integer;
  if (take(".")) {
    if (!takeDigits()) return {};
    kind = Value::Kind::Decimal;
  }
  if (take("eE")) {
    take("+-");
    if (!takeDigits()) return {};
    kind = Value::Kind::Double;
  }
  return token.empty() ? std::optional(kind) : std::nullopt;
}

std::string hintAbout(std::string_view token) {
  if (token.starts_with('/') || token.starts_with('#')) return "JSON has no comments";
  if (token.starts_with(']') || token.starts_with('}')) return "JSON allows no comma after the last item";
  if (token.starts_with('\'') || token.starts_with("\u201c")) return "JSON's strings are in plain double quotes";
  return {};
}

/// simdjson's first pass refuses a text without saying where.
Fault faultInCharacters(std::string_view text) {
  std::size_t opening = std::string_view::npos;
  for (std::size_t at = 0; at < text.size();) {
    const auto [code, length] = parser::decodeUtf8(text.substr(at));
    const bool isInString = opening != std::string_view::npos;
    if (length == 0) return {text.substr(at, 1), "this is not UTF-8", "save the file as UTF-8, as JSON requires"};
    if (isInString && code < ' ')
      return {text.substr(at, 1), "a string cannot hold this control character", "write it as an escape, such as \\t"};
    if (code == '"') opening = isInString ? std::string_view::npos : at;
    const bool isEscape = code == '\\' && (text.substr(at + 1, 1) == "\"" || text.substr(at + 1, 1) == "\\");
    at += isEscape ? 2 : length;
  }
  if (opening != std::string_view::npos) return {text.substr(opening, 1), "this string has no closing quote"};
  return {text.substr(0, 1), "this is not valid JSON"};
}

}  // namespace

/// The text is parsed inside a pair of brackets, so that a scalar is a value like any other and a token follows each.
class Tree::Builder {
 public:
  explicit Builder(Tree& tree) : tree_(tree), values_(tree.values_) {}

  void build(std::uint64_t maxNesting) {
    constexpr std::uint64_t kDeepest = 1000;
    room_ = std::min(maxNesting, kDeepest);
    const std::string_view text = tree_.text();
    simdjson::ondemand::array outer;
    if (failed(parser_.iterate(tree_.padded_.data(), text.size() + 2, tree_.padded_.size()).get(document_)) ||
        failed(document_.get_array().get(outer)))
      throw faultInCharacters(text);
    simdjson::ondemand::value root;
    auto first = outer.begin();
    if (parser::trimmed(text).empty() || !(first != outer.end()) || failed((*first).get(root)))
      throw Fault{text.substr(0, 1), "expected a JSON value"};
    add(root);
    const std::string_view rest = after(values_.front().source);
    if (!rest.empty()) throw Fault{rest.substr(0, 1), "expected nothing after the JSON value"};
  }

 private:
  static bool failed(simdjson::error_code code) {
    if (code == simdjson::MEMALLOC) throw std::bad_alloc();
    return code != simdjson::SUCCESS;
  }

  /// The text from the token that follows `part`.
  std::string_view after(std::string_view part) const {
    const std::string_view text = tree_.text();
    return parser::trimmed(text.substr(std::min<std::size_t>(part.data() + part.size() - text.data(), text.size())));
  }

  /// `last` is the container's opening bracket, or its last good value.
  [[noreturn]] void failAfter(std::string_view last, bool isFirst, bool isObject) const {
    std::string_view rest = after(last);
    if (!isFirst && !rest.starts_with(','))
      throw Fault{rest.substr(0, 1), isObject ? R"(expected "," or "}")" : R"(expected "," or "]")",
                  rest.starts_with('/') ? hintAbout(rest) : ""};
    if (!isFirst) rest = after(rest.substr(0, 1));
    if (!isObject) throw Fault{rest.substr(0, 1), "expected a JSON value", hintAbout(rest)};
    if (rest.starts_with('"')) throw Fault{rest.substr(0, 1), "expected \":\" after this key"};
    throw Fault{rest.substr(0, 1), "expected a key in double quotes", hintAbout(rest)};
  }

  [[noreturn]] static void failAtEscape(std::string_view string) {
    throw Fault{string, "this string has an escape that is not valid",
                R"(write a backslash as \\, and both halves of a surrogate pair)"};
  }

  void addMembers(simdjson::ondemand::value& value, std::size_t own) {
    std::string_view last = values_[own].source;
    for (auto member : value.get_object()) {
      simdjson::ondemand::field field;
      if (failed(std::move(member).get(field))) failAfter(last, values_[own].size == 0, true);
      const char* keySource = field.key().raw();
      std::string_view key;
      if (failed(field.unescaped_key().get(key))) failAtEscape({keySource, 1});
      Value& added = add(field.value());
      added.key = key;
      added.keySource = keySource;
      last = added.source;
      ++values_[own].size;
    }
  }

  void addElements(simdjson::ondemand::value& value, std::size_t own) {
    std::string_view last = values_[own].source;
    for (auto result : value.get_array()) {
      simdjson::ondemand::value element;
      if (failed(result.get(element))) failAfter(last, values_[own].size == 0, false);
      last = add(element).source;
      ++values_[own].size;
    }
  }

  void addContainer(simdjson::ondemand::value& value, std::size_t own) {
    const std::string_view bracket = values_[own].source;
    if (room_ == 0) throw Fault{bracket, "this is nested too deeply (--max-nesting)"};
    --room_;
    if (bracket == "{") {
      values_[own].kind = Value::Kind::Object;
      addMembers(value, own);
    } else {
      values_[own].kind = Value::Kind::Array;
      addElements(value, own);
    }
    ++room_;
    const char* next = nullptr;
    if (failed(document_.current_location().get(next))) throw Fault{bracket, "this bracket is never closed"};
    values_[own].source = parser::trimmed({bracket.data(), next});
    values_[own].extent = static_cast<std::uint32_t>(values_.size() - own);
  }

  void readWord(Value& word) const {
    const std::string_view token = word.source;
    word.text = token;
    if (const std::optional<Value::Kind> kind = kindOfNumber(token)) {
      word.kind = *kind;
    } else if (token == "true" || token == "false") {
      word.kind = Value::Kind::Boolean;
    } else if (token == "Infinity" || token == "-Infinity") {
      word.kind = Value::Kind::Double;
      word.text = token[0] == '-' ? "-INF" : "INF";
    } else if (token != "null" && token != "NaN") {
      const bool followsKey = parser::trimmed({tree_.text().data(), token.data()}).ends_with(':');
      throw Fault{token, "expected a JSON value", followsKey && token == "}" ? "" : hintAbout(token)};
    }
  }

  Value& add(simdjson::ondemand::value& value) {
    const std::size_t own = values_.size();
    const std::string_view token = parser::trimmed(value.raw_json_token());
    values_.emplace_back().source = token;
    if (token == "{" || token == "[") {
      addContainer(value, own);
    } else if (token.starts_with('"')) {
      values_[own].kind = Value::Kind::String;
      if (failed(value.get_string().get(values_[own].text))) failAtEscape(token);
    } else {
      readWord(values_[own]);
    }
    return values_[own];
  }

  Tree& tree_;
  std::vector<Value>& values_;
  simdjson::ondemand::parser parser_;  ///< holds the strings without their escapes
  simdjson::ondemand::document document_;
  std::uint64_t room_ = 0;  ///< for further levels of nesting
};

const Value* Value::find(std::string_view name) const {
  if (!isObject()) return nullptr;
  for (const Value& member : *this) {
    if (member.key == name) return &member;
  }
  return nullptr;
}

Tree::Tree() : builder_(std::make_unique<Builder>(*this)) {}

Tree::~Tree() = default;

void Tree::parse(std::string_view text, std::uint64_t maxNesting) {
  padded_.assign(1, '[').append(text).append(1, ']').append(simdjson::SIMDJSON_PADDING, ' ');
  length_ = text.size();
  values_.clear();
  builder_->build(maxNesting);
  assert(root().extent == values_.size());
}

}  // namespace weir::engine::json
