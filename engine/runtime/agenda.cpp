#include "engine/runtime/agenda.hpp"

#include <set>

#include <tuple>
#include "engine/runtime/rule.hpp"

namespace weir::engine {

void Agenda::endRound() {
  for (Rule* rule : inRound_) rule->endRound();
  inRound_.clear();
}

void Agenda::enqueue() {
  if (inStep_.size() > 1)
    std::sort(inStep_.begin(), inStep_.end(), [](const Rule* a, const Rule* b) {
      return std::tie(a->turn, a->info.number) < std::tie(b->turn, b->info.number);
    });
  for (Rule* rule : inStep_) byPriority_[rule->priority].push_back({rule, rule->endStep()});
  entries_ += inStep_.size();
  inStep_.clear();
}

bool Agenda::pop(Instance& instance) {
  for (auto level = byPriority_.begin(); entries_ > 0; ++level) {
    for (Ring<Entry>& entries = level->second; !entries.empty(); entries.pop_front(), --entries_) {
      instance.rule = entries.front().rule;
      if (instance.rule->pop(entries.front().end, instance)) return true;
    }
  }
  return false;
}

bool Agenda::isEmpty() const {
  const auto hasInstances = [](const Entry& entry) { return entry.rule->queue().hasBefore(entry.end); };
  return std::none_of(byPriority_.begin(), byPriority_.end(), [&](const auto& level) {
    return std::any_of(level.second.begin(), level.second.end(), hasInstances);
  });
}

std::size_t Agenda::size() const {
  std::set<const Rule*> rules;
  std::size_t size = 0;
  for (const auto& level : byPriority_) {
    for (const Entry& entry : level.second) size += rules.insert(entry.rule).second ? entry.rule->queue().size() : 0;
  }
  return size;
}

void Agenda::clear() {
  endRound();
  endStep();
  for (Instance dropped; pop(dropped);) continue;
}

void Agenda::tidy() {
  for (auto& level : byPriority_) {
    const auto gone = std::ranges::remove_if(
        level.second, [](const Entry& entry) { return !entry.rule->queue().hasBefore(entry.end); });
    entries_ -= gone.size();
    level.second.erase_end(gone.size());
  }
}

}  // namespace weir::engine
