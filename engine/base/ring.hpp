#pragma once

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

#include "engine/base/prefetch.hpp"

namespace weir::engine {

/// A queue that grows as needed, and unlike a deque allocates nothing while items only pass through it. An item that
/// has left is destroyed only when its place is used again.
template <class T>
class Ring {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) { return items_[(first_ + index) & mask_]; }
  const T& operator[](std::size_t index) const { return items_[(first_ + index) & mask_]; }
  T& front() { return items_[first_]; }
  const T& front() const { return items_[first_]; }
  const T& back() const { return (*this)[size_ - 1]; }

  [[gnu::always_inline]] T& emplace_back(T&& item = T()) {
    if (size_ == mask_ + 1) [[unlikely]]
      grow();
    return (*this)[size_++] = std::move(item);
  }
  /// Asks for the place of an item that is yet to come. In a long queue, that has left the cache since its last use.
  void prefetchAhead() const {
    constexpr std::size_t kAhead = 2 * kCacheLine / sizeof(T) + 1;
    if (size_ > 0) prefetchLine(&(*this)[size_ + kAhead]);
  }
  void pop_front(std::size_t count = 1) {
    assert(size_ >= count);
    first_ = (first_ + count) & mask_;
    size_ -= count;
  }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void grow() {
    std::rotate(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)), items_.end());
    items_.resize(std::max<std::size_t>(2, 2 * items_.size()));
    mask_ = items_.size() - 1;
  }

  std::vector<T> items_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
  std::size_t mask_ = ~std::size_t{0};  ///< one less than the capacity
};

}  // namespace weir::engine
