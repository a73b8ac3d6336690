#pragma once

#include <functional>

#include "engine/io/json/pointer.hpp"

/// The warnings for a document whose events are not where the options say.
namespace weir::engine::json {

/// For a document that has no array at the pointer.
Fault missingArray(const Value& document, const Pointer& pointer);

/// For a document that is read as one unit, if it seems to be only a wrapper: it has no time of its own, and holds an
/// array of objects that have times, or that is named as lists of events are.
std::optional<Fault> wrappedEvents(const Value& document, const std::function<bool(std::string_view key)>& isTime);

}  // namespace weir::engine::json
