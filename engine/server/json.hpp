#pragma once

#include "engine/rdf/term_writer.hpp"

namespace weir::engine {

inline std::string jsonText(std::string_view text) {
  std::string out;
  appendQuoted(text, out);
  return out;
}

inline std::string jsonList(const std::vector<std::string>& texts) {
  std::string out;
  for (const std::string& text : texts) appendQuoted(text, out.append(out.empty() ? "" : ","));
  return "[" + out + "]";
}

}  // namespace weir::engine
