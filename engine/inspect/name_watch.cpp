#include "engine/inspect/name_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "parser/iri.hpp"
#include "parser/sparql/scope.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

using parser::localNameOf;

std::string_view namespaceOf(std::string_view iri) { return iri.substr(0, iri.size() - localNameOf(iri).size()); }

std::string spellingOf(std::string_view iri) { return parser::lowerCase(localNameOf(iri)); }

/// RDFS and OWL each have a Class, so one of them in the data is no sign that the other is a slip.
bool areBothClass(std::string_view a, std::string_view b) {
  const auto [low, high] = std::minmax(a, b);
  return low == "http://www.w3.org/2000/01/rdf-schema#Class" && high == "http://www.w3.org/2002/07/owl#Class";
}

}  // namespace

std::uint8_t& NameWatch::bitsOf(Id term) {
  if (term >= bits_.size()) bits_.resize(std::size_t{term} + 1);
  if (bits_[term] == 0) {
    held_.push_back(term);
    heldIn_ = runtime_.terms().epoch();
  }
  return bits_[term];
}

void NameWatch::want(const ast::Term& term, Bits role, Watched& rule) {
  if (term.kind != ast::Term::Kind::Iri || term.text.starts_with(parser::iri::kWeir)) return;
  const Id id = runtime_.terms().iri(term.text);
  bitsOf(id) |= kWanted;
  rule.names.push_back({id, role, term.span.offset});
}

/// The names without which the pattern has no solution.
void NameWatch::wantNeededBy(const ast::Pattern& pattern, Watched& rule) {
  using enum ast::Pattern::Kind;
  if (pattern.kind == Optional || pattern.kind == Minus || pattern.kind == Service) return;
  if (pattern.kind == Graph && pattern.term.text == parser::iri::kViolations) return;
  if (pattern.kind == Union && rule.firesWithoutMatch) return;
  const auto inPath = [&](const auto& self, const ast::Path& path, parser::Span span) -> void {
    using enum ast::Path::Kind;
    if (path.kind == Link) want({ast::Term::Kind::Iri, path.iri, span}, kProperty, rule);
    if (path.kind != Inverse && path.kind != Sequence && path.kind != OneOrMore) return;
    for (const ast::Path& part : path.parts) self(self, part, span);
  };
  const auto inEvents = [&](const auto& self, const ast::EventExpression& events) -> void {
    if (events.kind == ast::EventExpression::Kind::Event) wantNeededBy(*events.body, rule);
    for (const ast::EventExpression& operand : events.operands) self(self, operand);
  };
  for (const ast::Triple& triple : pattern.triples) {
    if (triple.path) {
      inPath(inPath, *triple.path, triple.subject.span);
      continue;
    }
    want(triple.predicate, kProperty, rule);
    want(triple.object, triple.predicate.text == parser::iri::kType ? kClass : kResource, rule);
    want(triple.subject, kResource, rule);
  }
  if (pattern.kind == Graph) want(pattern.term, kResource, rule);
  if (pattern.events) inEvents(inEvents, pattern.events->expression);
  if (pattern.query) wantNeededBy(pattern.query->where, rule);
  for (const ast::Pattern& part : pattern.parts) wantNeededBy(part, rule);
}

void NameWatch::watch(const ast::Rule& rule, const RuleFile& file, bool hasMatched) {
  const bool isOneGroup = rule.query.grouped && rule.query.groupBy.empty();
  Watched watched{rule.annotations.name, file.name, {file.source, rule.span}, isOneGroup, {}};
  for (const auto* graphs : {&rule.dataset.defaults, &rule.dataset.named}) {
    for (const ast::Term& graph : *graphs) want(graph, kGraphName, watched);
  }
  watched.names.reserve(4);
  if (!hasMatched) wantNeededBy(rule.query.where, watched);
  if (watched.names.empty()) return;
  rules_.push_back(std::move(watched));
  hasNewRules_ = true;
  units_ = 0;
}

void NameWatch::noteMadeBy(const ast::Rule& rule) {
  constexpr std::size_t kMostHeld = std::size_t{1} << 16U;
  const auto note = [&](const ast::Term& term) {
    if (term.kind == ast::Term::Kind::Iri && held_.size() < kMostHeld) bitsOf(runtime_.terms().iri(term.text)) |= kMade;
  };
  note(rule.to.iri);
  if (!rule.inserts) return;
  note(rule.with);
  for (const ast::GraphTemplate& graph : *rule.inserts) {
    note(graph.graph);
    for (const ast::Triple& triple : graph.triples) {
      for (const ast::Term* term : {&triple.subject, &triple.predicate, &triple.object}) note(*term);
    }
  }
}

void NameWatch::forget(const std::string& file) {
  std::erase_if(rules_, [&](const Watched& rule) { return rule.file == file; });
  // What only those rules wanted may go, or a server that loads ever new rules would hold ever more terms.
  for (const Id term : held_) bits_[term] &= static_cast<std::uint8_t>(~kWanted);
  for (const Watched& rule : rules_) {
    for (const Name& name : rule.names) bits_[name.term] |= kWanted;
  }
  std::erase_if(held_, [&](Id term) {
    if (bits_[term] == kSeen) bits_[term] = 0;
    return bits_[term] == 0;
  });
}

void NameWatch::remember(Id term, Bits role) {
  constexpr std::size_t kLargestVocabulary = 4096;
  if (vocabulary_.size() == kLargestVocabulary || runtime_.terms()[term].type != Type::Iri) return;
  bitsOf(term) |= role | kSeen;
  vocabulary_.push_back({term, role, 0});
  hasNews_ = true;
}

inline void NameWatch::noteQuad(const Quad& quad) {
  static_assert(kSeen == kWanted << 1U);
  for (const Id term : quad) {
    if (term < bits_.size()) bits_[term] |= static_cast<std::uint8_t>((bits_[term] & kWanted) << 1U);
  }
  const auto lacks = [&](Id term, Bits role) { return term >= bits_.size() || (bits_[term] & role) == 0; };
  if (lacks(quad[kPredicate], kProperty)) remember(quad[kPredicate], kProperty);
  if (quad[kPredicate] == id::kType && lacks(quad[kObject], kClass)) remember(quad[kObject], kClass);
}

void NameWatch::noteQuads(std::span<const Quad> quads) {
  for (const Quad& quad : quads) noteQuad(quad);
  // A look at each rule pays only after as many units.
  if (std::has_single_bit(++units_) && units_ >= rules_.size()) dropSatisfied();
}

void NameWatch::noteStored() {
  Store& store = runtime_.database.store;
  const auto has = [&](Mask mask, const Quad& quad) {
    bool isFound = false;
    for (const Space space : {Space::Default, Space::Named}) {
      const Candidates found = isFound ? Candidates{} : store.candidates(space, mask, quad);
      isFound = isFound || (found.count > 0 && (mask == bitOf(kPredicate) || !found.isScan()));
      if (!isFound && found.isScan()) store.match(space, mask, quad, [&](RowId /*row*/) { isFound = true; });
    }
    return isFound;
  };
  for (const Watched& rule : rules_) {
    Id predicate = id::kUnbound;
    for (const Name& name : rule.names) {
      // A triple's property comes just before its other names.
      if (name.role == kProperty) predicate = name.term;
      const Quad quad{name.term, predicate, name.term, name.term};
      const Mask known = predicate != id::kUnbound ? bitOf(kPredicate) : 0;
      bool isStored = name.role == kProperty && has(known, quad);
      if (name.role == kClass || name.role == kResource)
        isStored = has(known | bitOf(kObject), quad) || (name.role == kResource && has(known | bitOf(kSubject), quad));
      if (!isStored && name.role >= kResource)
        store.match(Space::Named, bitOf(kGraph), quad, [&](RowId /*row*/) { isStored = true; });
      if (isStored) bits_[name.term] |= kSeen;
    }
  }
}

void NameWatch::dropSatisfied() {
  std::erase_if(rules_, [&](Watched& rule) {
    std::erase_if(rule.names, [&](const Name& name) { return !isMissing(name); });
    return rule.names.empty();
  });
}

NameWatch::Spellings NameWatch::spellingsOfVocabulary() const {
  Spellings spellings;
  for (const Name& name : vocabulary_) spellings.emplace(spellingOf(runtime_.terms()[name.term].text()), name);
  return spellings;
}

/// Notes what the store holds, and adds those of its IRIs that have the local name of a missing one.
void NameWatch::searchStore(Spellings& spellings) {
  const Dictionary& terms = runtime_.terms();
  const Store& store = runtime_.database.store;
  std::set<std::string> sought;
  std::set<std::size_t> lengths;
  bool seeksResources = false;
  for (const Watched& rule : rules_) {
    for (const Name& name : rule.names) {
      lengths.insert(sought.insert(spellingOf(terms[name.term].text())).first->size());
      seeksResources = seeksResources || name.role >= kResource;
    }
  }
  std::array<Marks, 3> visited{terms.startMarking(), terms.startMarking(), terms.startMarking()};
  const auto visit = [&](Id term, Bits role) {
    Marks& marks = visited.at(std::countr_zero(unsigned{role} / kProperty));
    if (marks.has(term)) return;
    marks.add(term);
    if (terms[term].type != Type::Iri || !lengths.contains(localNameOf(terms[term].text()).size())) return;
    if (std::string spelling = spellingOf(terms[term].text()); sought.contains(spelling))
      spellings.emplace(std::move(spelling), Name{term, role, 0});
  };
  store.forEachRow([&](RowId row) {
    if (isEnginesOwn(store[row].space())) return;
    const Quad& quad = store[row].quad;
    noteQuad(quad);
    visit(quad[kPredicate], kProperty);
    if (quad[kPredicate] == id::kType) visit(quad[kObject], kClass);
    if (!seeksResources) return;
    for (const Position position : {kSubject, kObject, kGraph}) visit(quad[position], kResource);
  });
}

std::string NameWatch::warningFor(const Watched& rule, const Spellings& spellings) const {
  const Dictionary& terms = runtime_.terms();
  for (const Name& name : rule.names) {
    const std::string_view iri = terms[name.term].text();
    if (!isMissing(name)) continue;
    if (name.role == kGraphName) {
      return rule.origin.source->warning(
          name.offset,
          fmt::format("nothing has loaded the graph <{}>. FROM fetches nothing, and hides the default graph; "
                      "read the graph's file after -g with that IRI, or leave out the FROM",
                      iri));
    }
    const auto [first, last] = spellings.equal_range(spellingOf(iri));
    for (auto at = first; at != last && !at->first.empty(); ++at) {
      const std::string_view other = terms[at->second.term].text();
      if (at->second.role != name.role || other == iri || areBothClass(iri, other)) continue;
      const bool differsInCase = namespaceOf(other) == namespaceOf(iri);
      return rule.origin.source->warning(
          name.offset,
          fmt::format("\"{}\" has not matched, since the data has no <{}>, but it has <{}>; {}", rule.rule, iri, other,
                      differsInCase ? "spell the name in the same case"
                                    : "check the PREFIX, and the base or --row-base of the input"));
    }
  }
  return {};
}

/// A rule may have matched through another branch of a UNION, or through terms that other rules have computed.
void NameWatch::dropMatched(std::vector<const Watched*>& suspects) const {
  std::set<std::pair<const parser::SourceText*, std::uint64_t>> matched;
  for (const auto& rule : runtime_.rules.rules()) {
    if (rule->firings > 0) matched.emplace(rule->origin.source.get(), rule->origin.span.offset);
  }
  if (const Maintainer* maintainer = runtime_.database.existingMaintainer()) {
    for (const auto& rule : maintainer->rules()) {
      if (rule->derivations > 0) matched.emplace(rule->origin.source.get(), rule->origin.span.offset);
    }
  }
  std::erase_if(suspects, [&](const Watched* rule) {
    const bool lacksGraph = rule->names[0].role == kGraphName && isMissing(rule->names[0]);
    return !lacksGraph && !rule->firesWithoutMatch &&
           matched.contains({rule->origin.source.get(), rule->origin.span.offset});
  });
}

std::vector<std::string> NameWatch::review(bool isThorough) {
  const bool hasNews = std::exchange(hasNews_, false);
  const bool hasNewRules = std::exchange(hasNewRules_, false);
  if (rules_.empty() || (!isThorough && !hasNews && !hasNewRules)) return {};
  dropSatisfied();
  Spellings spellings = spellingsOfVocabulary();
  std::vector<const Watched*> suspects;
  for (const Watched& rule : rules_) {
    if (isThorough || !warningFor(rule, spellings).empty()) suspects.push_back(&rule);
  }
  if (!suspects.empty()) dropMatched(suspects);
  if (suspects.empty()) return {};
  searchStore(spellings);
  dropMatched(suspects);

  // One slip in a PREFIX can spoil every rule of a file.
  constexpr std::size_t kMostSuspects = 20;
  std::vector<std::string> warnings;
  for (const Watched* rule : suspects) {
    std::string warning = warnings.size() < kMostSuspects ? warningFor(*rule, spellings) : "";
    if (warning.empty()) continue;
    warnings.push_back(std::move(warning));
    rules_[rule - rules_.data()].names.clear();
  }
  dropSatisfied();
  return warnings;
}

void NameWatch::mark(Marks& marks) const {
  marks.addSettled(heldIn_, [&] { marks.addAll(held_); });
}

}  // namespace weir::engine
