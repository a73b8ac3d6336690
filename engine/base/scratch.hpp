#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

namespace weir::engine {

/// Room for the text of intermediate values, all of which is given up at once. It costs nothing until it is used.
class Scratch {
 public:
  char* allocate(std::size_t size) {
    if (used_ + size >= capacity_) [[unlikely]]
      open(size);
    used_ += size;
    return current_.get() + used_ - size;
  }

  std::string_view keep(std::string_view text) {
    char* copy = allocate(text.size());
    text.copy(copy, text.size());
    return {copy, text.size()};
  }

  [[gnu::always_inline]] void reset() {
    used_ = 0;
    if (!full_.empty()) [[unlikely]]
      dropFull();
  }

 private:
  using Block = std::unique_ptr<char[]>;
  static constexpr std::size_t kUsual = 1000;

  [[gnu::noinline]] void open(std::size_t size) {
    if (current_) full_.push_back(std::move(current_));
    capacity_ = std::max(size + 1, kUsual);
    current_ = std::make_unique_for_overwrite<char[]>(capacity_);
    used_ = 0;
  }
  [[gnu::noinline]] void dropFull() { full_.clear(); }

  Block current_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::vector<Block> full_;
};

}  // namespace weir::engine
