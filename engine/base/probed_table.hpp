#pragma once

#include <array>
#include <cstdint>

#include "engine/base/hash.hpp"
#include "engine/base/paged_array.hpp"
#include "engine/base/prefetch.hpp"

namespace weir::engine {

/// The slots of a hash table with linear probing. A Slot has a `hash` and a `value`, which is 0 if the slot is free.
/// Keys live elsewhere, so a table of millions of rows costs eight bytes a slot.
template <class Slot>
class ProbedTable {
 public:
  /// The slot whose value has this hash and passes `matches`, or else the free slot where it would go.
  template <class Matches>
  [[gnu::always_inline]] Slot& locate(Hash hash, const Matches& matches) {
    for (std::uint32_t at = hash & mask_;; at = (at + 1) & mask_) {
      Slot& slot = slots_[at];
      if (slot.value == 0 || (slot.hash == hash && matches(slot.value))) return slot;
    }
  }
  template <class Matches>
  [[gnu::always_inline]] const Slot& locate(Hash hash, const Matches& matches) const {
    return const_cast<ProbedTable*>(this)->locate(hash, matches);
  }
  void prefetch(Hash hash) const { prefetchLine(&slots_[hash & mask_]); }
  void prefetchAll() const { prefetchBytes(&slots_[0], bytes()); }

  /// Fills the free slot that locate() gave. Other slots may move.
  void fill(Slot& slot, const Slot& content) {
    slot = content;
    if (++size_ > limit_) rebuild(2 * slots_.size(), [](std::uint32_t) { return true; });
  }

  /// Frees a slot, and closes the gap.
  void vacate(Slot& slot) {
    auto gap = static_cast<std::uint32_t>(&slot - slots_.begin());
    for (std::uint32_t at = (gap + 1) & mask_; slots_[at].value != 0; at = (at + 1) & mask_) {
      if (((at - slots_[at].hash) & mask_) >= ((at - gap) & mask_)) {
        slots_[gap] = slots_[at];
        gap = at;
      }
    }
    slots_[gap] = {};
    --size_;
  }
  void erase(Hash hash, std::uint32_t value) {
    vacate(locate(hash, [=](std::uint32_t other) { return other == value; }));
  }
  /// A table that was mostly empty shrinks, so that clearing costs no more than filling did.
  void clear() {
    constexpr std::size_t kUnderused = 16;
    if (size_ < limit_ / kUnderused) return rebuild(slots_.size() / 2, [](std::uint32_t) { return false; });
    std::fill_n(&slots_[0], slots_.size(), Slot{});
    size_ = 0;
  }
  /// Drops every value that does not pass `keep`.
  template <class Keep>
  void retain(const Keep& keep) {
    // No run of slots crosses a free one, so from there on each value can only move back, among those already seen.
    std::uint32_t at = 0;
    while (slots_[at].value != 0) ++at;
    // A stretch is taken out without branches, which would be mispredicted, and what is kept of it is put back.
    constexpr std::uint32_t kStretch = 256;
    std::array<Slot, kStretch> kept;
    const auto gather = [&](std::span<const Slot> slots, const auto& passes) {
      std::size_t count = 0;
#pragma GCC unroll 4
      for (const Slot slot : slots) {
        kept[count] = slot;
        count += passes(slot.value) ? 1 : 0;
      }
      return std::span(kept).first(count);
    };
    for (std::uint32_t left = mask_ + 1; left > 0;) {
      const std::span stretch(&slots_[at], std::min({left, kStretch, mask_ + 1 - at}));
      const std::span<const Slot> used = gather(stretch, [](std::uint32_t value) { return value != 0; });
      std::ranges::fill(stretch, Slot{});
      size_ -= used.size();
      for (const Slot& slot : gather(used, keep)) {
        locate(slot.hash, [](std::uint32_t) { return false; }) = slot;
        ++size_;
      }
      left -= static_cast<std::uint32_t>(stretch.size());
      at = (at + static_cast<std::uint32_t>(stretch.size())) & mask_;
    }
  }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  static constexpr std::uint32_t kSmallest = 8;

  /// A table that fits the cache is kept sparse, since a second probe costs a mispredicted branch.
  static std::size_t limitOf(std::size_t capacity) {
    constexpr std::size_t kCached = std::size_t{1} << 12U;
    constexpr std::size_t kNearlyCached = std::size_t{1} << 18U;
    if (capacity <= kCached) return capacity / 4;
    return capacity <= kNearlyCached ? capacity / 2 : capacity / 4 * 3;
  }
  template <class Keep>
  [[gnu::noinline]] void rebuild(std::size_t capacity, const Keep& keep) {
    PagedArray<Slot> old = std::exchange(slots_, PagedArray<Slot>(capacity));
    mask_ = static_cast<std::uint32_t>(slots_.size() - 1);
    limit_ = limitOf(slots_.size());
    size_ = 0;
    std::move(old).drain([&](const Slot& slot) {
      if (slot.value == 0 || !keep(slot.value)) return;
      locate(slot.hash, [](std::uint32_t) { return false; }) = slot;
      ++size_;
    });
  }

  PagedArray<Slot> slots_{kSmallest};
  std::uint32_t mask_ = kSmallest - 1;
  std::size_t size_ = 0;
  std::size_t limit_ = kSmallest / 4;
};

struct NumberSlot {
  Hash hash;
  std::uint32_t value;
};
/// A set of numbers other than 0, each found by the hash of what it stands for.
using NumberSet = ProbedTable<NumberSlot>;

}  // namespace weir::engine
