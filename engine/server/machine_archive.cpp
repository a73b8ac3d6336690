#include "engine/server/machine.hpp"

namespace weir::engine {

Machine::File Machine::File::of(const RuleFile& parsed) {
  File file{parsed.name, parsed.source, parsed.firstBase, parsed.instans, parsed.isLibrary, parsed.ownsWindows};
  for (const ast::Rule& rule : parsed.rules) file.rules.emplace_back(rule.span.offset, rule.annotations.name);
  return file;
}

RuleFile Machine::File::parse() const {
  RuleFile file =
      RuleFile::parse(source->text, name, {source->name, base, instans, kNoLimits}, parser::Language::Rules);
  std::erase_if(file.rules, [&](const ast::Rule& rule) {
    return !std::binary_search(rules.begin(), rules.end(), std::pair(rule.span.offset, rule.annotations.name));
  });
  file.isLibrary = isLibrary;
  file.ownsWindows = ownsWindows;
  file.reportsChanges = name == Deployments::kLibrary;
  return file;
}

void Machine::File::transfer(Archive& archive) {
  parser::SourceText text = source ? *source : parser::SourceText{};
  archive(name, text.name, text.text, base, instans, isLibrary, ownsWindows, rules);
  if (archive.isReading()) source = std::make_shared<const parser::SourceText>(std::move(text));
}

void Machine::transferOwn(Archive& archive) {
  archive(setup, sender, session.scopes, session.prefixes, deployments);
  auto next = files_.begin();
  for (std::size_t left = archive.pass(files_.size()); left > 0; --left) {
    const auto file = archive.isReading() ? files_.emplace(files_.end()) : next++;
    archive(*file);
    byName_[file->name] = file;
  }
}

void Machine::save(const Archive::Sink& checkpoint) {
  Archive archive = Archive::writing(&session.runtime.terms(), checkpoint);
  transferOwn(archive);
  session.runtime.save(archive);
  checkpoint(archive.take());
}

Machine::Machine(Setup current, const Archive::Source& checkpoint) : setup(std::move(current)) {
  Archive archive = Archive::reading(&session.runtime.terms(), {}, checkpoint);
  transferOwn(archive);
  connect();
  session.loadsFiles = false;
  std::vector<RuleFile> parsed;
  parsed.reserve(files_.size());
  for (const File& file : files_) parsed.push_back(file.parse());
  session.runtime.restore(parsed, archive);
}

}  // namespace weir::engine
