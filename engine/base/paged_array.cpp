#include "engine/base/paged_array.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "engine/base/prefetch.hpp"

namespace weir::engine {
namespace {

constexpr std::size_t kMapped = std::size_t{256} << 10U;

/// Whole huge pages, because the kernel aligns only such a mapping to them.
std::size_t mappedSize(std::size_t size) {
  return size < kHugePage ? size : (size + kHugePage - 1) / kHugePage * kHugePage;
}

}  // namespace

void* growZeroed(void* block, std::size_t before, std::size_t after, Density density) {
  if (after < kMapped) {
    auto* grown =
        static_cast<char*>(std::aligned_alloc(kCacheLine, (after + kCacheLine - 1) / kCacheLine * kCacheLine));
    if (grown == nullptr) throw std::bad_alloc();
    if (before > 0) std::memcpy(grown, block, before);
    std::free(block);
    std::memset(grown + before, 0, after - before);
    return grown;
  }
  const std::size_t size = mappedSize(after);
  void* grown = before >= kMapped ? mremap(block, mappedSize(before), size, MREMAP_MAYMOVE)
                                  : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (grown == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the system's own constant
  if (density == Density::Dense && size > kHugePage) madvise(grown, size, MADV_HUGEPAGE);
  if (before < kMapped && before > 0) {
    std::memcpy(grown, block, before);
    std::free(block);
  }
  return grown;
}

void discardHugePage(void* block, std::size_t offset) {
  madvise(static_cast<char*>(block) + offset, kHugePage, MADV_DONTNEED);
}

void freeZeroed(void* block, std::size_t size) {
  if (size < kMapped) {
    std::free(block);
  } else {
    munmap(block, mappedSize(size));
  }
}

}  // namespace weir::engine
