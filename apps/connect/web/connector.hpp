#pragma once

#include "apps/connect/connector.hpp"

namespace weir::engine::web {

/// For `http://` and `https://`: webhooks, and the streams of event services.
const Connector& connector();

}  // namespace weir::engine::web
