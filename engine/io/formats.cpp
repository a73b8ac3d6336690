#include "engine/io/formats.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <initializer_list>

#include "engine/io/url.hpp"
#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr std::array<std::string_view, 11> kMediaTypes{
    "application/trig",          "text/turtle",          "application/n-quads",
    "application/n-triples",     "application/rdf+xml",  "text/csv",
    "text/tab-separated-values", "application/jsonl",    "application/json",
    "application/ld+json",       "application/rdf-patch"};

template <class Format>
std::optional<Format> lookUp(std::string_view name, std::initializer_list<std::pair<std::string_view, Format>> table) {
  for (const auto& [key, format] : table) {
    if (parser::equalsIgnoringCase(name, key)) return format;
  }
  return {};
}

std::string_view fileNameOf(std::string_view path) {
  if (isRemote(path)) path = path.substr(0, path.find_first_of("?#"));
  return path.substr(path.rfind('/') + 1);
}

std::string_view withoutCompression(std::string_view path) {
  const std::string_view name = fileNameOf(path);
  return hasCompressionSuffix(path) ? name.substr(0, name.rfind('.')) : name;
}

}  // namespace

bool hasCompressionSuffix(std::string_view path) {
  const std::string name = parser::lowerCase(fileNameOf(path));
  return name.ends_with(".gz") || name.ends_with(".xz") || name.ends_with(".zst");
}

std::string suffixOf(std::string_view path) {
  const std::string_view name = withoutCompression(path);
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : parser::lowerCase(name.substr(dot + 1));
}

std::string stemOf(std::string_view path) {
  const std::string_view name = withoutCompression(path);
  const std::size_t dot = name.rfind('.');
  return std::string(dot == 0 ? name : name.substr(0, dot));
}

std::optional<GraphFormat> graphFormatNamed(std::string_view name) {
  using enum GraphFormat;
  return lookUp<GraphFormat>(name, {{"trig", TriG},
                                    {"ttl", Turtle},
                                    {"turtle", Turtle},
                                    {"n3", Turtle},
                                    {"nq", NQuads},
                                    {"n-quads", NQuads},
                                    {"nt", NTriples},
                                    {"n-triples", NTriples},
                                    {"ntriples", NTriples},
                                    {"nquads", NQuads},
                                    {"rdf", RdfXml},
                                    {"rdfs", RdfXml},
                                    {"owl", RdfXml},
                                    {"jsonld", JsonLd}});
}

std::optional<GraphFormat> inputFormatNamed(std::string_view name) {
  using enum GraphFormat;
  const auto other = lookUp<GraphFormat>(
      name, {{"csv", Csv}, {"tsv", Tsv}, {"jsonl", JsonLines}, {"ndjson", JsonLines}, {"json", Json}, {"rdfp", Patch}});
  return other ? other : graphFormatNamed(name);
}

std::optional<GraphFormat> graphFormatOfMediaType(std::string_view type) {
  const std::string name = parser::lowerCase(parser::trimmed(type.substr(0, type.find(';'))));
  if (name == "application/x-ndjson") return GraphFormat::JsonLines;
  const auto* found = std::find(kMediaTypes.begin(), kMediaTypes.end(), name);
  return found == kMediaTypes.end() ? std::nullopt
                                    : std::optional(static_cast<GraphFormat>(found - kMediaTypes.begin()));
}

std::string_view mediaTypeOf(GraphFormat format) { return kMediaTypes.at(static_cast<std::size_t>(format)); }

std::optional<RowFormat> rowFormatNamed(std::string_view name) {
  using enum RowFormat;
  return lookUp<RowFormat>(name, {{"csv", Csv},
                                  {"tsv", Tsv},
                                  {"json", Json},
                                  {"srj", Json},
                                  {"jsonl", JsonLines},
                                  {"ndjson", JsonLines},
                                  {"xml", Xml},
                                  {"srx", Xml},
                                  {"table", Table},
                                  {"excel", Excel},
                                  {"ttl", Turtle},
                                  {"turtle", Turtle}});
}

bool isRemote(std::string_view location) {
  return parser::equalsIgnoringCase(location.substr(0, 7), "http://") ||
         parser::equalsIgnoringCase(location.substr(0, 8), "https://");
}

std::string fileIriOf(const std::string& path) {
  return "file://" + parser::percentEncode(std::filesystem::absolute(path).lexically_normal().string(), "/+,=:@");
}

std::optional<std::string> pathOfFileIri(std::string_view iri) {
  // A file has no query, so a question mark is part of its name.
  const std::string escaped = parser::percentEncode(iri, "%:/#[]@!$&'()*+,;=");
  const std::optional<Url> url = iri.starts_with("file:/") ? Url::parse(escaped) : std::nullopt;
  if (!url || url->path.starts_with("//")) return {};
  return parser::percentDecode(url->path);
}

}  // namespace weir::engine
