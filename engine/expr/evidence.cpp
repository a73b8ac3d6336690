#include "engine/expr/evidence.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <optional>

namespace weir::engine {
namespace {

/// Without the elements of degree 0.
using FuzzySet = std::map<std::string_view, double>;
using Evidence = std::map<FuzzySet, double>;

constexpr double kRounding = 1e-9;

std::string_view cutAt(char mark, std::string_view& text) {
  const std::string_view first = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

std::optional<double> fractionIn(std::string_view text) {
  double value = -1;
  const bool isWhole = std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
  return isWhole && value >= 0 && value <= 1 + kRounding ? std::optional(value) : std::nullopt;
}

std::optional<FuzzySet> setIn(std::string_view text) {
  FuzzySet set;
  while (!text.empty()) {
    std::string_view member = cutAt(' ', text);
    const std::string_view element = cutAt('=', member);
    const std::optional<double> degree = fractionIn(member);
    if (!degree) return {};
    if (*degree > 0) set[element] = std::max(set[element], *degree);
  }
  return set;
}

std::optional<Evidence> evidenceIn(const Value& value) {
  Evidence evidence;
  double total = 0;
  for (std::string_view text = value.type == Type::String ? value.text() : ""; !text.empty();) {
    std::string_view assignment = cutAt(';', text);
    const std::optional<double> mass = fractionIn(cutAt(' ', assignment));
    const std::optional<FuzzySet> focus = setIn(assignment);
    if (!mass || !focus || (focus->empty() && *mass > 0)) return {};
    if (*mass > 0) evidence[*focus] += *mass;
    total += *mass;
  }
  return std::abs(total - 1) < kRounding ? std::optional(evidence) : std::nullopt;
}

double degreeIn(const FuzzySet& set, std::string_view element) {
  const auto found = set.find(element);
  return found == set.end() ? 0 : found->second;
}

double heightOf(const FuzzySet& set) {
  double height = 0;
  for (const auto& member : set) height = std::max(height, member.second);
  return height;
}

FuzzySet intersectionOf(const FuzzySet& a, const FuzzySet& b) {
  FuzzySet both;
  for (const auto& [element, degree] : a) {
    if (b.contains(element)) both[element] = std::min(degree, degreeIn(b, element));
  }
  return both;
}

/// How true it is, by Łukasiewicz, that whatever is in `a` is in `b`.
double implicationOf(const FuzzySet& a, const FuzzySet& b) {
  double truth = 1;
  for (const auto& [element, degree] : a) truth = std::min(truth, 1 + degreeIn(b, element) - degree);
  return truth;
}

/// What each pair of focal sets has in common, weighted by its height, and the sum of those weights.
std::optional<std::pair<Evidence, double>> agreementOf(std::span<const Value> arguments) {
  const std::optional<Evidence> first = arguments.size() == 2 ? evidenceIn(arguments[0]) : std::nullopt;
  const std::optional<Evidence> second = first ? evidenceIn(arguments[1]) : std::nullopt;
  if (!first || !second) return {};
  std::pair<Evidence, double> agreement;
  for (const auto& [a, massOfA] : *first) {
    for (const auto& [b, massOfB] : *second) {
      const FuzzySet both = intersectionOf(a, b);
      const double weight = heightOf(both) * massOfA * massOfB;
      if (weight > 0) agreement.first[both] += weight;
      agreement.second += weight;
    }
  }
  return agreement;
}

Value combination(std::span<const Value> arguments, Dictionary& /*terms*/, Scratch& scratch) {
  const auto agreement = agreementOf(arguments);
  if (!agreement || agreement->first.empty()) return {};
  std::string text;
  for (const auto& [focus, weight] : agreement->first) {
    text += fmt::format("{}{}", text.empty() ? "" : ";", weight / agreement->second);
    for (const auto& [element, degree] : focus) text += fmt::format(" {}={}", element, degree);
  }
  return Value::string(scratch.keep(text));
}

Value conflict(std::span<const Value> arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
  const auto agreement = agreementOf(arguments);
  return agreement ? Value::floating(std::max(0.0, 1 - agreement->second)) : Value{};
}

/// A function of some evidence and a set: the mean of `measure` over the focal sets, by their masses.
Function expectationOf(double (*measure)(const FuzzySet& focus, const FuzzySet& set)) {
  return [measure](std::span<const Value> arguments, Dictionary& /*terms*/, Scratch& /*scratch*/) {
    if (arguments.size() != 2 || arguments[1].type != Type::String) return Value{};
    const std::optional<Evidence> evidence = evidenceIn(arguments[0]);
    const std::optional<FuzzySet> set = setIn(arguments[1].text());
    if (!evidence || !set) return Value{};
    double sum = 0;
    for (const auto& [focus, mass] : *evidence) sum += mass * measure(focus, *set);
    return Value::floating(sum);
  };
}

}  // namespace

void defineEvidenceFunctions(Functions& functions) {
  using Set = const FuzzySet&;
  functions.define("urn:weir:work:combination", combination);
  functions.define("urn:weir:work:conflict", conflict);
  functions.define("urn:weir:work:mass", expectationOf([](Set focus, Set set) { return focus == set ? 1.0 : 0.0; }));
  functions.define("urn:weir:work:certainty", expectationOf(implicationOf));
  functions.define("urn:weir:work:belief", expectationOf([](Set focus, Set set) {
                     return std::min(1.0, implicationOf(focus, set) / heightOf(focus));
                   }));
  functions.define("urn:weir:work:plausibility", expectationOf([](Set focus, Set set) {
                     return heightOf(intersectionOf(focus, set)) / heightOf(focus);
                   }));
}

}  // namespace weir::engine
