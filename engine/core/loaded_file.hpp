#pragma once

#include "engine/rdf/archive.hpp"
#include "engine/ruleset/rule_file.hpp"

namespace weir::engine {

/// A rule file that an engine has loaded, as far as it must be known to load it again.
struct LoadedFile {
  std::string name;
  std::shared_ptr<const parser::SourceText> source;
  std::string base;
  bool instans = false;
  bool isLibrary = false;
  bool ownsWindows = false;
  bool isBuiltIn = false;
  bool reportsChanges = false;
  std::vector<std::pair<std::uint64_t, std::string>> rules;  ///< the offsets and names of those that were chosen
  /// For shapes, the names of the others. Another release may compile them to rules at other offsets.
  std::vector<std::string> skipped = {};

  static LoadedFile of(const RuleFile& parsed);
  RuleFile parse() const;
  /// If so, `source` has the shapes, and the rules are compiled anew from those.
  bool hasShapes() const;
  void transfer(Archive& archive);
};

}  // namespace weir::engine
