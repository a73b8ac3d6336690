#include "apps/connect/envelope.hpp"

#include <fmt/core.h>

#include <charconv>
#include <ctime>
#include <random>

#include "engine/expr/strings.hpp"
#include "engine/io/url.hpp"
#include "engine/plan/durations.hpp"
#include "engine/rdf/literal.hpp"
#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr std::array<std::string_view, 4> kKindNames{"events", "background", "rules", "entailment"};
constexpr std::uint64_t kLeastSender = std::uint64_t{1} << 62U;

[[noreturn]] void refuseHeader(std::string_view name, const Message& message, std::string_view expected) {
  throw Error(fmt::format("its header \"{}: {}\" is not understood; expected {}", name,
                          parser::excerpt(message.header(name)), expected));
}

}  // namespace

Envelope Envelope::of(const Message& message, std::optional<GraphFormat> format) {
  Envelope envelope;
  if (const std::string kind = message.header("Weir-Kind"); !kind.empty()) {
    const auto* found = std::find(kKindNames.begin(), kKindNames.end(), kind);
    if (found == kKindNames.end()) refuseHeader("Weir-Kind", message, "events, background, rules or entailment");
    envelope.kind = static_cast<Kind>(found - kKindNames.begin());
  }
  if (const std::string type = message.header("Content-Type"); !type.empty() && !envelope.hasRules()) {
    format = graphFormatOfMediaType(type);
    if (!format) refuseHeader("Content-Type", message, "the media type of an input format");
  }
  envelope.format = format.value_or(GraphFormat::TriG);
  if (const std::string scope = message.header("Weir-Scope"); !scope.empty()) {
    const char* end = scope.data() + scope.size();
    if (std::from_chars(scope.data(), end, envelope.scope.emplace(0)).ptr != end || envelope.scope < kLeastSender)
      refuseHeader("Weir-Scope", message, "a number from 2^62 on");
  }
  if (const std::string clock = message.header("Weir-Clock"); !clock.empty()) {
    envelope.clock = secondsToTime(decodeLiteral(clock, id::kDecimal));
    if (!envelope.clock) refuseHeader("Weir-Clock", message, "a number of seconds");
  }
  envelope.name = parser::percentDecode(message.header("Weir-Name"));
  if (!parser::isValidUtf8(envelope.name)) refuseHeader("Weir-Name", message, "percent-encoded UTF-8");
  envelope.base = withoutCredentials(message.header("Weir-Base"));
  if (const std::string& base = envelope.base;
      !base.empty() && !(parser::isValidUtf8(base) && canBeIri(base) && parser::hasScheme(base))) {
    refuseHeader("Weir-Base", message, "an absolute IRI");
  }
  if (envelope.hasRules() && envelope.name.empty()) throw Error("rules need a Weir-Name header");
  return envelope;
}

Message Envelope::seal(std::string subject, std::string body) const {
  Message message{std::move(subject), {}, std::move(body), {}, std::time(nullptr)};
  const auto add = [&](const char* header, std::string_view value) { message.headers.emplace_back(header, value); };
  Scratch scratch;
  if (kind != Kind::Events) add("Weir-Kind", kKindNames.at(static_cast<std::size_t>(kind)));
  if (!hasRules()) add("Content-Type", mediaTypeOf(format));
  if (!name.empty()) add("Weir-Name", parser::percentEncode(name));
  if (!base.empty()) add("Weir-Base", base);
  if (scope) add("Weir-Scope", std::to_string(*scope));
  if (clock) add("Weir-Clock", lexicalForm(secondsOf(*clock, scratch), scratch));
  return message;
}

std::uint64_t newSenderNumber() {
  std::random_device dice;
  return kLeastSender | (std::uint64_t{dice()} << 30U ^ dice());
}

}  // namespace weir::engine
