#include "parser/iri.hpp"

#include <algorithm>

#include "parser/unicode.hpp"

namespace weir::parser {
namespace {

std::size_t findOrEnd(std::string_view text, std::string_view any, std::size_t from = 0) {
  return std::min(text.find_first_of(any, from), text.size());
}

std::string removeDotSegments(std::string_view path) {
  std::string out;
  const auto dropLast = [&out] {
    const std::size_t slash = out.rfind('/');
    out.resize(slash == std::string::npos ? 0 : slash);
  };
  while (!path.empty()) {
    if (path.starts_with("../")) {
      path.remove_prefix(3);
    } else if (path.starts_with("./") || path.starts_with("/./")) {
      path.remove_prefix(2);
    } else if (path == "/.") {
      path = "/";
    } else if (path.starts_with("/../") || path == "/..") {
      path = path.size() == 3 ? "/" : path.substr(3);
      dropLast();
    } else if (path == "." || path == "..") {
      break;
    } else {
      const std::size_t end = findOrEnd(path, "/", 1);
      out += path.substr(0, end);
      path.remove_prefix(end);
    }
  }
  return out;
}

bool isPlainName(std::string_view reference) {
  return !reference.empty() && reference[0] != '.' && reference[0] != '?' && reference[0] != '#' &&
         reference.find('/') == std::string_view::npos;
}

}  // namespace

bool hasScheme(std::string_view reference) {
  if (reference.empty() || !isAlpha(reference[0])) return false;
  for (const char c : reference) {
    if (c == ':') return true;
    if (!isAlnum(c) && c != '+' && c != '-' && c != '.') return false;
  }
  return false;
}

BaseIri::BaseIri(std::string text) : text_(std::move(text)) {
  if (!hasScheme(text_)) return;
  authority_ = text_.find(':') + 1;
  path_ = text_.compare(authority_, 2, "//") == 0 ? findOrEnd(text_, "/?#", authority_ + 2) : authority_;
  query_ = findOrEnd(text_, "?#", path_);
  fragment_ = findOrEnd(text_, "#", query_);
  const std::string_view path = std::string_view(text_).substr(path_, query_ - path_);
  directory_ = text_.substr(0, path_);
  directory_ += path.empty() && path_ > authority_ ? "/" : removeDotSegments(path.substr(0, path.rfind('/') + 1));
}

std::string BaseIri::resolve(std::string_view reference) const {
  if (!isAbsolute() || hasScheme(reference)) return std::string(reference);
  if (reference.empty() || reference[0] == '#') return text_.substr(0, fragment_).append(reference);
  if (reference[0] == '?') return text_.substr(0, query_).append(reference);
  std::string out = text_.substr(0, path_);
  std::string path;
  if (reference.starts_with("//")) {
    const std::size_t end = findOrEnd(reference, "/?#", 2);
    out = text_.substr(0, authority_).append(reference.substr(0, end));
    reference.remove_prefix(end);
  } else if (reference[0] != '/') {
    path = directory_.substr(path_);
  }
  const std::size_t tail = findOrEnd(reference, "?#");
  path += reference.substr(0, tail);
  return out.append(removeDotSegments(path)).append(reference.substr(tail));
}

void BaseIri::resolveTail(std::string& text, std::size_t start) const {
  const std::string_view reference = std::string_view(text).substr(start);
  if (hasScheme(reference)) return;
  if (isPlainName(reference)) {
    text.insert(start, directory_);
  } else {
    text.replace(start, std::string::npos, resolve(reference));
  }
}

std::string percentEncode(std::string_view text, std::string_view alsoSafe) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string out;
  for (const char c : text) {
    if (isAlnum(c) || c == '-' || c == '_' || c == '.' || c == '~' || alsoSafe.find(c) != std::string_view::npos) {
      out += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      out += {'%', kHex[byte >> 4U], kHex[byte & 15U]};
    }
  }
  return out;
}

std::string percentDecode(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && hexValue(text[i + 1]) >= 0 && hexValue(text[i + 2]) >= 0) {
      out += static_cast<char>(hexValue(text[i + 1]) * 16 + hexValue(text[i + 2]));
      i += 2;
    } else {
      out += text[i];
    }
  }
  return out;
}

}  // namespace weir::parser
