#include "apps/connect/connector.hpp"

#include "engine/io/url.hpp"
#include "parser/iri.hpp"

namespace weir::engine {

std::string Address::iri() const { return origin + "/" + parser::percentEncode(subject, "/+$%"); }

std::string Address::nameOf(const Message& message) const {
  return (connector->hasTopics() ? origin + "/" + parser::excerpt(message.subject) : shown()) + "#" +
         std::to_string(message.position.sequence);
}

std::optional<Credentials> credentialsOf(const Address& address, const RemoteAccess& access) {
  const Url url = Url::parse(address.servers[0]).value_or(Url());
  if (url.user.empty() && url.password.empty()) return access.credentialsFor(address.iri());
  return Credentials{Credentials::Kind::Password, parser::percentDecode(url.user), parser::percentDecode(url.password)};
}

}  // namespace weir::engine
