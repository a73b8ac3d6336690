#include "engine/core/options.hpp"

#include <filesystem>

#include "parser/iri.hpp"

namespace weir::engine {

std::string InputOptions::expand(const std::string& written, const Prefixes& prefixes) const {
  for (const auto& [prefix, iri] : prefixes) {
    if (written.starts_with(prefix + ":") && !written.starts_with(prefix + "://"))
      return iri + written.substr(prefix.size() + 1);
  }
  if (parser::hasScheme(written)) return written;
  return parser::BaseIri(base.empty() ? fileIriOf(std::filesystem::path(directory) / "x") : base).resolve(written);
}

parser::RowOptions InputOptions::rowOptions(const Prefixes& prefixes) const {
  parser::RowOptions expanded = rows;
  if (!rows.base.empty()) expanded.base = expand(rows.base, prefixes);
  for (const std::string& name : timeProperties) expanded.timeProperties.push_back(expand(name, prefixes));
  return expanded;
}

InputOptions InputOptions::asBackground() const {
  InputOptions background = *this;
  background.unit = UnitKind::Document;
  background.policy = {};
  background.graph.clear();
  background.isBackground = true;
  return background;
}

}  // namespace weir::engine
