#include "python/native/names.hpp"

#include <fmt/core.h>

#include "engine/io/formats.hpp"
#include "engine/plan/durations.hpp"
#include "engine/runtime/policy.hpp"
#include "parser/error.hpp"

namespace weir::python {

Format formatNamed(const std::string& name) {
  const std::optional<engine::GraphFormat> format = engine::inputFormatNamed(name);
  if (format) return static_cast<Format>(*format);
  throw Error(Error::Kind::Usage,
              fmt::format(R"("{}" is not an input format; name it by its suffix, as in "ttl", "nq" or "csv")",
                          parser::excerpt(name)));
}

std::vector<Operation> policyNamed(const std::string& name) {
  engine::Policy policy;
  try {
    policy = engine::Policy::parse(name);
  } catch (const parser::Error& error) {
    throw Error(Error::Kind::Usage, error.what());
  }
  std::vector<Operation> operations;
  for (const engine::Policy::Operation operation : policy.operations) {
    // No result waits in a buffer.
    if (operation != engine::Policy::Operation::Flush) operations.push_back(static_cast<Operation>(operation));
  }
  return operations;
}

std::chrono::nanoseconds durationNamed(const std::string& name) {
  const std::optional<engine::Nanoseconds> length = engine::parseDuration(name);
  if (!length) {
    throw Error(Error::Kind::Usage,
                fmt::format("\"{}\" is not a duration; {}", parser::excerpt(name), engine::kDurationHint));
  }
  if (*length > std::chrono::nanoseconds::max().count())
    throw Error(Error::Kind::Usage, fmt::format("\"{}\" is longer than 292 years", parser::excerpt(name)));
  return std::chrono::nanoseconds(static_cast<std::chrono::nanoseconds::rep>(*length));
}

}  // namespace weir::python
