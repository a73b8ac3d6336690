#include "apps/connect/mqtt/connector.hpp"

#include <mosquitto.h>

#include "apps/connect/mqtt/topic_sink.hpp"
#include "apps/connect/mqtt/topic_source.hpp"
#include "engine/io/url.hpp"
#include "parser/iri.hpp"

namespace weir::engine::mqtt {
namespace {

class MqttConnector final : public Connector {
 public:
  /// All after the host is the topic, since # is a wildcard there. No message quotes a part, which may be of a
  /// password.
  Address parse(std::string_view text) const override {
    const std::size_t slash = text.find('/', text.find("://") + 3);
    const std::string server(text.substr(0, slash));
    const std::optional<Url> url = Url::parse(server);
    if (!url || slash == std::string_view::npos || slash + 1 == text.size() ||
        server.find_first_of("#?,") != std::string::npos)
      throw parser::Error("expected mqtt://HOST[:PORT]/TOPIC, with one host; give a password with --credentials");
    Address address{this,
                    {server},
                    url->scheme + "://" + url->host + (url->port.empty() ? "" : ":" + url->port),
                    parser::percentDecode(text.substr(slash + 1))};
    const std::string& topic = address.subject;
    if (mosquitto_validate_utf8(topic.data(), static_cast<int>(topic.size())) != MOSQ_ERR_SUCCESS ||
        mosquitto_sub_topic_check(topic.c_str()) != MOSQ_ERR_SUCCESS) {
      throw parser::Error("a topic is UTF-8, in which + stands for one whole level, and # for all the last ones");
    }
    return address;
  }

  void checkOutput(const Address& address) const override {
    if (mosquitto_pub_topic_check(address.subject.c_str()) != MOSQ_ERR_SUCCESS)
      throw parser::Error("an output's topic cannot have the wildcards + and #");
  }

  bool hasTopics() const override { return true; }

  std::unique_ptr<Source> openSource(const Address& address, const RemoteAccess& access, Bookmark bookmark,
                                     RetryPolicy retryPolicy) const override {
    return std::make_unique<TopicSource>(address, access, bookmark, std::move(retryPolicy));
  }

  std::unique_ptr<Sink> openSink(const Address& address, const RemoteAccess& access,
                                 RetryPolicy retryPolicy) const override {
    return std::make_unique<TopicSink>(address, access, std::move(retryPolicy));
  }
};

}  // namespace

const Connector& connector() {
  static const MqttConnector kConnector;
  return kConnector;
}

}  // namespace weir::engine::mqtt
