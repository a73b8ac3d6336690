#pragma once

#include <string>

#include "engine/base/embedded.hpp"

namespace weir::engine {

/// The files of entailment/ and of rules/.
EmbeddedFiles entailmentLibraries();
EmbeddedFiles ruleLibraries();

/// For `weir entailment` and `weir rules`: each library's name and first line, or the text of one. Throws UsageError.
std::string describeLibraries(const EmbeddedFiles& libraries, const std::string& name);

}  // namespace weir::engine
