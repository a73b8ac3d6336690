#pragma once

#include <algorithm>
#include <cassert>
#include <span>
#include <utility>

#include "engine/base/paged_array.hpp"
#include "engine/base/prefetch.hpp"

namespace weir::engine {

/// A buffer of plain values that one core fills and others then read in order, over and over. Each of its lines would
/// be a miss for both sides, so they ask for it some way ahead.
template <class T>
class Conveyor {
 public:
  std::size_t size() const { return size_; }
  const T* data() const { return items_.begin(); }

  /// The place for up to this many more items. extend() says how many have been written there.
  T* room(std::size_t count) {
    items_.cover(size_ + count);
    return items_.begin() + size_;
  }
  void extend(std::size_t count) {
    forLinesAhead(size_, count, prefetchForWriting);
    size_ += count;
    assert(size_ <= items_.size());
  }
  void put(const T& item) {
    *room(1) = item;
    extend(1);
  }
  void clear() { size_ = 0; }

  /// The items at `next`, which moves on past them.
  std::span<const T> take(std::size_t& next, std::size_t count) const {
    assert(next + count <= size_);
    forLinesAhead(next, count, prefetchLine);
    return {data() + std::exchange(next, next + count), count};
  }
  const T& take(std::size_t& next) const { return take(next, 1).front(); }

 private:
  [[gnu::always_inline]] void forLinesAhead(std::size_t first, std::size_t count, void (*ask)(const void*)) const {
    constexpr std::size_t kAhead = 512;
    const auto* bytes = reinterpret_cast<const char*>(data());
    const std::size_t start = first * sizeof(T) + kAhead;
    const std::size_t end = std::min(start + std::min(count * sizeof(T), kAhead), items_.size() * sizeof(T));
    for (std::size_t at = start; at < end; at += kCacheLine) ask(bytes + at);
  }

  PagedArray<T, Density::Sparse> items_;
  std::size_t size_ = 0;
};

}  // namespace weir::engine
