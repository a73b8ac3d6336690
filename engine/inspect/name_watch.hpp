#pragma once

#include <span>
#include <string>
#include <vector>

#include <map>
#include "engine/runtime/runtime.hpp"

namespace weir::engine {

/// Finds the IRIs that rules need and the data has never had: a graph after FROM, or a name that the data spells in
/// another case or has in another namespace.
///
/// Invariant: a rule is watched only while it needs an IRI that has not been seen, so units cost nothing once the
/// rules and the data agree.
class NameWatch final : private Root {
 public:
  explicit NameWatch(Runtime& runtime) : Root(runtime.terms()), runtime_(runtime) {}

  /// Of a rule that `hasMatched`, only the graphs after FROM are watched.
  void watch(const ast::Rule& rule, const RuleFile& file, bool hasMatched = false);
  /// What the rule's templates and VALUES name may come to be in the store, so it counts as seen.
  void noteMadeBy(const ast::Rule& rule);
  void forget(const std::string& file);
  void noteUnit(std::span<const Quad> quads) {
    if (!rules_.empty()) noteQuads(quads);
  }
  /// Looks up the wanted names in the store, as far as that needs no search through all of it.
  void noteStored();
  /// One warning for each rule whose missing IRI has a likely cause, after which that rule is no longer watched. Unless
  /// `isThorough`, the store is searched only if a graph is missing, or the units since the last review give a reason.
  std::vector<std::string> review(bool isThorough);

 private:
  void mark(Marks& marks) const override;

  /// What an id is to the watch. A name's role in a rule is kProperty, kClass, kResource or kGraphName.
  enum Bits : std::uint8_t {
    kWanted = 1,
    kSeen = 2,
    kProperty = 4,
    kClass = 8,
    kResource = 16,
    kGraphName = 32,
    kMade = 64
  };
  struct Name {
    Id term;
    Bits role;
    std::uint64_t offset;
  };
  struct Watched {
    std::string rule;
    std::string file;
    Origin origin;
    bool firesWithoutMatch;
    std::vector<Name> names;
  };
  /// The data's IRIs, by their local names in lower case.
  using Spellings = std::multimap<std::string, Name>;

  std::uint8_t& bitsOf(Id term);
  bool isMissing(const Name& name) const { return (bits_[name.term] & (kSeen | kMade)) == 0; }
  void want(const ast::Term& term, Bits role, Watched& rule);
  void wantNeededBy(const ast::Pattern& pattern, Watched& rule);
  void noteQuads(std::span<const Quad> quads);
  void noteQuad(const Quad& quad);
  void remember(Id term, Bits role);
  void dropSatisfied();
  Spellings spellingsOfVocabulary() const;
  void searchStore(Spellings& spellings);
  std::string warningFor(const Watched& rule, const Spellings& spellings) const;
  void dropMatched(std::vector<const Watched*>& suspects) const;

  Runtime& runtime_;
  std::vector<Watched> rules_;
  std::vector<std::uint8_t> bits_;  ///< by id; only ids that mark() holds have any
  std::vector<Id> held_;
  Epoch heldIn_ = 0;              ///< the last of those
  std::vector<Name> vocabulary_;  ///< the first few thousand properties and classes of the units
  std::uint64_t units_ = 0;
  bool hasNews_ = false;
  bool hasNewRules_ = false;
};

}  // namespace weir::engine
