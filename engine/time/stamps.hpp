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

  /// The first one replaces the defaults.
  void addTimeProperty(Id property);
  /// For units with an instance of `type`, or for all others if that is unbound.
  void setTtl(Id type, Nanoseconds duration);
  bool hasTtl() const { return !ttls_.empty(); }

  Stamp stampOf(std::span<const Quad> quads) const;
  /// Of several classes in one unit, the one that lasts longest counts.
  std::optional<Nanoseconds> expiryOf(std::span<const Quad> quads, Nanoseconds time) const;
  void mark(Marks& marks) const;

 private:
  const Dictionary& terms_;
  std::vector<Id> properties_;
  bool hasDefaults_ = true;
  Id expiration_;
  std::vector<std::pair<Id, Nanoseconds>> ttls_;
};

}  // namespace weir::engine
