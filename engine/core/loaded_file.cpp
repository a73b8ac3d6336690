#include "engine/core/loaded_file.hpp"

#include <algorithm>

#include "engine/core/options.hpp"
#include "engine/shapes/compiler.hpp"

namespace weir::engine {

LoadedFile LoadedFile::of(const RuleFile& parsed) {
  LoadedFile file{parsed.name,      parsed.source,      parsed.firstBase, parsed.instans,
                  parsed.isLibrary, parsed.ownsWindows, parsed.isBuiltIn, parsed.reportsChanges};
  if (parsed.shapes) file.source = parsed.shapes;
  file.skipped = parsed.skipped;
  for (const ast::Rule& rule : parsed.rules) file.rules.emplace_back(rule.span.offset, rule.annotations.name);
  return file;
}

bool LoadedFile::hasShapes() const { return isBuiltIn && name.starts_with(shapes::kFilePrefix); }

RuleFile LoadedFile::parse() const {
  if (hasShapes()) {
    RuleFile file =
        shapes::compile(name.substr(shapes::kFilePrefix.size()), source->text, {source->name, base, false, kNoLimits});
    std::erase_if(file.rules,
                  [&](const ast::Rule& rule) { return std::ranges::count(skipped, rule.annotations.name) > 0; });
    return file;
  }
  RuleFile file =
      RuleFile::parse(source->text, name, {source->name, base, instans, kNoLimits}, parser::Language::Rules);
  std::erase_if(file.rules, [&](const ast::Rule& rule) {
    return !std::binary_search(rules.begin(), rules.end(), std::pair(rule.span.offset, rule.annotations.name));
  });
  file.isLibrary = isLibrary;
  file.ownsWindows = ownsWindows;
  file.isBuiltIn = isBuiltIn;
  file.reportsChanges = reportsChanges;
  return file;
}

void LoadedFile::transfer(Archive& archive) {
  parser::SourceText text = source ? *source : parser::SourceText{};
  archive(name, text.name, text.text, base, instans, isLibrary, ownsWindows, rules);
  if (archive.isReading()) source = std::make_shared<const parser::SourceText>(std::move(text));
  if (archive.version() > 1) {
    archive(isBuiltIn, reportsChanges);
    if (hasShapes()) archive(skipped);
    return;
  }
  // Format 1 knows the one file that reports its changes by its name.
  isBuiltIn = reportsChanges = name == "weir:services";
}

}  // namespace weir::engine
