// A SHACL rule may negate the very property that it concludes, as one that gives a default does. It then reads a
// working copy of that property's asserted triples, which no rule can add to. Each copy has the one derivation made
// here.
#include "engine/maintenance/maintainer.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {

void Maintainer::copyAssertion(RowId row, Id working, bool isAsserted) {
  Quad copy = store_[row].quad;
  copy[kPredicate] = working;
  const RowId held = store_.find(copy);
  if ((held != 0 && store_[held].supports > 0) == isAsserted) return;
  supports_.push_back({copy, QuadKey(copy, kWholeQuad).hash(), 0, isAsserted ? 1 : -1, 0, false, &copier_});
}

void Maintainer::copyAssertions(const std::vector<RowId>& changed) {
  for (const RowId row : changed) {
    const auto found = copied_.find(store_[row].quad[kPredicate]);
    if (found != copied_.end() && store_[row].space != Space::System)
      copyAssertion(row, found->second, store_[row].has(flag::kAsserted));
  }
  applySupports();
}

void Maintainer::chooseCopiedPredicates() {
  std::map<Id, Id> wanted;
  for (const auto& rule : rules_) {
    for (const Dependencies::Access& read : rule->dependencies.reads) {
      if (!read.isWorking) continue;
      const std::string iri(terms()[read.pattern[kPredicate]].text());
      if (iri.starts_with(parser::iri::kAssertedPrefix))
        wanted.emplace(terms().iri(iri.substr(parser::iri::kAssertedPrefix.size())), read.pattern[kPredicate]);
    }
  }
  if (wanted == copied_) return;
  std::map<Id, Id> all = std::exchange(copied_, wanted);
  all.merge(wanted);
  store_.forEachRow([&](RowId row) {
    const auto found = all.find(store_[row].quad[kPredicate]);
    if (found != all.end() && store_[row].space != Space::System)
      copyAssertion(row, found->second, store_[row].has(flag::kAsserted) && copied_.contains(found->first));
  });
  applySupports();
}

}  // namespace weir::engine
