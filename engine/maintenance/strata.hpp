#pragma once

#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "engine/ruleset/rule_file.hpp"

namespace weir::engine {

/// Which quads a maintained rule may read and write. The unbound term stands for any.
struct Dependencies {
  struct Access {
    Quad pattern;
    bool isNegative = false;  ///< of a read: more such quads can take a conclusion away
    bool isWorking = false;   ///< its predicate is
    bool isOfEngine = false;  ///< its graph is one of the engine's own
  };

  std::string name;
  std::vector<Access> reads;
  std::vector<Access> writes;
  bool isOfLibrary = false;
  bool computes = false;  ///< its conclusions may have terms that were nowhere before
  bool isPerGraph = false;
  /// It only says which nodes other rules are to look at. What they find for a node does not depend on that, so this
  /// rule is no part of any cycle, and comes first.
  bool isDemand = false;

  /// Throws SyntaxError for a rule that cannot be maintained.
  static Dependencies of(const ast::Rule& rule, const RuleFile& file, Dictionary& terms);
  void mark(Marks& marks) const;
};

/// A stratum for each rule: no lower than that of the rules it reads from, and higher where it reads negatively.
/// Libraries read and write every predicate, so what other rules give them is left out; otherwise no negation could
/// stand beside one. Throws Error with the names of the rules on a cycle through negation.
std::vector<unsigned> stratify(const std::vector<const Dependencies*>& rules);

}  // namespace weir::engine
