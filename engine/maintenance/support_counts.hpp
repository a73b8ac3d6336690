#pragma once

#include <atomic>
#include <vector>

#include "engine/store/row.hpp"

namespace weir::engine {

/// The derivations that conclude one quad.
struct Supports {
  static constexpr std::uint8_t kUncounted = 0xff;

  std::uint32_t all = 0;
  std::uint32_t founded = 0;  ///< those whose premises all have a lower rank than the quad
  Rank highest = 0;           ///< no premise of any has a higher rank
  std::uint8_t direct = 0;    ///< those that are no shortcuts; once kUncounted, it stays so while there are any

  /// Those that are known to be shortcuts, if these are the row's.
  std::uint32_t shortcutsOf(const Row& row) const {
    return row.has(flag::kTransitive) && direct != kUncounted ? all - direct : 0;
  }
};

/// Keeps the Supports of each row in one word of it. The few whose numbers are too large for that are kept here, and
/// the word says where.
class SupportCounts {
 public:
  [[gnu::always_inline]] Supports of(const Row& row) const {
    return isSpilt(row.supports) ? spilt_[row.supports - kSpilt] : unpacked(row.supports);
  }

  [[gnu::always_inline]] void set(Row& row, const Supports& supports) {
    if (isSpilt(row.supports) || !fits(supports)) [[unlikely]]
      return setSpilt(row, supports);
    row.supports = supports.all == 0 ? 0 : packed(supports);
  }

  /// Adds derivations to a row that has some, unless that needs set(). If `isShared`, another thread may do the same to
  /// the same row meanwhile.
  [[gnu::always_inline]] bool tryAdding(Row& row, std::uint32_t count, bool areFounded, Rank rank, bool isShared) {
    const std::atomic_ref word(row.supports);
    for (std::uint32_t seen = word.load(std::memory_order_relaxed); seen != 0;) {
      if (isSpilt(seen)) return tryAdding(spilt_[seen - kSpilt], count, areFounded, rank);
      if (count > kMostCounted - (seen & kMostCounted) || rank > kHighestRank) return false;
      const std::uint32_t counts = seen % (1U << kRankShift) + count + (areFounded ? count << kCountBits : 0);
      const std::uint32_t next = counts | std::max<std::uint32_t>(seen >> kRankShift, rank) << kRankShift;
      if (!isShared) word.store(next, std::memory_order_relaxed);
      if (!isShared || word.compare_exchange_weak(seen, next, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  /// A run fails when a quad's derivations would reach this.
  static constexpr std::int64_t kMostDerivations = INT32_MAX;

 private:
  static constexpr unsigned kCountBits = 7;
  static constexpr unsigned kDirectShift = 2 * kCountBits;
  static constexpr unsigned kRankShift = kDirectShift + 5;
  static constexpr std::uint32_t kSpilt = 1U << 31U;
  static constexpr std::uint32_t kMostCounted = (1U << kCountBits) - 1;
  static constexpr std::uint32_t kMostDirect = (1U << (kRankShift - kDirectShift)) - 1;
  static constexpr std::uint32_t kHighestRank = (kSpilt >> kRankShift) - 1;

  static bool isSpilt(std::uint32_t word) { return word >= kSpilt; }
  static bool fits(const Supports& supports) {
    return (supports.all | supports.founded) <= kMostCounted && supports.direct <= kMostDirect &&
           supports.highest <= kHighestRank;
  }
  static std::uint32_t packed(const Supports& supports) {
    return supports.all | supports.founded << kCountBits | std::uint32_t{supports.direct} << kDirectShift |
           std::uint32_t{supports.highest} << kRankShift;
  }
  static Supports unpacked(std::uint32_t word) {
    return {word & kMostCounted, word >> kCountBits & kMostCounted, static_cast<Rank>(word >> kRankShift),
            static_cast<std::uint8_t>(word >> kDirectShift & kMostDirect)};
  }

  void setSpilt(Row& row, Supports supports);
  static bool tryAdding(Supports& supports, std::uint32_t count, bool areFounded, Rank rank);

  std::vector<Supports> spilt_;
  std::vector<std::uint32_t> free_;
};

}  // namespace weir::engine
