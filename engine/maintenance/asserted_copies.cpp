// A SHACL rule may negate the very property that it concludes, as one that gives a default does. It then reads a
// working copy of that property's asserted triples, which no rule can add to. Each copy has the one derivation made
// here.
#include <fmt/format.h>

#include "engine/maintenance/maintainer.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {

void Maintainer::copyAssertion(RowId row, Id working, bool isAsserted) {
  Quad copy = store_[row].quad;
  copy[kPredicate] = working;
  const RowId held = store_.find(copy);
  if ((held != 0 && store_[held].isDerived()) == isAsserted) return;
  *supports_.extend(1) = {copy, 0, 0, isAsserted ? 1 : -1, 0, false, &copier_};
}

void Maintainer::copyAssertions(const FlatBuffer<RowId>& changed) {
  for (const RowId row : changed) {
    const auto found = copied_.find(store_[row].quad[kPredicate]);
    if (found != copied_.end() && !isEnginesOwn(store_[row].space()))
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
    if (found != all.end() && !isEnginesOwn(store_[row].space()))
      copyAssertion(row, found->second, store_[row].has(flag::kAsserted) && copied_.contains(found->first));
  });
  applySupports();
}

/// What a library entails may follow from the rule's own conclusions, so it is not copied.
void Maintainer::warnOfUnseenEntailments(std::size_t firstNew) {
  const auto isOfLibrary = [](const auto& rule) { return rule->dependencies.isOfLibrary; };
  const auto isConcerned = [&](const auto& rule) { return isOfLibrary(rule) || rule->dependencies.isPerGraph; };
  if (copied_.empty() || std::ranges::none_of(rules_, isOfLibrary) ||
      std::ranges::none_of(std::span(rules_).subspan(firstNew), isConcerned))
    return;
  std::set<std::string_view> properties;
  for (const auto& entry : copied_) properties.insert(terms()[entry.first].text());
  warnings_.push_back(fmt::format(
      "warning: the conditions and negations of some SHACL rules do not see what -E entails for <{}>, since rules of "
      "the same or a higher sh:order conclude that; give those a lower sh:order",
      fmt::join(properties, ">, <")));
  hasFindings = true;
}

}  // namespace weir::engine
