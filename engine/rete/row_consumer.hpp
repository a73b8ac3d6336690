#pragma once

#include <memory>
#include <vector>

#include "engine/store/row.hpp"
#include "engine/store/table.hpp"

namespace weir::engine {

class Join;

/// What a join gives its rows to.
class RowConsumer {
 public:
  RowConsumer() = default;
  RowConsumer(const RowConsumer&) = delete;
  RowConsumer& operator=(const RowConsumer&) = delete;
  virtual ~RowConsumer() = default;

  /// A negative count takes back rows that were given before this round. `rank` is the highest among the premises.
  virtual void accept(unsigned port, const Id* row, Count count, Rank rank) = 0;

  /// If not, a join may leave them out.
  bool wantsRemovals() const { return wantsRemovals_; }
  void setWantsRemovals(bool wants) {
    if (wants != wantsRemovals_) tellJoins(wantsRemovals_ = wants);
  }

  bool isSatisfied = false;  ///< a first evaluation may stop here
  bool concludes = false;    ///< its rows are quads, for the network's BatchConsumer

 private:
  friend class Join;
  void tellJoins(bool wants) const;

  bool wantsRemovals_ = true;
  boost::container::small_vector<Join*, 1> joins_;  ///< one for each of its outlets
};

/// A join's connection to a consumer. It keeps the join, and so all that is upstream, alive.
class Feed {
 public:
  Feed(std::shared_ptr<Join> join, RowId member, RowConsumer& consumer)
      : join_(std::move(join)), member_(member), consumer_(&consumer) {}
  Feed(Feed&&) noexcept = default;
  Feed& operator=(Feed&&) = delete;
  ~Feed();

  Join& join() const { return *join_; }
  RowId member() const { return member_; }

 private:
  std::shared_ptr<Join> join_;
  RowId member_;
  RowConsumer* consumer_;
};
using Feeds = std::vector<Feed>;

}  // namespace weir::engine
