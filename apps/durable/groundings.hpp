#pragma once

#include "apps/compose/model.hpp"
#include "apps/connect/connector.hpp"
#include "engine/core/engine.hpp"

namespace weir::engine {

/// Where an event service says that its events can be had: a value of a node that it owls:supports.
struct Grounding {
  compose::Term service;
  std::string shown;               ///< the address, without secrets
  std::optional<Address> address;  ///< nothing if it cannot be subscribed to
  std::string obstacle;            ///< then why not
};

/// For each service of the plan that has any, the first that may be reached, or else the first.
std::vector<Grounding> groundingsOf(const compose::Composition& plan, Engine& engine);

}  // namespace weir::engine
