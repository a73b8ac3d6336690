#pragma once

#include <array>
#include <vector>

#include "engine/rete/sieve.hpp"

namespace weir::engine {

/// The solutions that recent rows of one bundle have had. The rest of a join often reads only a part of a changed row,
/// such as its class, and merely hands on the other terms. Rows that agree in that part have the same solutions but for
/// those terms, so the schema is joined once for a class and not once for each of its members.
class SolutionMemo {
 public:
  /// A cell of the solutions that has a term of the changed row.
  struct Copy {
    std::uint32_t cell;
    Position position;
  };
  /// Its ranges are of the batch's solutions and cells, and of `copies` and `ranks`.
  struct Entry {
    Quad quad;
    Count count;
    std::uint64_t bundle = 0;
    std::uint32_t firstSolution, solutions;
    std::uint32_t firstCell, cells;
    std::uint32_t firstCopy, endCopy;
    std::uint32_t firstRank;
    std::uint64_t emitted;
  };

  /// Forgets all. `read` are the positions that the rest of the join reads.
  void startBundle(Mask read) {
    read_ = read;
    ++bundle_;
    copies.clear();
    ranks.clear();
  }
  /// Where such a row's solutions are, if has() says so, or else where to note them.
  [[gnu::always_inline]] Entry& entryFor(const Quad& quad) { return entries_[QuadKey(quad, read_).hash() % kEntries]; }
  [[gnu::always_inline]] bool has(const Entry& entry, const Quad& quad, Count count) const {
    return entry.bundle == bundle_ && entry.count == count && QuadKey(quad, read_).matches(entry.quad);
  }
  std::uint64_t bundle() const { return bundle_; }

  std::vector<Copy> copies;
  std::vector<Rank> ranks;  ///< of the solutions of each entry in turn, apart from its row's

 private:
  static constexpr std::size_t kEntries = 256;

  std::array<Entry, kEntries> entries_{};
  std::uint64_t bundle_ = 0;
  Mask read_ = 0;
};

/// What a thread needs to work through batches.
struct BatchWorker {
  explicit BatchWorker(Evaluator& own) : evaluator(own) {}
  Evaluator& evaluator;
  SolutionMemo memo;
  Sieve sieve;
  Suspensions suspended;  ///< while what they look for is on its way from memory
  Suspensions resumed;
};

}  // namespace weir::engine
