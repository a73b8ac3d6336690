#pragma once

#include <optional>
#include <string>
#include <string_view>

/// File formats by name, suffix and media type. Case does not matter.
namespace weir::engine {

/// Those from Csv to Json are rows, which can only be read, and Patch is changes. The numbers are part of the stored
/// state.
enum class GraphFormat {
  TriG = 0,
  Turtle = 1,
  NQuads = 2,
  NTriples = 3,
  RdfXml = 4,
  Csv = 5,
  Tsv = 6,
  JsonLines = 7,
  Json = 8,
  JsonLd = 9,
  Patch = 10
};
enum class RowFormat { Csv, Tsv, Json, JsonLines, Xml, Table, Excel, Turtle };

constexpr bool isRdf(GraphFormat format) { return format < GraphFormat::Csv || format == GraphFormat::JsonLd; }

/// In lower case and without the dot; for `events.trig.gz`, "trig".
std::string suffixOf(std::string_view path);
/// The file's name without its folder and suffixes.
std::string stemOf(std::string_view path);
bool hasCompressionSuffix(std::string_view path);

std::optional<GraphFormat> graphFormatNamed(std::string_view name);
/// Those, RDF Patch and the formats of rows.
std::optional<GraphFormat> inputFormatNamed(std::string_view name);
std::optional<GraphFormat> graphFormatOfMediaType(std::string_view type);
std::string_view mediaTypeOf(GraphFormat format);
std::optional<RowFormat> rowFormatNamed(std::string_view name);

bool isRemote(std::string_view location);

std::string fileIriOf(const std::string& path);
/// Nothing if it is no `file:` IRI of this machine.
std::optional<std::string> pathOfFileIri(std::string_view iri);

}  // namespace weir::engine
