#pragma once

#include <deque>
#include <mutex>

#include "apps/durable/journal.hpp"

namespace weir::engine {

/// What the subscribers to one rule file see of its results: only those that are stored.
struct Audience {
  std::mutex mutex;  ///< for all the rest
  Journal::Number last = 0;
  bool isOpen = true;
  std::deque<Journal::Chunk> recent;  ///< for those that keep up; the others read the journal
  std::size_t recentBytes = 0;
  std::map<const void*, std::function<void()>> waiting;
};

/// Numbers the results of each rule file, stores them, and then hands them to the subscribers. For the engine's thread.
class ResultFeeds {
 public:
  explicit ResultFeeds(Journal& journal) : journal_(journal) {}

  /// Starts a result's JSON object, on a line of its own.
  std::string& startResult(const std::string& name);
  /// The number of the result that was last started for this file in this transaction, or 0.
  Journal::Number lastOf(const std::string& name) const {
    const auto found = pending_.find(name);
    return found == pending_.end() ? 0 : found->second.filling.last;
  }
  /// Before a commit, after it, and instead of it.
  void store();
  void publish();
  void discard() { pending_.clear(); }

  /// Between transactions.
  std::shared_ptr<Audience> audienceOf(const std::string& name);
  /// The subscribers get what is left, and then their streams end.
  void close(const std::string& name);
  void closeAll();

  std::uint64_t results = 0;  ///< since the start

 private:
  struct Pending {
    Journal::Chunk filling;
    std::vector<Journal::Chunk> stored;  ///< the latest few
  };

  void store(const std::string& name, Pending& pending);

  Journal& journal_;
  std::map<std::string, Pending> pending_;
  std::map<std::string, std::weak_ptr<Audience>> audiences_;
};

}  // namespace weir::engine
