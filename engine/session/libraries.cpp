#include "engine/session/libraries.hpp"

#include <fmt/core.h>

#include "engine/session/script.hpp"

namespace weir::engine {

std::string describeLibraries(const EmbeddedFiles& libraries, const std::string& name) {
  if (libraries.contains(name)) return std::string(libraries.at(name));
  std::string list;
  for (const auto& [stem, text] : libraries)
    list += fmt::format("{:<14}{}\n", stem, text.substr(2, text.find('\n') - 2));
  if (name.empty()) return list;
  list.pop_back();
  throw UsageError(fmt::format("there is no library \"{}\"; there are:\n{}", parser::excerpt(name), list));
}

}  // namespace weir::engine
