#pragma once

#include "apps/connect/connector.hpp"
#include "engine/core/partitioning.hpp"

namespace weir::engine {

/// Whether a location is the URL of a broker. Any other input is a stream of bytes, which the engine reads by itself.
bool hasConnector(std::string_view location);
/// Whether an output gets messages: it is a broker's, or a webhook.
inline bool hasSink(std::string_view location) { return hasConnector(location) || isRemote(location); }
/// Of a location that has a sink. These throw Error.
Address parseAddress(std::string_view url);
Address outputAddress(std::string_view url);
/// That of the worker's own partition, if it has one.
Address inputAddress(std::string_view url, std::optional<GraphFormat> format, const Partitioning& partitioning);

}  // namespace weir::engine
