#include "engine/time/stamps.hpp"

#include <fmt/core.h>

#include <cmath>

#include "engine/plan/durations.hpp"
#include "engine/rdf/number.hpp"
#include "engine/time/element.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

constexpr std::string_view kExpirationTime =
    "http://www.ontologydesignpatterns.org/cp/owl/eventprocessing.owl#hasEventObjectExpirationTime";

std::vector<Id> usualTimeProperties(Dictionary& terms) {
  std::vector<Id> properties;
  properties.reserve(parser::iri::kTimeProperties.size());
  for (const std::string_view iri : parser::iri::kTimeProperties) properties.push_back(terms.iri(iri));
  return properties;
}

}  // namespace

Stamps::Stamps(Dictionary& terms)
    : terms_(terms), defaults_(usualTimeProperties(terms)), expiration_(terms.iri(kExpirationTime)) {}

Stamps::Stamp Stamps::stampOf(std::span<const Quad> quads) const {
  if (const std::span<const Quad> about = statementsAboutElement(quads, terms_); !about.empty()) {
    if (const Stamp own = stampOf(about); own.time) return own;
  }
  Stamp stamp;
  for (const Id property : timeProperties()) {
    for (const Quad& quad : quads) {
      if (quad[kPredicate] != property) continue;
      stamp = {toTime(terms_[quad[kObject]], unit_), quad[kObject]};
      if (stamp.time) return stamp;
    }
  }
  return stamp;
}

const Value* Stamps::timeAmong(std::span<const PropertyValue> values, Nanoseconds& time) const {
  for (const Id wanted : timeProperties()) {
    for (const auto& [property, value] : values) {
      if (const std::optional<Nanoseconds> own = property == wanted ? toTime(value, unit_) : std::nullopt) {
        time = *own;
        return &value;
      }
    }
  }
  return nullptr;
}

std::optional<Nanoseconds> Stamps::expiryOf(std::span<const Quad> quads, Nanoseconds time) const {
  if (ttls_.empty()) return {};
  std::optional<Nanoseconds> longest;
  for (const Quad& quad : quads) {
    if (quad[kPredicate] == expiration_) {
      if (const std::optional<Nanoseconds> own = toTime(terms_[quad[kObject]], unit_)) return own;
    } else if (quad[kPredicate] == id::kType) {
      for (const auto& [type, duration] : ttls_) {
        if (type == quad[kObject]) longest = std::max(longest.value_or(duration), duration);
      }
    }
  }
  for (const auto& [type, duration] : ttls_) {
    if (type == id::kUnbound && !longest) longest = duration;
  }
  return longest ? std::optional(time + *longest) : std::nullopt;
}

std::string Stamps::unitAdvice(Id term) const {
  constexpr double kNanosecondsToYear5000 = 9.56e19;
  if (term == id::kUnbound || !terms_[term].isNumeric()) return {};
  const double count = toDouble(terms_[term]);
  const auto isPlausible = [&](Nanoseconds unit) { return count * static_cast<double>(unit) < kNanosecondsToYear5000; };
  if (isPlausible(unit_)) return {};
  for (const TimeUnit& unit : kTimeUnits) {
    if (isPlausible(unit.length))
      return fmt::format("; it may count {}, so add --time-unit={}", unit.name, unit.symbol);
  }
  return {};
}

void Stamps::mark(Marks& marks) const {
  marks.addAll(defaults_);
  marks.addAll(properties_);
  marks.add(expiration_);
  for (const auto& entry : ttls_) marks.add(entry.first);
}

}  // namespace weir::engine
