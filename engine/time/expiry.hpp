#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <optional>

#include "engine/rdf/temporal.hpp"
#include "engine/store/store.hpp"

namespace weir::engine {

/// When assertions run out. A quad that several units assert lasts as long as the longest of them, so a row needs only
/// its latest deadline, and an entry that is out of date does no harm.
class Expiry {
 public:
  explicit Expiry(Store& store) : store_(store) {}

  std::optional<Nanoseconds> deadlineOf(RowId row) const {
    return store_[row].has(flag::kExpiring) ? std::optional(deadlines_[row]) : std::nullopt;
  }
  void set(RowId row, Nanoseconds deadline) {
    store_[row].set(flag::kExpiring, true);
    deadlines_.cover(std::size_t{row} + 1);
    deadlines_[row] = deadline;
    queue_.try_emplace(queue_.end(), deadline)->second.push_back(row);
  }
  /// The next time at which something really runs out, if that is no later than `limit`.
  std::optional<Nanoseconds> next(Nanoseconds limit) {
    for (; !queue_.empty() && queue_.begin()->first <= limit; queue_.erase(queue_.begin())) {
      const auto& [time, rows] = *queue_.begin();
      if (std::any_of(rows.begin(), rows.end(), [&, due = time](RowId row) { return deadlineOf(row) == due; }))
        return time;
    }
    return {};
  }
  /// Visits the rows that expire() would retract for the deadlines after `from` and up to `to`.
  template <class Visit>
  void forEachDue(std::optional<Nanoseconds> from, Nanoseconds to, const Visit& visit) const {
    for (auto at = from ? queue_.upper_bound(*from) : queue_.begin(); at != queue_.end() && at->first <= to; ++at) {
      for (const RowId row : at->second) {
        if (deadlineOf(row) == at->first && !store_[row].has(flag::kClaimed)) visit(row);
      }
    }
  }
  template <class Retract>
  void expire(Nanoseconds now, const Retract& retract) {
    for (; !queue_.empty() && queue_.begin()->first <= now; queue_.erase(queue_.begin())) {
      for (const RowId row : queue_.begin()->second) {
        if (deadlineOf(row) != queue_.begin()->first) continue;
        store_[row].set(flag::kExpiring, false);
        if (!store_[row].has(flag::kClaimed)) retract(row);
      }
    }
  }

 private:
  Store& store_;
  PagedArray<Nanoseconds, Density::Sparse> deadlines_;
  std::map<Nanoseconds, boost::container::small_vector<RowId, 8>> queue_;
};

}  // namespace weir::engine
