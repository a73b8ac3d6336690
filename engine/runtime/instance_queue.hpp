#pragma once

#include <memory>
#include <vector>

#include <functional>
#include "engine/store/table.hpp"

namespace weir::engine {

/// The instances of one rule that wait on the agenda, oldest first. They are numbered from the rule's first on.
class InstanceQueue {
 public:
  using Number = std::uint64_t;

  explicit InstanceQueue(std::size_t width) : width_(width) {}

  std::size_t size() const { return waiting_; }
  /// The number that the next one will get.
  Number end() const { return base_ + states_.size(); }
  void push(const Id* row, bool isAdded);
  /// Takes the oldest instance with these cells that reports an added row, if there is one.
  bool withdraw(const Id* row);
  /// Takes the oldest instance if its number is below `limit`.
  bool pop(Number limit, Tuple& row, bool& isAdded);
  bool hasBefore(Number limit) const { return waiting_ > 0 && base_ + head_ < limit; }
  void clear();
  /// Puts the instances from number `first` on in the order of their terms. Added and removed rows do not pass each
  /// other.
  void sortFrom(Number first, const Dictionary& terms);
  /// The same, in the order of keys of `keyWidth` numbers, which `keyOf` writes for each row.
  using KeyOf = std::function<void(const Id* row, std::uint64_t* key)>;
  void sortFrom(Number first, std::size_t keyWidth, const KeyOf& keyOf);
  void mark(Marks& marks) const { marks.addAll(cells_); }

 private:
  enum class State : std::uint8_t { Added, Removed, Gone };

  const Id* at(std::size_t index) const { return cells_.data() + index * width_; }
  std::size_t indexOf(Number number) const { return std::max<std::size_t>(head_, number > base_ ? number - base_ : 0); }
  template <class Precedes>
  void reorder(std::size_t start, const Precedes& precedes);
  void drop(std::size_t index);

  std::size_t width_;
  boost::container::vector<Id> cells_;
  std::vector<State> states_;
  Number base_ = 0;
  std::size_t head_ = 0;  ///< the first that has not gone
  std::size_t waiting_ = 0;
  std::unique_ptr<ChainIndex> index_;  ///< only once something is withdrawn from a long queue
};

}  // namespace weir::engine
