#include "engine/rete/delta_partitioner.hpp"

namespace weir::engine {

void DeltaPartitioner::open(Router::List& list) {
  list.number = static_cast<std::uint32_t>(buckets_.size());
  buckets_.push_back({list.routes, 0, 0});
}

std::span<const Bundle> DeltaPartitioner::sort(Router& router, const Store& store, std::span<const RowId> changed,
                                               GraphRuns& runs) {
  buckets_.clear();
  members_.clear();
  for (const RowId& row : changed) {
    const Arrival arrival{row, runs.channelsAt(&row)};
    router.forEachList(
        store[row], [&](Router::List & list) __attribute__((always_inline)) {
          if (list.routes.empty()) return;
          if (list.number >= buckets_.size() || buckets_[list.number].routes.data() != list.routes.data()) open(list);
          ++buckets_[list.number].size;
          members_.push_back({list.number, arrival});
        });
  }
  arrivals_.resize(members_.size());
  bundles_.clear();
  std::uint32_t start = 0;
  for (Bucket& bucket : buckets_) {
    for (const Route& route : bucket.routes)
      bundles_.push_back({route, std::span(arrivals_).subspan(start, bucket.size)});
    bucket.end = std::exchange(start, start + bucket.size);
  }
  for (const Member& member : members_) arrivals_[buckets_[member.bucket].end++] = member.arrival;
  return bundles_;
}

}  // namespace weir::engine
