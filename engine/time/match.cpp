#include "engine/time/match.hpp"

namespace weir::engine {

void Match::mark(Marks& marks) const {
  marks.addAll(values);
  for (const Check& check : checks) {
    for (const auto& binding : check.earlier) marks.add(binding.second);
  }
}

void MatchStore::insert(Match match) {
  if (free_.empty()) {
    free_.push_back(static_cast<RowId>(entries_.size()));
    entries_.emplace_back();
  }
  const RowId row = free_.back();
  free_.pop_back();
  index_.insert(Table::hashOf(match.values.data(), key_), row);
  entries_[row].deadline = deadlines_.emplace_hint(deadlines_.end(), match.deadline, row);
  entries_[row].match = std::move(match);
  ++*total_;
}

Match MatchStore::take(RowId row) {
  Entry& entry = entries_[row];
  index_.erase(Table::hashOf(entry.match.values.data(), key_), row);
  deadlines_.erase(entry.deadline);
  free_.push_back(row);
  --*total_;
  return std::exchange(entry.match, {});
}

void MatchStore::mark(Marks& marks) const {
  for (const Entry& entry : entries_) entry.match.mark(marks);
}

}  // namespace weir::engine
