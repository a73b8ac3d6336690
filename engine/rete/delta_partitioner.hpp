#pragma once

#include <span>
#include <vector>

#include "engine/rete/graph_runs.hpp"
#include "engine/rete/router.hpp"

namespace weir::engine {

/// Sorts the rows of a large change by where they go. A row then costs the same however many joins want it, and each
/// join tests its rows by itself.
class DeltaPartitioner {
 public:
  /// The bundles last until the next call.
  std::span<const Bundle> sort(Router& router, const Store& store, std::span<const RowId> changed, GraphRuns& runs);

 private:
  /// The rows of one of the router's lists.
  struct Bucket {
    std::span<const Route> routes;  ///< these stay where they are when their list moves
    std::uint32_t size;
    std::uint32_t end;
  };
  struct Member {
    std::uint32_t bucket;
    Arrival arrival;
  };

  void open(Router::List& list);

  std::vector<Bucket> buckets_;
  std::vector<Member> members_;
  std::vector<Arrival> arrivals_;
  std::vector<Bundle> bundles_;
};

}  // namespace weir::engine
