#pragma once

#include <functional>
#include <vector>

#include "engine/runtime/database.hpp"
#include "engine/runtime/policy.hpp"
#include "engine/runtime/rule.hpp"
#include "engine/time/timeline.hpp"

namespace weir::engine {

/// Takes instances off the agenda and carries out their actions.
class Executor {
 public:
  /// `betweenFirings` is called where no term is held but in what mark() reaches.
  Executor(Database& database, Timeline& timeline, Outside& outside, std::function<void()> betweenFirings)
      : database_(database), timeline_(timeline), outside_(outside), betweenFirings_(std::move(betweenFirings)) {}

  /// One of the operations that execute.
  void run(Policy::Operation operation);
  /// Reports an instance, and gathers its deletions and insertions.
  void act(const Instance& instance);
  /// Makes one step of what has been gathered: the deletions, then the insertions.
  void applyChanges(bool isByRule);
  /// The same for changes that come from outside.
  void apply(std::vector<Quad> deletes, std::vector<Quad> inserts);
  void abandon();
  void mark(Marks& marks) const;

  /// Whether a firing that fails, or rules that do not settle, go to Database::onFailures, and leave the other rules'
  /// instances alone. Otherwise they throw Error.
  bool isolatesRules = false;
  std::uint64_t firings = 0;
  std::uint64_t changes = 0;  ///< the steps that applyChanges() has made
  std::function<void(std::span<const Quad> deletes, std::span<const Quad> inserts)> onChange;

 private:
  bool fireFirst();
  bool fireSnapshot();
  void fire(const Instance& instance);
  void actAlone(const Instance& instance);
  void stopRunaways();
  template <class Take>
  void instantiate(Rule& rule, const QuadTemplate& quads, const Id* row, const Take& take);
  Id tripleTermOf(const TemplateQuad& pattern, const Id* row);
  void warnOfTripleTerm(Rule& rule, const TemplateQuad& pattern, const Id* row);
  void warnOfLoss(Rule& rule, const TemplateQuad& pattern, const Quad& quad);

  Database& database_;
  Timeline& timeline_;
  Outside& outside_;
  std::function<void()> betweenFirings_;
  Instance instance_;
  std::vector<Instance> snapshot_;
  std::vector<const std::string*> stopped_;  ///< the names of the rules that fire no more in this run()
  std::vector<Id> blanks_;
  std::vector<Quad> constructs_;
  std::vector<Quad> deletes_;
  std::vector<Quad> inserts_;
};

}  // namespace weir::engine
