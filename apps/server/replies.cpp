#include "apps/server/replies.hpp"

#include <fmt/format.h>

#include "parser/iri.hpp"

namespace weir::engine {

std::size_t preferredType(const http::Request& request, const std::vector<std::string_view>& types) {
  const std::optional<std::size_t> chosen = request.preferred(types);
  if (!chosen)
    throw http::Refusal(http::kNotAcceptable, fmt::format("this answer comes as {}", fmt::join(types, ", ")));
  return *chosen;
}

GraphFormat preferredGraphFormat(const http::Request& request, bool hasNamedGraphs) {
  using enum GraphFormat;
  std::vector formats{Turtle, NTriples, RdfXml, TriG, NQuads, JsonLd};
  if (hasNamedGraphs) formats = {TriG, NQuads, Turtle, NTriples, RdfXml, JsonLd};
  std::vector<std::string_view> types;
  std::transform(formats.begin(), formats.end(), std::back_inserter(types), mediaTypeOf);
  return formats[preferredType(request, types)];
}

http::Response graphReply(GraphFormat format, std::string text) {
  std::string type(mediaTypeOf(format));
  if (type.starts_with("text/")) type += "; charset=utf-8";
  return {http::kOk, std::move(type), std::move(text), {{"Vary", "Accept"}}};
}

void addWarning(std::string_view warning, http::Response& response) {
  constexpr std::size_t kMostHeaders = 8;
  constexpr std::size_t kLongest = 500;
  if (response.headers.size() >= kMostHeaders) return;
  std::string text;
  for (const char c : warning.substr(0, kLongest))
    text += c >= ' ' && c <= '~' ? std::string(1, c) : parser::percentEncode({&c, 1});
  response.headers.emplace_back("Weir-Warning", std::move(text));
}

}  // namespace weir::engine
