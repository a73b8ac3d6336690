#pragma once

#include <string>

#include "engine/runtime/runtime.hpp"

namespace weir::engine {

/// For --why-not: takes the rule's patterns as they are written, then its filters, and counts the matches in the store
/// after each, until there are none.
std::string whyNot(const ast::Rule& rule, const RuleFile& file, Runtime& runtime);

}  // namespace weir::engine
