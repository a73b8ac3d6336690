#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace weir::engine {

enum class Density { Dense, Sparse };
constexpr std::size_t kHugePage = std::size_t{2} << 20U;

/// Moves a block to one of `after` bytes whose new part is zero, and which starts a cache line. Throws std::bad_alloc.
void* growZeroed(void* block, std::size_t before, std::size_t after, Density density);
void freeZeroed(void* block, std::size_t size);
/// Gives back the memory of one whole huge page of a block, which then reads as zeros.
void discardHugePage(void* block, std::size_t offset);

/// An array of zeros that grows without copying once it is large, and takes memory only where it has been written.
/// A dense one asks for huge pages.
template <class T, Density kDensity = Density::Dense>
class PagedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PagedArray() = default;
  explicit PagedArray(std::size_t size) { cover(size); }
  PagedArray(PagedArray&& other) noexcept { swap(other); }
  PagedArray& operator=(PagedArray&& other) noexcept {
    swap(other);
    return *this;
  }
  ~PagedArray() { freeZeroed(data_, size_ * sizeof(T)); }

  /// Makes room for at least `size` elements, which may move them all.
  [[gnu::always_inline]] void cover(std::size_t size) {
    if (size > size_) [[unlikely]]
      grow(std::max(size, size_ + size_ / 2));
  }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  /// Visits each element, and gives the memory of a large array back as it goes.
  template <class Visit>
  void drain(const Visit& visit) && {
    for (std::size_t first = 0, discarded = 0; first < size_; first += kHugePage / sizeof(T)) {
      for (; discarded + kHugePage <= first * sizeof(T); discarded += kHugePage) discardHugePage(data_, discarded);
      for (const T& element : std::span(data_ + first, std::min(kHugePage / sizeof(T), size_ - first))) visit(element);
    }
  }
  /// The memory of `count` elements, as far as there are any.
  std::span<const std::byte> bytes(std::size_t first, std::size_t count) const {
    return std::as_bytes(std::span(data_ + first, std::min(count, size_ - first)));
  }

 private:
  [[gnu::noinline]] void grow(std::size_t size) {
    data_ = static_cast<T*>(growZeroed(data_, size_ * sizeof(T), size * sizeof(T), kDensity));
    size_ = size;
  }
  void swap(PagedArray& other) {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace weir::engine
