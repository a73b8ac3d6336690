#include "engine/core/result_merger.hpp"

#include <algorithm>
#include <unordered_map>

namespace weir::engine {

const ResultLog::Entry& ResultMerger::take(Cursor& cursor) {
  const Entry& entry = cursor.log->entries[cursor.next++];
  if (entry.time != ResultLog::kNoTime)
    cursor.log->terms.unpack(TermPack::Range{entry.time, 1}, terms_, cursor.known, time_);
  cursor.log->terms.unpack(entry.terms, terms_, cursor.known, ids_);
  return entry;
}

std::string ResultMerger::keyOf(const Entry& entry, const ResultLog& log) const {
  if (entry.kind == ResultLog::Kind::Message) return "message " + log.messages[entry.subject];
  std::string key = std::to_string(entry.subject) + static_cast<char>(entry.kind);
  for (Id id : ids_) {
    // Each engine has its own labels for the blank nodes that rules make.
    if (terms_[id].type == Type::Blank && terms_[id].text().starts_with(Dictionary::Labels().letter)) id = id::kUnbound;
    key.append(reinterpret_cast<const char*>(&id), sizeof id);
  }
  return key;
}

/// Each shard warns once of a kind of unit, with a place and a time of its own.
bool ResultMerger::isRepeatedWarning(const std::string& message) {
  constexpr std::size_t kMostRemembered = 1000;
  if (message.find(": warning: ") == std::string::npos) return false;
  std::string kind = message;
  std::erase_if(kind, [](char c) { return (c >= '0' && c <= '9') || c == '-' || c == '.'; });
  if (warnings_.size() == kMostRemembered) warnings_.clear();
  return !warnings_.insert(std::move(kind)).second;
}

void ResultMerger::deliver(const Entry& entry, const ResultLog& log) {
  using enum ResultLog::Kind;
  if (entry.kind == Failure) std::rethrow_exception(log.failure);
  if (entry.kind == Message) {
    if (!isRepeatedWarning(log.messages[entry.subject])) say_(log.messages[entry.subject]);
    return;
  }
  std::vector<Quad> quads;
  if (entry.kind == Quads || entry.kind == LateUnit) {
    quads.resize(ids_.size() / Quad().size());
    for (std::size_t i = 0; i < ids_.size(); ++i) quads[i / Quad().size()][i % Quad().size()] = ids_[i];
  }
  hasBatch_ = true;
  for (ResultSink* sink : sinks) {
    if (entry.time != ResultLog::kNoTime) sink->onTime(time_[0]);
    switch (entry.kind) {
      case LateUnit: sink->onLateUnit(quads); break;
      case Quads: sink->onQuads(rules_.at(entry.subject), quads); break;
      case True:
      case False: sink->onBoolean(rules_.at(entry.subject), entry.kind == True); break;
      default: sink->onRow(rules_.at(entry.subject), ids_.data(), entry.kind == Row);
    }
  }
}

void ResultMerger::endBatch() {
  if (!std::exchange(hasBatch_, false)) return;
  for (ResultSink* sink : sinks) sink->endBatch();
}

void ResultMerger::merge(std::span<const ResultLog> shards, const ResultLog& witness) {
  std::vector<Cursor> cursors;
  for (const ResultLog& log : shards) cursors.push_back({&log});
  Cursor witnessed{&witness};
  std::unordered_map<std::string, std::size_t> surplus;
  while (true) {
    std::optional<Moment> moment;
    for (const Cursor& cursor : cursors) {
      const Entry* entry = cursor.entry();
      if (entry != nullptr && (!moment || momentOf(*entry) < *moment)) moment = momentOf(*entry);
    }
    if (!moment) return;
    if (!surplus.empty()) surplus = {};
    while (witnessed.entry() != nullptr && momentOf(*witnessed.entry()) <= *moment) {
      const Entry& entry = take(witnessed);
      // The witness has given its messages itself.
      if (entry.step == moment->first)
        surplus[keyOf(entry, witness)] += shards.size() - (entry.kind == ResultLog::Kind::Message ? 0 : 1);
    }
    for (Cursor& cursor : cursors) {
      while (cursor.entry() != nullptr && momentOf(*cursor.entry()) == *moment) {
        const Entry& entry = take(cursor);
        const auto found = surplus.empty() ? surplus.end() : surplus.find(keyOf(entry, *cursor.log));
        found != surplus.end() && found->second > 0 ? void(--found->second) : deliver(entry, *cursor.log);
      }
    }
    endBatch();
  }
}

}  // namespace weir::engine
