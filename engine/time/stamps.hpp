#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {

struct TimeUnit {
  std::string_view symbol;
  std::string_view name;
  Nanoseconds length;
};
constexpr std::array<TimeUnit, 4> kTimeUnits{{{"s", "seconds", kSecond},
                                              {"ms", "milliseconds", 1'000'000},
                                              {"us", "microseconds", 1'000},
                                              {"ns", "nanoseconds", 1}}};

/// Reads from a unit when it happened and how long it lasts.
class Stamps {
 public:
  struct Stamp {
    std::optional<Nanoseconds> time;
    Id term = id::kUnbound;  ///< the value of the time property, even if it is no time
  };

  explicit Stamps(Dictionary& terms);

  /// None stands for the defaults.
  void setTimeProperties(std::vector<Id> properties) { properties_ = std::move(properties); }
  const std::vector<Id>& timeProperties() const { return properties_.empty() ? defaults_ : properties_; }
  /// Each is for the units with an instance of a class, or for all others if the class is unbound.
  void setTtls(std::vector<std::pair<Id, Nanoseconds>> ttls) { ttls_ = std::move(ttls); }
  /// What a time that is a number counts: the length of one of kTimeUnits.
  void setUnit(Nanoseconds unit) { unit_ = unit; }
  bool hasTtl() const { return !ttls_.empty(); }

  Stamp stampOf(std::span<const Quad> quads) const;
  /// The value that gives the time of a unit which has these, and is no element. Null if it has no time.
  const Value* timeAmong(std::span<const PropertyValue> values, Nanoseconds& time) const;
  /// Of several classes in one unit, the one that lasts longest counts.
  std::optional<Nanoseconds> expiryOf(std::span<const Quad> quads, Nanoseconds time) const;
  /// A time as a number in the unit of the input's times.
  Value numberOf(Nanoseconds time, Scratch& scratch) const { return secondsOf(time * (kSecond / unit_), scratch); }
  /// For a number that is thousands of years ahead in the current unit, a clause such as "; it may count
  /// milliseconds, so add --time-unit=ms". Empty for any other term.
  std::string unitAdvice(Id term) const;
  void mark(Marks& marks) const;

 private:
  const Dictionary& terms_;
  std::vector<Id> defaults_;
  std::vector<Id> properties_;
  Id expiration_;
  Nanoseconds unit_ = kSecond;
  std::vector<std::pair<Id, Nanoseconds>> ttls_;
};

}  // namespace weir::engine
