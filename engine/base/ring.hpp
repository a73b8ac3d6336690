#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>

namespace weir::engine {

/// A queue that grows as needed, and unlike a deque allocates nothing while items only pass through it.
template <class T>
class Ring : public boost::circular_buffer<T> {
 public:
  T& emplace_back(T&& item = T()) {
    constexpr std::size_t kLeast = 4;
    if (this->full()) [[unlikely]]
      this->set_capacity(std::max(kLeast, this->capacity() + this->capacity() / 2));
    boost::circular_buffer<T>::push_back(std::move(item));
    return this->back();
  }
  void push_back(T&& item) { emplace_back(std::move(item)); }
};

}  // namespace weir::engine
