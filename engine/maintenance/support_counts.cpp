#include "engine/maintenance/support_counts.hpp"

namespace weir::engine {

void SupportCounts::setSpilt(Row& row, Supports supports) {
  if (supports.all == 0) supports = {};
  if (fits(supports)) {
    if (isSpilt(row.supports)) free_.push_back(row.supports);
    row.supports = packed(supports);
    return;
  }
  if (!isSpilt(row.supports)) {
    if (free_.empty()) {
      if (spilt_.size() == kSpilt) throw Error("the store is full: 2^31 quads have many or deep derivations");
      free_.push_back(kSpilt + static_cast<std::uint32_t>(spilt_.size()));
      spilt_.emplace_back();
    }
    row.supports = free_.back();
    free_.pop_back();
  }
  spilt_[row.supports - kSpilt] = supports;
}

bool SupportCounts::tryAdding(Supports& supports, std::uint32_t count, bool areFounded, Rank rank) {
  const std::atomic_ref all(supports.all);
  // Each of two threads may add to what the other has just read, so this keeps away from the limit.
  if (std::int64_t{all.load(std::memory_order_relaxed)} + count > kMostDerivations / 2) return false;
  all.fetch_add(count, std::memory_order_relaxed);
  if (areFounded) std::atomic_ref(supports.founded).fetch_add(count, std::memory_order_relaxed);
  const std::atomic_ref highest(supports.highest);
  for (Rank seen = highest.load(std::memory_order_relaxed); seen < rank;) {
    if (highest.compare_exchange_weak(seen, rank, std::memory_order_relaxed)) break;
  }
  return true;
}

}  // namespace weir::engine
