#include "apps/durable/groundings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "apps/compose/description.hpp"
#include "apps/connect/schemes.hpp"

namespace weir::engine {
namespace {

/// Throws Error.
Address allowedAddress(const std::string& url, const std::string& mediaType, const RemoteAccess& access) {
  Address address = parseAddress(url);
  if (isRemote(url)) {
    if (!access.allows(url)) throw Error(fmt::format("allow it with --allow-remote={}/", address.origin));
  } else {
    for (const std::string& server : address.servers) {
      const std::string origin =
          server.substr(0, server.find("://") + 3) + server.substr(server.find_last_of("/@") + 1);
      if (!access.allows(origin + address.iri().substr(address.origin.size())))
        throw Error(fmt::format("allow it with --allow-remote={}/", origin));
    }
  }
  if (mediaType.empty()) return address;
  address.format = graphFormatOfMediaType(mediaType);
  if (!address.format)
    throw Error(fmt::format("its weir:mediaType \"{}\" is no input format", parser::excerpt(mediaType)));
  return address;
}

std::vector<Grounding> groundingsOfService(const compose::Term& service, Engine& engine) {
  const compose::Description repository(engine);
  std::vector<Grounding> found;
  for (const Id node : repository.objects(repository.idOf(service), "owls:supports")) {
    const std::vector<Id> types = repository.objects(node, "weir:mediaType");
    const std::string mediaType(types.empty() ? "" : repository[types[0]].text());
    std::vector<Id> values = repository.objects(node, "ces:httpService");
    for (const auto& [property, value] : repository.statements(node)) {
      if (hasConnector(repository[value].text())) values.push_back(value);
    }
    for (const Id value : values) {
      const std::string url(repository[value].text());
      Grounding& grounding = found.emplace_back(Grounding{service, "its address"});
      try {
        if (!hasSink(url)) throw Error("it starts with none of http://, mqtt:// and nats://");
        grounding.shown = parseAddress(url).shown();
        grounding.address = allowedAddress(url, mediaType, engine.options().remote);
      } catch (const Error& error) {
        grounding.obstacle = error.what();
      }
    }
  }
  return found;
}

}  // namespace

std::vector<Grounding> groundingsOf(const compose::Composition& plan, Engine& engine) {
  std::vector<Grounding> chosen;
  if (!compose::Description(engine).hasAny("owls:supports")) return chosen;
  for (const compose::Term& service : plan.services()) {
    std::vector<Grounding> all = groundingsOfService(service, engine);
    const auto usable = std::ranges::find_if(all, [](const Grounding& each) { return each.address.has_value(); });
    if (!all.empty()) chosen.push_back(std::move(usable == all.end() ? all[0] : *usable));
  }
  return chosen;
}

}  // namespace weir::engine
