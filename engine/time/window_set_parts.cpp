// The windows that are reported in parts: sessions, and windows that count each key's events by themselves.
#include <fmt/core.h>

#include "engine/expr/term_counts.hpp"
#include "engine/time/window_set.hpp"

namespace weir::engine {

WindowSet::Part& WindowSet::partOf(Entry& entry, Id key) {
  if (const auto found = entry.parts.find(key); found != entry.parts.end()) return found->second;
  Dictionary& terms = database_.terms;
  const Id graph =
      terms.iri(fmt::format("{};key={}", terms[entry.window->graph()].text(), TermWriter(terms).text(key)));
  // A part needs only the sizes, and there may be millions.
  const WindowShape& whole = entry.window->shape();
  return entry.parts
      .emplace(key, Part{Window({{}, whole.measure, whole.range, whole.step}, graph, ReadPredicates::all())})
      .first->second;
}

Quad WindowSet::membershipOf(const Entry& entry, const Part& part) const {
  return {entry.window->graph(), database_.timeTerms.part, part.window.graph(), database_.timeTerms.facts};
}

void WindowSet::feedParts(Entry& entry, const Event& event) {
  boost::container::small_vector<Id, 1> keys;
  if (entry.keyProperty == id::kUnbound) keys.push_back(id::kUnbound);
  for (const auto& [subject, predicate, object] : event.triples) {
    if (predicate == entry.keyProperty) keys.push_back(object);
  }
  std::sort(keys.begin(), keys.end(), ByTerm{&database_.terms});
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  entry.hasHadEvents = true;
  entry.hasHadKey = entry.hasHadKey || !keys.empty();
  for (const Id key : keys) {
    if (entry.sessions) {
      entry.sessions->add(key, event);
      continue;
    }
    Part& part = partOf(entry, key);
    Window& window = part.window;
    window.add(event);
    if (!window.endsAt(window.count())) continue;
    if (window.isEmpty()) database_.add(membershipOf(entry, part));
    window.moveTo(window.count(), *this);
    if (entry.needsBounds) setBounds(window.graph(), part.bounds, boundsAt(window.bounds()));
    database_.endRound();
    for (const Query* query : entry.queries) query->rule->reportPart(window.graph());
  }
}

void WindowSet::endSessions(Nanoseconds clock) {
  for (Entry* entry : withSessions_) {
    std::optional<Sessions>& sessions = entry->sessions;
    std::vector<RowId> shown;
    while (sessions && sessions->nextEnd() && sessions->nextEnd() <= clock) {
      const Sessions::Session session = sessions->takeFirst();
      for (const auto& [subject, predicate, object] : session.triples) {
        if (entry->window->shows(predicate))
          shown.push_back(hold({subject, predicate, object, entry->window->graph()}));
      }
      if (entry->needsBounds) setBounds(*entry, boundsAt({session.start, session.end}));
      database_.endRound();
      for (const Query* query : entry->queries) query->rule->report();
      for (const RowId row : std::exchange(shown, {})) release(row);
      setBounds(*entry, {});
      database_.endRound();
    }
  }
}

std::set<std::size_t> WindowSet::rulesWithOpenSessions() const {
  std::set<std::size_t> rules;
  for (const Entry* entry : withSessions_) {
    if (!entry->sessions || !entry->sessions->nextEnd()) continue;
    for (const Query* query : entry->queries) rules.insert(query->rule->number());
  }
  return rules;
}

bool WindowSet::lacksKeys(const std::string& channel, const std::string& property) const {
  return std::ranges::any_of(entriesOn(channel), [&](const Entry* entry) {
    return entry->window->shape().keyProperty == property && entry->hasHadEvents && !entry->hasHadKey;
  });
}

void WindowSet::clearParts(Entry& entry) {
  for (auto& [key, part] : entry.parts) {
    database_.remove(membershipOf(entry, part));
    part.window.clear(*this);
    setBounds(part.window.graph(), part.bounds, {});
  }
  entry.parts.clear();
  std::erase(withSessions_, &entry);
}

void WindowSet::transferParts(Archive& archive, Entry& entry) {
  if (entry.sessions) return archive(*entry.sessions);
  auto next = entry.parts.begin();
  for (std::size_t left = archive.pass(entry.parts.size()); left > 0; --left) {
    Id key = archive.isReading() ? id::kUnbound : next++->first;
    archive.term(key);
    Part& part = partOf(entry, key);
    part.window.transfer(archive, *this);
    Bounds bounds = part.bounds;
    archive.terms(bounds);
    if (!archive.isReading()) continue;
    setBounds(part.window.graph(), part.bounds, bounds);
    if (!part.window.isEmpty()) database_.add(membershipOf(entry, part));
  }
}

}  // namespace weir::engine
