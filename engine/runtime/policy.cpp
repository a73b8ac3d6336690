#include "engine/runtime/policy.hpp"

#include <fmt/core.h>

#include <array>

#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr std::array<std::string_view, 7> kNames{
    "add", "remove", "execute-first", "execute-snapshot", "execute", "execute-repeat-snapshot", "flush"};

}  // namespace

std::string_view Policy::nameOf(Operation operation) { return kNames[static_cast<std::size_t>(operation)]; }

Policy Policy::parse(std::string_view text) {
  Policy policy{{}};
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(':', start), text.size());
    const std::string name = parser::lowerCase(parser::trimmed(text.substr(start, end - start)));
    start = end + 1;
    const auto* found = std::find(kNames.begin(), kNames.end(), name == "execute-repeat-first" ? "execute" : name);
    if (found != kNames.end()) {
      policy.operations.push_back(static_cast<Operation>(found - kNames.begin()));
    } else if (name == "event") {
      policy.operations.insert(policy.operations.end(),
                               {Operation::Add, Operation::Execute, Operation::Remove, Operation::Execute});
    } else {
      throw parser::Error(
          fmt::format("\"{}\" is not an operation; there are add, remove, execute, execute-first, execute-snapshot, "
                      "execute-repeat-first, execute-repeat-snapshot, flush and event",
                      parser::excerpt(name)));
    }
  }
  return policy;
}

}  // namespace weir::engine
