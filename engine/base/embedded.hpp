#pragma once

#include <map>
#include <string_view>

namespace weir::engine {

/// Files that the build has put into the program, by their stems.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace weir::engine
