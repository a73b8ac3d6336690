#pragma once

#include <algorithm>
#include <optional>

#include "engine/base/checked.hpp"
#include "engine/store/store.hpp"

namespace weir::engine {

/// When terms are collected. Each collection waits for enough new terms to pay for the last of its kind. One of the
/// young generation passes over the stored rows and the rules that have not changed, so an event's terms are freed, and
/// their memory is used again while it is in the cache, however large the store beside them.
class CollectionSchedule {
 public:
  explicit CollectionSchedule(const Store& store) : store_(store), terms_(store.terms()) {}

  std::optional<Generation> due() const {
    // Beyond this, a collection at every safepoint would make a checked build quadratic in a long stream.
    constexpr std::size_t kMostIdsForEagerCollection = 2000;
    const bool isEager = kIsChecked && terms_.ids() < kMostIdsForEagerCollection;
    if (terms_.growth() < youngAt_ && !isEager) return {};
    const bool knowsYoung = terms_.knowsYoung() && store_.knowsNewRows();
    if (isEager) return knowsYoung && last_ == Generation::All ? Generation::Young : Generation::All;
    if (terms_.survivors() + terms_.growth() >= allAt_) return Generation::All;
    return knowsYoung ? std::optional(Generation::Young) : std::nullopt;
  }

  /// After the sweep.
  void note(const Marks& marks) {
    constexpr std::size_t kMarksForATerm = 16;
    constexpr std::size_t kIdsForATerm = 32;
    constexpr std::size_t kLeastGain = 8;
    const std::size_t survivors = terms_.survivors();
    last_ = marks.generation();
    if (last_ == Generation::All)
      allAt_ = survivors + std::max({kLeastBetween, survivors, marks.work() / kMarksForATerm});
    youngAt_ = std::max({kLeastBetween, marks.youngWork() / kMarksForATerm, terms_.ids() / kIdsForATerm});
    // Where windows or memories hold most terms, the young ones are not worth a visit of their own.
    const std::size_t room = allAt_ - std::min(allAt_, survivors);
    if (youngAt_ > room / kLeastGain) youngAt_ = room;
  }

 private:
  static constexpr std::size_t kLeastBetween = 2048;

  const Store& store_;
  const Dictionary& terms_;
  std::size_t youngAt_ = kLeastBetween;  ///< new terms
  std::size_t allAt_ = kLeastBetween;    ///< terms, old and new
  Generation last_ = Generation::All;
};

}  // namespace weir::engine
