#pragma once

#include <functional>
#include <list>
#include <map>
#include <set>
#include <span>

#include "engine/core/result_log.hpp"

namespace weir::engine {

/// Makes one stream of the results of several shards, in the order of step, clock and shard.
///
/// Every shard has the units that have no key, and so gives what follows from those alone. A witness that has only
/// those units shows what that is: each of its results cancels an equal one of all shards but one.
class ResultMerger {
 public:
  using Say = std::function<void(const std::string&)>;

  /// The sinks get ids of `terms`.
  ResultMerger(Dictionary& terms, Say say) : terms_(terms), say_(std::move(say)) {}

  void addRule(const RuleInfo& rule) { rules_[rule.number] = rule; }
  /// Throws a shard's failure when its turn comes.
  void merge(std::span<const ResultLog> shards, const ResultLog& witness);
  /// Passes on the results of one engine.
  void replay(const ResultLog& log) { merge({&log, 1}, {}); }

  std::list<ResultSink*> sinks;

 private:
  using Entry = ResultLog::Entry;
  using Moment = std::pair<std::uint32_t, Nanoseconds>;
  struct Cursor {
    const ResultLog* log;
    std::size_t next = 0;
    TermPack::Ids known = {};

    const Entry* entry() const { return next < log->entries.size() ? &log->entries[next] : nullptr; }
  };

  static Moment momentOf(const Entry& entry) { return {entry.step, entry.clock}; }
  /// Unpacks the next entry into `ids_`, and moves on.
  const Entry& take(Cursor& cursor);
  std::string keyOf(const Entry& entry, const ResultLog& log) const;
  void deliver(const Entry& entry, const ResultLog& log);
  bool isRepeatedWarning(const std::string& message);
  void endBatch();

  Dictionary& terms_;
  Say say_;
  std::map<std::size_t, RuleInfo> rules_;
  std::vector<Id> ids_;
  std::vector<Id> time_;
  std::set<std::string> warnings_;
  bool hasBatch_ = false;
};

}  // namespace weir::engine
