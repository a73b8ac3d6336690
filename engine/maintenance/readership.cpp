#include "engine/maintenance/readership.hpp"

#include "parser/sparql/scope.hpp"

namespace weir::engine {

Readership Readership::ofEverything() {
  Readership all;
  all.seesAll_ = true;
  return all;
}

Readership Readership::of(const ast::Rule& rule) {
  Readership found;
  found.add(rule);
  return found;
}

void Readership::add(const ast::Rule& rule) {
  using Form = ast::Rule::Form;
  const bool isQuery = rule.form == Form::Select || rule.form == Form::Ask || rule.form == Form::Modify;
  // A window keeps what an event entails when it comes, and a later rule may share the window.
  seesAll_ = seesAll_ || !isQuery || !rule.dataset.windows.empty();
  if (seesAll_) return;
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) {
    for (const ast::Triple& triple : pattern.triples) {
      const auto isOpen = [](const ast::Term& end) { return end.isVariable() || end.isBlank() || end.isTriple(); };
      if (triple.path) {
        add(*triple.path, isOpen(triple.subject) && isOpen(triple.object));
      } else if (triple.predicate.isVariable()) {
        seesAll_ = true;
      } else {
        predicates_.insert(triple.predicate.text);
      }
    }
  });
}

/// A path of length zero between open ends lists the subjects and objects of all triples.
void Readership::add(const ast::Path& path, bool hasOpenEnds) {
  using Kind = ast::Path::Kind;
  const bool mayBeEmpty = path.kind == Kind::ZeroOrMore || path.kind == Kind::ZeroOrOne;
  seesAll_ = seesAll_ || path.kind == Kind::Negated || (mayBeEmpty && hasOpenEnds);
  if (path.kind == Kind::Link) predicates_.insert(path.iri);
  for (const ast::Path& part : path.parts) add(part, hasOpenEnds);
}

void Readership::add(const Readership& other) {
  seesAll_ = seesAll_ || other.seesAll_;
  seesAll_ ? predicates_.clear() : predicates_.insert(other.predicates_.begin(), other.predicates_.end());
}

bool Readership::sees(const Dependencies& writer, const Dictionary& terms) const {
  return seesAll_ || std::ranges::any_of(writer.writes, [&](const Dependencies::Access& write) {
           const Id predicate = write.pattern[kPredicate];
           return predicate == id::kUnbound ? !predicates_.empty() : predicates_.contains(terms[predicate].text());
         });
}

}  // namespace weir::engine
