#pragma once

#include <span>

#include "engine/base/paged_array.hpp"

namespace weir::engine {

/// A vector of plain values for hot loops: it is extended without being initialised, and grows without being copied.
template <class T>
class FlatBuffer {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return items_.begin(); }
  T* begin() { return items_.begin(); }
  T* end() { return items_.begin() + size_; }
  const T* begin() const { return items_.begin(); }
  const T* end() const { return items_.begin() + size_; }
  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }

  /// The first of `count` more elements, which the caller fills.
  [[gnu::always_inline]] T* extend(std::size_t count) {
    items_.cover(size_ + count);
    return items_.begin() + std::exchange(size_, size_ + count);
  }
  [[gnu::always_inline]] void push_back(T item) { *extend(1) = item; }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

 private:
  PagedArray<T, Density::Sparse> items_;
  std::size_t size_ = 0;
};

}  // namespace weir::engine
