#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/rdf/dictionary.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {

/// An xsd:dateTime, an xsd:date or a number of seconds, as a time.
std::optional<Nanoseconds> toTime(const Value& value);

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
  /// Each is for the units with an instance of a class, or for all others if the class is unbound.
  void setTtls(std::vector<std::pair<Id, Nanoseconds>> ttls) { ttls_ = std::move(ttls); }
  bool hasTtl() const { return !ttls_.empty(); }

  Stamp stampOf(std::span<const Quad> quads) const;
  /// Of several classes in one unit, the one that lasts longest counts.
  std::optional<Nanoseconds> expiryOf(std::span<const Quad> quads, Nanoseconds time) const;
  void mark(Marks& marks) const;

 private:
  const Dictionary& terms_;
  std::vector<Id> defaults_;
  std::vector<Id> properties_;
  Id expiration_;
  std::vector<std::pair<Id, Nanoseconds>> ttls_;
};

}  // namespace weir::engine
