#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/ruleset/rule_file.hpp"

namespace weir::engine {

/// Finds what is legal in rules but probably not meant.
class Lint {
 public:
  /// The warnings that a file's text alone gives rise to. With `isStanding`, its rules count for the others below.
  std::vector<std::string> read(const RuleFile& file, bool isStanding);
  /// The same for one of its rules.
  void read(const ast::Rule& rule, const RuleFile& file, bool isStanding, std::vector<std::string>& warnings);

  /// For when the inputs have had quads in named graphs, and none in the default graph. Each is given once.
  std::vector<std::string> ofEmptyDefaultGraph();
  /// The same for when they have had quads only in the default graph.
  std::vector<std::string> ofNoNamedGraphs();
  bool hasStandingRules() const { return hasStandingRules_; }
  bool anyRuleDeletes() const { return deletes_; }
  /// A warning, or nothing, for rules that insert into ever new graphs while none deletes.
  std::string ofGraphsThatPileUp() const;

 private:
  struct Suspect {
    std::string name;
    Origin origin;
  };

  /// The rules that need one kind of graph.
  struct Readers {
    std::vector<Suspect> suspects;
    bool isWritten = false;  ///< by a rule, so the input need not have it

    std::vector<std::string> takeWarnings(std::string_view cause);
  };

  Readers ofDefault_;
  Readers ofNamed_;
  std::vector<Suspect> makersOfGraphs_;
  bool deletes_ = false;
  bool hasStandingRules_ = false;
};

constexpr std::string_view kGrowthAdvice =
    "read events with --input-events, or give them a --ttl or --latest-by, or add a rule that deletes them";

}  // namespace weir::engine
