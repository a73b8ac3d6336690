#include "engine/rdf/term_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/byte_lanes.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

/// parser::isForbiddenInIri() as parser::hasByte() takes it.
constexpr auto kIsForbidden = [](auto c) {
  return ((c >= 0) & (c <= ' ')) | (c == '<') | (c == '>') | (c == '"') | (c == '{') | (c == '}') | (c == '|') |
         (c == '^') | (c == '`') | (c == '\\');
};
constexpr bool isForbidden(char c) { return kIsForbidden(static_cast<signed char>(c)) != 0; }

static_assert([] {
  for (char32_t c = 0; c <= UINT8_MAX; ++c) {
    if (isForbidden(static_cast<char>(c)) != parser::isForbiddenInIri(c)) return false;
  }
  return true;
}());

/// Whether Turtle reads the bare text as the same literal.
bool canStandBare(const Value& value) {
  const std::string_view text = value.text();
  switch (value.type) {
    case Type::Integer: return value.tag == id::kInteger;
    case Type::Decimal: return text.find('.') < text.size() - 1;
    case Type::Double: return text.find_first_of("eE") != std::string_view::npos;
    case Type::Boolean: return text.size() > 1;
    default: return false;
  }
}

}  // namespace

void appendQuoted(std::string_view text, std::string& out) {
  constexpr std::string_view kMeant = "\"\\\n\r\t";
  constexpr std::string_view kWritten = "\"\\nrt";
  const auto needsEscape = [](char c) {
    return c == '"' || c == '\\' || c == 0x7f || static_cast<unsigned char>(c) < 0x20;
  };
  out += '"';
  for (;;) {
    const auto plain = static_cast<std::size_t>(std::find_if(text.begin(), text.end(), needsEscape) - text.begin());
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    const std::size_t which = kMeant.find(text[plain]);
    out += which == std::string_view::npos ? fmt::format("\\u{:04X}", text[plain]) : std::string{'\\', kWritten[which]};
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

bool TermWriter::keepsIri(std::string_view text) const {
  return prefixes_ == nullptr && !base_.isAbsolute() && !parser::hasByte(text, kIsForbidden);
}

void TermWriter::iri(std::string_view text, std::string& out) const {
  const std::size_t start = out.size();
  if (!parser::hasByte(text, kIsForbidden)) {
    out += text;
  } else {
    for (const char& c : text) out += isForbidden(c) ? parser::percentEncode({&c, 1}) : std::string(1, c);
  }
  if (base_.isAbsolute() && !parser::hasScheme(text)) base_.resolveTail(out, start);
}

bool TermWriter::prefixedName(std::string_view text, std::string& out) const {
  if (prefixes_ == nullptr) return false;
  const auto isPlain = [](char c) { return parser::isAlnum(c) || c == '_' || c == '-'; };
  for (const auto& [prefix, space] : *prefixes_) {
    if (!text.starts_with(space)) continue;
    const std::string_view local = text.substr(space.size());
    if (local.starts_with('-') || !std::all_of(local.begin(), local.end(), isPlain)) continue;
    out.append(prefix).append(":").append(local);
    return true;
  }
  return false;
}

void TermWriter::term(Id id, bool abbreviates, std::string& out) const {
  const Value& value = terms_[id];
  if (value.type == Type::Iri) {
    if (abbreviates && prefixedName(value.text(), out)) return;
    out += '<';
    iri(value.text(), out);
    out += '>';
  } else if (value.isTriple()) {
    out += "<<(";
    for (const Id part : value.parts()) term(part, abbreviates, out.append(" "));
    out += " )>>";
  } else if (!value.isLiteral() || (abbreviates && canStandBare(value))) {
    plain(id, out);
  } else {
    appendQuoted(value.text(), out);
    if (value.type == Type::LangString) {
      out.append("@").append(terms_[value.tag].text());
    } else if (value.type != Type::String) {
      out += "^^";
      term(value.tag, abbreviates, out);
    }
  }
}

void TermWriter::nTriples(Id id, std::string& out) const { term(id, false, out); }

void TermWriter::turtle(Id id, std::string& out) const { term(id, true, out); }

void TermWriter::plain(Id id, std::string& out) const {
  const Value& value = terms_[id];
  if (value.type == Type::Iri) {
    if (!prefixedName(value.text(), out)) iri(value.text(), out);
    return;
  }
  if (value.isTriple()) {
    out += "<<(";
    for (const Id part : value.parts()) {
      out += ' ';
      terms_[part].isLiteral() ? appendQuoted(terms_[part].text(), out) : plain(part, out);
    }
    out += " )>>";
    return;
  }
  if (value.type == Type::Blank) out += "_:";
  out += value.text();
}

std::string TermWriter::text(Id id) const {
  std::string out;
  turtle(id, out);
  return out;
}

std::string TermWriter::text(const Quad& quad) const {
  std::string out = fmt::format("{} {} {}", text(quad[kSubject]), text(quad[kPredicate]), text(quad[kObject]));
  return quad[kGraph] == id::kDefaultGraph ? out : fmt::format("{} {}", out, text(quad[kGraph]));
}

}  // namespace weir::engine
