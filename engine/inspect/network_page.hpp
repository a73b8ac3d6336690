#pragma once

#include <span>
#include <string>

#include "engine/inspect/network_view.hpp"

namespace weir::engine {

/// One HTML page that needs nothing else: the flow of channels between the rules of `files`, and the network.
std::string networkPage(const NetworkView& view, std::span<const RuleFile* const> files, const Prefixes& prefixes,
                        const std::string& title);

}  // namespace weir::engine
