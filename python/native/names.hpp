#pragma once

#include <weir/weir.hpp>

/// The values of options, by the names that the command line has for them. These throw Error.
namespace weir::python {

Format formatNamed(const std::string& name);
/// As in "event" or "add:execute".
std::vector<Operation> policyNamed(const std::string& name);
/// As in "10m" or "PT5S".
std::chrono::nanoseconds durationNamed(const std::string& name);

}  // namespace weir::python
