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
  for (Rule* rule : inStep_) byPriority_[rule->priority].emplace_back({rule, rule->endStep()});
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
  for (const auto& [priority, entries] : byPriority_) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].rule->queue().hasBefore(entries[i].end)) return false;
    }
  }
  return true;
}

std::size_t Agenda::size() const {
  std::set<const Rule*> rules;
  std::size_t size = 0;
  for (const auto& [priority, entries] : byPriority_) {
    for (std::size_t i = 0; i < entries.size(); ++i)
      size += rules.insert(entries[i].rule).second ? entries[i].rule->queue().size() : 0;
  }
  return size;
}

void Agenda::clear() {
  endRound();
  endStep();
  for (Instance dropped; pop(dropped);) continue;
}

void Agenda::markNewRows(Marks& marks) {
  for (Rule* rule : withNewRows_) {
    rule->mark(marks);
    rule->hasNewRows = false;
  }
  withNewRows_.clear();
}

void Agenda::tidy() {
  std::erase_if(withNewRows_, [](const Rule* rule) { return rule->isRetired(); });
  for (auto& [priority, entries] : byPriority_) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].rule->queue().hasBefore(entries[i].end)) entries[kept++] = entries[i];
    }
    entries_ -= entries.size() - kept;
    entries.truncate(kept);
  }
}

}  // namespace weir::engine
