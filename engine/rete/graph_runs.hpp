#pragma once

#include <span>

#include "engine/rete/channel_set.hpp"
#include "engine/store/store.hpp"

namespace weir::engine {

/// Gives the channel bits of a round's changed rows, which mostly come a graph at a time.
///
/// An event comes and goes as a whole. Then no row of its graph is there both before and after, so of a join's patterns
/// on that graph only the first can start a solution, and the others need not hear of the change.
class GraphRuns {
 public:
  /// `hasEachOnce` says that no row is listed twice, and that all are changes of the one view that the joins have.
  GraphRuns(std::span<const RowId> changed, bool hasEachOnce, const Store& store, ChannelSet& channels)
      : store_(store),
        channels_(channels),
        runEnd_(changed.data()),
        end_(changed.data() + changed.size()),
        hasEachOnce_(hasEachOnce) {}

  /// For elements of `changed`, in their order.
  [[gnu::always_inline]] ChannelSet::Bits channelsAt(const RowId* at) {
    if (at < runEnd_) return bits_;
    const Row& first = store_[*at];
    const Id graph = first.quad[kGraph];
    if (graph == id::kDefaultGraph) return ChannelSet::kHasSteadyRows;
    for (runEnd_ = at + 1; runEnd_ != end_ && store_[*runEnd_].quad[kGraph] == graph;) ++runEnd_;
    const bool isWhole = hasEachOnce_ && runEnd_ - at == store_.sizeOfGraph(graph);
    bits_ = (first.space() == Space::Named ? channels_.of(graph) : 0) | (isWhole ? 0 : ChannelSet::kHasSteadyRows);
    return bits_;
  }
  /// How many rows from there on are of one window, or another graph of the system's, and else 0. In order with
  /// channelsAt().
  std::size_t ofWindowAt(const RowId* at) {
    if (store_[*at].space() != Space::System) return 0;
    channelsAt(at);
    return runEnd_ - at;
  }

 private:
  const Store& store_;
  ChannelSet& channels_;
  const RowId* runEnd_;
  const RowId* end_;
  ChannelSet::Bits bits_ = 0;
  bool hasEachOnce_;
};

}  // namespace weir::engine
