#pragma once

#include <cassert>
#include <span>
#include <utility>
#include <vector>

namespace weir::engine {

/// What has been made since some moment, for as long as that is little beside all that there is.
template <class Item>
class Recents {
 public:
  /// `all` is how many such things there are.
  void add(const Item& item, std::size_t all) {
    constexpr std::size_t kAlwaysKept = std::size_t{1} << 16U;
    constexpr std::size_t kShare = 8;
    if (items_.size() == items_.capacity() && (!isComplete_ || items_.size() > kAlwaysKept + all / kShare)) {
      if (std::exchange(isComplete_, false)) items_ = std::vector<Item>();
      return;
    }
    items_.push_back(item);
  }
  bool isComplete() const { return isComplete_; }
  std::span<const Item> items() const {
    assert(isComplete_);
    return items_;
  }
  void restart() {
    items_.clear();
    isComplete_ = true;
  }

 private:
  std::vector<Item> items_;
  bool isComplete_ = true;
};

}  // namespace weir::engine
