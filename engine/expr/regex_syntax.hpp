#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::engine {

struct RegexFlags {
  bool dotAll = false;
  bool multiline = false;
  bool ignoresSpace = false;
};

/// An XPath regular expression in PCRE2's syntax, or nothing if it is not valid.
std::optional<std::string> toPcre(std::string_view pattern, RegexFlags flags);

}  // namespace weir::engine
