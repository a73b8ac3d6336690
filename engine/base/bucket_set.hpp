#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cstdint>

#include "engine/base/hash.hpp"
#include "engine/base/paged_array.hpp"
#include "engine/base/prefetch.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace weir::engine {

/// A set of numbers other than 0, each found by the hash of what it stands for, in six to ten bytes a number. A bucket
/// is one cache line, with twelve numbers and a byte of each one's hash. Since that is too little to move them by, the
/// set does not grow: its owner makes a larger one, and enters the numbers again.
class BucketSet {
 public:
  /// With room for at least `count` numbers.
  explicit BucketSet(std::size_t count = 0)
      : count_(static_cast<std::uint32_t>(count / loadOf(count) + 1)),
        buckets_(count_),
        limit_(count_ * loadOf(count)) {}

  std::size_t size() const { return size_; }
  std::size_t limit() const { return limit_; }
  std::span<const std::byte> bytes() const { return buckets_.bytes(0, count_); }

  /// The number that has this hash and passes `matches`, or 0.
  template <class Matches>
  [[gnu::always_inline]] std::uint32_t find(Hash hash, const Matches& matches) const {
    for (std::uint32_t at = homeOf(hash), left = count_;; at = after(at)) {
      const Bucket& bucket = buckets_[at];
      for (unsigned slots = bucket.slotsWith(tagOf(hash)); slots != 0; slots &= slots - 1) {
        if (const std::uint32_t number = bucket.numbers[std::countr_zero(slots)]; matches(number)) return number;
      }
      if (bucket.passed[laneOf(hash)] == 0 || --left == 0) return 0;
    }
  }
  void prefetch(Hash hash) const { prefetchLine(&buckets_[homeOf(hash)]); }

  /// The number must be new.
  [[gnu::always_inline]] void insert(Hash hash, std::uint32_t number) {
    assert(size_ < limit_);
    ++size_;
    for (std::uint32_t at = homeOf(hash);; at = after(at)) {
      Bucket& bucket = buckets_[at];
      if (const unsigned free = bucket.slotsWith(0); free != 0) {
        const int slot = std::countr_zero(free);
        bucket.numbers[slot] = number;
        bucket.tags[slot] = tagOf(hash);
        return;
      }
      if (std::uint8_t& passed = bucket.passed[laneOf(hash)]; passed != kUncounted) ++passed;
    }
  }

  /// The number must be there.
  [[gnu::always_inline]] void erase(Hash hash, std::uint32_t number) {
    --size_;
    for (std::uint32_t at = homeOf(hash);; at = after(at)) {
      Bucket& bucket = buckets_[at];
      for (unsigned slots = bucket.slotsWith(tagOf(hash)); slots != 0; slots &= slots - 1) {
        const int slot = std::countr_zero(slots);
        if (bucket.numbers[slot] == number) return void(bucket.tags[slot] = 0);
      }
      assert(bucket.passed[laneOf(hash)] > 0);
      if (std::uint8_t& passed = bucket.passed[laneOf(hash)]; passed != kUncounted) --passed;
    }
  }

 private:
  static constexpr unsigned kSlots = 12;
  static constexpr unsigned kLanes = 4;
  static constexpr std::uint8_t kUncounted = 0xff;

  struct alignas(kCacheLine) Bucket {
    std::array<std::uint8_t, kSlots> tags;    ///< 0 for a free slot
    std::array<std::uint8_t, kLanes> passed;  ///< the numbers that found it full and went on, by two bits of the hash
    std::array<std::uint32_t, kSlots> numbers;

    /// A bit for each.
    [[gnu::always_inline]] unsigned slotsWith(std::uint8_t tag) const {
#if defined(__x86_64__)
      const __m128i all = _mm_load_si128(reinterpret_cast<const __m128i*>(this));
      const __m128i wanted = _mm_set1_epi32(static_cast<int>(tag * 0x01010101U));
      return static_cast<unsigned>(_mm_movemask_epi8(_mm_cmpeq_epi8(all, wanted))) & ((1U << kSlots) - 1);
#else
      unsigned slots = 0;
      for (unsigned slot = 0; slot < kSlots; ++slot) slots |= (tags[slot] == tag ? 1U : 0U) << slot;
      return slots;
#endif
    }
  };

  /// A set that fits the cache is kept sparse, since a second bucket costs a mispredicted branch.
  static std::size_t loadOf(std::size_t count) {
    constexpr std::size_t kCached = std::size_t{1} << 16U;
    return count < kCached ? kSlots / 2 : kSlots - 2;
  }
  static std::uint8_t tagOf(Hash hash) { return std::max<std::uint8_t>(static_cast<std::uint8_t>(hash), 1); }
  static unsigned laneOf(Hash hash) { return hash % kLanes; }
  std::uint32_t homeOf(Hash hash) const { return static_cast<std::uint32_t>(std::uint64_t{hash} * count_ >> 32U); }
  std::uint32_t after(std::uint32_t at) const { return at + 1 == count_ ? 0 : at + 1; }

  std::uint32_t count_;
  PagedArray<Bucket> buckets_;
  std::size_t limit_;
  std::size_t size_ = 0;
};

}  // namespace weir::engine
