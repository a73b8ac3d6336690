#include "engine/expr/shape_functions.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/rdf/temporal.hpp"
#include "engine/rdf/triple_terms.hpp"

namespace weir::engine {
namespace {

std::string digestOfTerms(std::span<const Value> arguments, const Dictionary& terms) {
  std::string key;
  const auto add = [&](std::string_view part) { key.append(std::to_string(part.size())).append(" ").append(part); };
  for (const Value& argument : arguments) {
    key += argument.isNone() ? '?' : (argument.isLiteral() ? '"' : (argument.type == Type::Blank ? '_' : '<'));
    if (!argument.isNone()) add(spellingOf(argument, terms));
    if (argument.isLiteral()) add(terms[argument.tag].text());
  }
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  std::string text = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

/// SPARQL lets an engine assume a zone. SHACL goes by XML Schema, where such times have no order.
Value areOrdered(std::span<const Value> pair, Dictionary& /*terms*/, Scratch& /*scratch*/) {
  constexpr Nanoseconds kFurthestZone = Nanoseconds{14} * 3600 * kSecond;
  const auto isInstant = [](const Value& value) { return value.type >= Type::DateTime && value.type <= Type::Time; };
  if (pair.size() != 2 || !std::ranges::all_of(pair, isInstant) ||
      (pair[0].zone == Value::kNoZone) == (pair[1].zone == Value::kNoZone))
    return Value::boolean(true);
  const Nanoseconds gap = timeOf(pair[0]) - timeOf(pair[1]);
  return Value::boolean(gap > kFurthestZone || gap < -kFurthestZone);
}

}  // namespace

void defineShapeFunctions(Functions& functions) {
  functions.define("urn:weir:work:digest", [](std::span<const Value> arguments, Dictionary& terms, Scratch& scratch) {
    return Value::string(scratch.keep(digestOfTerms(arguments, terms)));
  });
  functions.define("urn:weir:work:node", [](std::span<const Value> arguments, Dictionary& terms, Scratch& scratch) {
    return Value::blank(scratch.keep(digestOfTerms(arguments, terms)));
  });
  functions.define("urn:weir:work:ordered", areOrdered);
  functions.define("urn:weir:work:wellFormed",
                   [](std::span<const Value> arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
                     return Value::boolean(arguments.size() == 1 && arguments[0].type != Type::Invalid);
                   });
}

}  // namespace weir::engine
