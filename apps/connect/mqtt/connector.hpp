#pragma once

#include "apps/connect/connector.hpp"

namespace weir::engine::mqtt {

/// For `mqtt://` and `mqtts://`.
const Connector& connector();

}  // namespace weir::engine::mqtt
