#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "engine/base/prefetch.hpp"

namespace weir::engine {

/// Memory for short texts that come and go, with no header. The free blocks of each size are listed apart from
/// the blocks, so that neither taking nor giving one waits for its memory.
class TextPool {
 public:
  static constexpr std::size_t kLongest = 256;

  /// `size` is at most kLongest.
  char* allocate(std::size_t size) {
    if (std::vector<char*>& spare = free_[sizeClass(size)]; !spare.empty()) {
      char* block = spare.back();
      spare.pop_back();
      if (constexpr std::size_t kAhead = 4; spare.size() >= kAhead) prefetchLine(spare[spare.size() - kAhead]);
      return block;
    }
    const std::size_t rounded = (sizeClass(size) + 1) * kGrain;
    if (left_ < rounded) {
      pages_.push_back(std::make_unique_for_overwrite<Page>());
      left_ = sizeof(Page);
    }
    left_ -= rounded;
    return pages_.back()->data() + sizeof(Page) - left_ - rounded;
  }
  void release(char* block, std::size_t size) { free_[sizeClass(size)].push_back(block); }

 private:
  static constexpr std::size_t kGrain = 8;
  using Page = std::array<char, std::size_t{64} << 10U>;
  static std::size_t sizeClass(std::size_t size) { return size == 0 ? 0 : (size - 1) / kGrain; }

  std::array<std::vector<char*>, kLongest / kGrain> free_;
  std::vector<std::unique_ptr<Page>> pages_;
  std::size_t left_ = 0;
};

}  // namespace weir::engine
