#include "engine/io/json/advice.hpp"

#include <fmt/core.h>

#include <array>

#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::json {
namespace {

/// The first array of objects that is `wanted` and in no other array. Its steps are added to `path`.
template <class Wanted>
const Value* findObjects(const Value& value, Pointer& path, const Wanted& wanted) {
  if (value.isArray()) return value.size > 0 && (*value.begin()).isObject() && wanted(value) ? &value : nullptr;
  for (const Value& member : value) {
    if (member.extent == 1) continue;
    path.emplace_back(member.key);
    if (const Value* found = findObjects(member, path, wanted)) return found;
    path.pop_back();
  }
  return nullptr;
}

bool hasTimeOutsideArrays(const Value& object, const std::function<bool(std::string_view)>& isTime) {
  for (const Value& member : object) {
    if (member.isObject() ? hasTimeOutsideArrays(member, isTime) : isTime(member.key)) return true;
  }
  return false;
}

bool isNamedForEvents(std::string_view key) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"events", "eventList", "records", "rows", "data", "results"});
  return std::ranges::any_of(kNames, [&](std::string_view name) { return parser::equalsIgnoringCase(key, name); });
}

}  // namespace

Fault missingArray(const Value& document, const Pointer& pointer) {
  Fault fault{document.source.substr(0, 1),
              fmt::format("this document has no array at {}, so it gives no events", parser::excerpt(textOf(pointer))),
              "--json-events must name an array; without it, each document is one unit"};
  Pointer path;
  if (findObjects(document, path, [](const Value&) { return true; }) == nullptr) return fault;
  fault.hint = path.empty() ? "the document is an array itself, so leave --json-events out"
                            : fmt::format("did you mean --json-events={}?", parser::excerpt(textOf(path)));
  return fault;
}

std::optional<Fault> wrappedEvents(const Value& document, const std::function<bool(std::string_view key)>& isTime) {
  if (!document.isObject()) return {};
  Pointer path;
  const Value* events = findObjects(document, path, [&](const Value& array) {
    return array.size > 1 && (isNamedForEvents(array.key) || hasTimeOutsideArrays(*array.begin(), isTime));
  });
  if (events == nullptr || hasTimeOutsideArrays(document, isTime)) return {};
  return Fault{events->keyPlace(),
               fmt::format("the {} objects in \"{}\" are read as one unit, with the object around them", events->size,
                           parser::excerpt(events->key)),
               fmt::format("if each is an event, add --json-events={}", parser::excerpt(textOf(path)))};
}

}  // namespace weir::engine::json
