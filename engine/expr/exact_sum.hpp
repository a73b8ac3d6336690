#pragma once

#include <cstdint>
#include <memory>

#include "engine/base/hash.hpp"
#include "engine/base/scratch.hpp"
#include "engine/rdf/archive.hpp"

namespace weir::engine {

/// A sum of numbers of any types, kept without rounding, so that taking a number out undoes putting it in.
class ExactSum {
 public:
  ExactSum();
  ExactSum& operator=(ExactSum&& other) noexcept;
  ~ExactSum();

  void add(const Value& number, std::int64_t count);
  /// In the widest type among the numbers that are in it.
  Value value(Scratch& scratch) const;
  void transfer(Archive& archive);

 private:
  struct Rest;
  Rest& rest();
  bool addSmall(const Value& number, std::int64_t count);
  void addFloating(double number, std::int64_t count);
  double floatingPart() const;

  Int128 digits_ = 0;  ///< the integers and decimals that fit, times 10^places_
  int places_ = 0;
  std::int64_t decimals_ = 0;
  std::int64_t floats_ = 0;
  std::int64_t doubles_ = 0;
  std::unique_ptr<Rest> rest_;
};

}  // namespace weir::engine
