#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/ruleset/revision.hpp"
#include "engine/runtime/executor.hpp"

namespace weir::engine {

/// The standing rules, and queries and updates, which are rules for a moment.
class RuleBook {
 public:
  RuleBook(Database& database, Timeline& timeline, Executor& executor)
      : database_(database), timeline_(timeline), executor_(executor) {}

  /// One step. If a rule is refused, none is loaded.
  void load(const RuleFile& file, const PassObserver& onPass = {}) { load(file, walkOf(file), onPass); }
  /// The same, but each syntax tree is freed once it is planned, so that its memory serves the rules after it.
  void load(RuleFile&& file);
  /// One step, which takes back what its maintained rules concluded.
  void unload(const std::string& name);
  /// One step, in which the file takes the place of the one of its name. The kept rules go on as they were.
  void revise(const RuleFile& file, const KeptRules& kept);
  /// Throws the Error that load() would throw before it has changed anything, were the file of this name unloaded.
  void rehearse(const RuleFile& file);
  /// Answers a query, or makes one step of an update operation, on a network of its own. Returns its firings.
  std::uint64_t runOnce(const ast::Rule& syntax, const RuleFile& file);
  /// Plans every rule, for the errors and warnings alone.
  void check(const RuleFile& file);

  /// What the rules and their windows have gathered: all of them, or those of one file.
  void save(Archive& archive, const std::optional<std::string>& file = {});
  /// Loads the files that the rules in the archive came from, in one step in which they queue nothing.
  void restore(std::span<const RuleFile> files, Archive& archive);
  void transferAgenda(Archive& archive);

  /// A warning for each filter or BIND that has been an error for every row so far. Each is given once.
  std::vector<std::string> takeFailingExpressions(std::size_t first = 0);

  /// What the planner needs for a rule, less its windows.
  Surroundings surroundings(const ast::Rule& syntax, const RuleFile& file);
  const std::vector<std::unique_ptr<Rule>>& rules() const { return rules_; }
  /// The health of a file's rules, by their offsets.
  std::map<std::uint64_t, RuleHealth*> healthOf(const std::string& file) const;
  /// Rises whenever rules come or go.
  std::uint64_t edition() const { return edition_; }
  void mark(Marks& marks) const;

  bool reportsChanges = false;
  std::size_t nextNumber = 0;

  /// The predicates that any ordinary rule has read or inserted outside the engine's own graphs.
  const ReadPredicates& usedOfInput() const { return usedOfInput_; }

 private:
  struct Planned {
    std::unique_ptr<Rule> rule;
    WindowSet::Windows windows;
    bool needsBounds = false;
  };
  using Batch = std::vector<Planned>;
  struct PlannedFile {
    Batch ordinary;
    std::vector<std::unique_ptr<MaintainedRule>> maintained;
  };

  using Visit = std::function<void(const ast::Rule&)>;
  /// Visits the rules of a file in their order.
  using Walk = std::function<void(const Visit&)>;
  static Walk walkOf(const RuleFile& file) {
    return [&file](const Visit& visit) { std::ranges::for_each(file.rules, visit); };
  }

  void load(const RuleFile& file, const Walk& walk, const PassObserver& onPass);
  PlannedFile plan(const RuleFile& file, const Walk& walk, const PassObserver& onPass, bool isOfFormat1);
  /// Plans a file that is to replace the one of its name.
  PlannedFile planReplacement(const RuleFile& file);
  /// If `work` throws Error, takes back the numbers and the windows that its planning has taken.
  void unlessRefused(const std::function<void()>& work);
  void retire(const std::function<bool(const Rule&)>& isGone);
  void reviseMaintained(std::vector<std::unique_ptr<MaintainedRule>> rules, const RuleFile& file,
                        const KeptRules& kept);

  /// Plans a file's rules, adds the maintained ones, and returns the others.
  Batch admit(const RuleFile& file, const Walk& walk, const PassObserver& onPass = {}, bool isOfFormat1 = false);
  Planned planOrdinary(const ast::Rule& syntax, const RuleFile& file, Agenda& agenda, const PassObserver& onPass = {},
                       bool isOfFormat1 = false);
  void maintain(std::vector<std::unique_ptr<MaintainedRule>> rules, const PassObserver& onPass);
  std::unique_ptr<MaintainedRule> planMaintainedRule(const ast::Rule& syntax, const RuleFile& file,
                                                     const PassObserver& onPass);
  void warn();
  void noteEdit();
  static void prefetchAfter(std::span<const Planned> rest);
  void noteUseOfInput(const Rule& rule);
  void enlist(Batch& batch, Archive* history);
  void dropIdleWindows();
  void sortByNumber();
  void transferSuspensions(Archive& archive, const std::optional<std::string>& file);
  void transferWindows(Archive& archive, const std::set<std::size_t>& rules);
  void transferReports(Archive& archive, const std::set<std::size_t>& rules);

  Database& database_;
  Timeline& timeline_;
  ReadPredicates usedOfInput_;
  Executor& executor_;
  std::vector<std::unique_ptr<Rule>> rules_;
  /// While rules are restored: the causes of the suspended ones, by file and offset.
  std::map<std::pair<std::string, std::uint64_t>, std::string> suspended_;
  std::uint64_t edition_ = 0;
  Epoch editedIn_ = 0;
  std::vector<std::string> warnings_;
  std::vector<std::shared_ptr<Outcomes>> outcomes_;  ///< of the expressions that may not have had a value yet
};

inline bool isMaintained(const ast::Rule& rule, const RuleFile& file) {
  return file.isLibrary || rule.annotations.maintained || rule.annotations.inconsistency;
}

}  // namespace weir::engine
