#include "apps/connect/schemes.hpp"

#include <array>
#include <cassert>

#include "apps/connect/mqtt/connector.hpp"
#include "apps/connect/nats/connector.hpp"
#include "apps/connect/web/connector.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

const Connector* connectorFor(std::string_view location) {
  static const std::array<std::pair<std::string_view, const Connector*>, 4> kSchemes{{
      {"mqtt://", &mqtt::connector()},
      {"mqtts://", &mqtt::connector()},
      {"nats://", &nats::connector()},
      {"tls://", &nats::connector()},
  }};
  for (const auto& [scheme, connector] : kSchemes) {
    if (parser::equalsIgnoringCase(location.substr(0, scheme.size()), scheme)) return connector;
  }
  return nullptr;
}

}  // namespace

bool hasConnector(std::string_view location) { return connectorFor(location) != nullptr; }

Address parseAddress(std::string_view url) {
  assert(hasSink(url));
  return hasConnector(url) ? connectorFor(url)->parse(url) : web::connector().parse(url);
}

Address outputAddress(std::string_view url) {
  Address address = parseAddress(url);
  address.connector->checkOutput(address);
  return address;
}

Address inputAddress(std::string_view url, std::optional<GraphFormat> format, const Partitioning& partitioning) {
  Address address = parseAddress(url);
  address.format = format;
  if (partitioning.own) address.subject = Partitioning::subjectOf(address.subject, *partitioning.own);
  return address;
}

}  // namespace weir::engine
