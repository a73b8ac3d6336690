#pragma once

#include <map>

#include "engine/session/session.hpp"

namespace weir::engine {

/// The parsed files of a script's actions.
using ParsedFiles = std::map<const Action*, RuleFile>;

/// Parses all rules and looks for all inputs, so that a mistake shows before anything is run or overwritten.
ParsedFiles prepare(const Script& script, Session& session);
/// Throws UsageError if one of `paths` is a file that the script reads, or is there twice.
void checkOutputs(const Script& script, const std::vector<std::string>& paths);
/// For --max-memory. It holds for the whole process.
void limitMemory(std::uint64_t bytes);

}  // namespace weir::engine
