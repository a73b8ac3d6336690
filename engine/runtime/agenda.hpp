#pragma once

#include <functional>
#include <map>
#include <vector>

#include "engine/base/ring.hpp"
#include "engine/ruleset/observer.hpp"
#include "engine/runtime/instance_queue.hpp"

namespace weir::engine {

class Rule;

struct Instance {
  Rule* rule = nullptr;
  Tuple row;
  bool isAdded = true;
};

/// The order of rule instances: by priority, then step, then the order of loading. The instances themselves stay
/// with their rules; the agenda has one entry for each rule and step.
class Agenda {
 public:
  /// The rule is to hear of the end of this round.
  void awaitRound(Rule& rule) { inRound_.push_back(&rule); }
  /// The rule has queued its first instance of this step.
  void awaitStep(Rule& rule) { inStep_.push_back(&rule); }
  void endRound();
  void endStep() {
    if (!inStep_.empty()) enqueue();
  }

  bool pop(Instance& instance);

  /// The rule has got its first row since the last collection.
  void noteNewRows(Rule& rule) { withNewRows_.push_back(&rule); }
  /// Marks what those rules hold, and forgets them.
  void markNewRows(Marks& marks);
  bool isEmpty() const;
  std::size_t size() const;
  void clear();
  /// Drops the entries whose instances have all gone. To be called between steps, and before a rule is destroyed.
  void tidy();

  bool withdraws = true;  ///< --allow-rule-instance-removal
  Tracer* tracer = nullptr;
  /// The lowest number of a rule that has done what no change of the store takes back, since this was last reset.
  std::size_t oldestChangedRule = SIZE_MAX;

 private:
  struct Entry {
    Rule* rule;
    InstanceQueue::Number end;
  };

  void enqueue();

  std::vector<Rule*> inRound_;
  std::vector<Rule*> inStep_;
  std::vector<Rule*> withNewRows_;
  std::map<std::int64_t, Ring<Entry>, std::greater<>> byPriority_;
  std::size_t entries_ = 0;
};

}  // namespace weir::engine
