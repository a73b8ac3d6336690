#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

namespace weir::engine {

/// Room for the text of intermediate values, all of which is given up at once.
class Scratch {
 public:
  char* allocate(std::size_t size) {
    if (used_ + size > current_.size()) {
      const std::size_t capacity = std::max(size, kUsual);
      full_.push_back(std::move(current_));
      current_ = std::vector<char>(capacity);
      used_ = 0;
    }
    used_ += size;
    return current_.data() + used_ - size;
  }
  std::string_view keep(std::string_view text) {
    char* copy = allocate(text.size());
    text.copy(copy, text.size());
    return {copy, text.size()};
  }
  void reset() {
    used_ = 0;
    if (!full_.empty()) full_.clear();
  }

 private:
  static constexpr std::size_t kUsual = 4096;

  std::vector<char> current_ = std::vector<char>(kUsual);
  std::size_t used_ = 0;
  std::vector<std::vector<char>> full_;
};

}  // namespace weir::engine
