#include "apps/connect/web/connector.hpp"

#include "apps/connect/web/stream_source.hpp"
#include "apps/connect/web/webhook.hpp"
#include "engine/io/url.hpp"

namespace weir::engine::web {
namespace {

class HttpConnector final : public Connector {
 public:
  /// The subject is the path. The query is in the server's URL alone, since it may have a key.
  Address parse(std::string_view text) const override {
    const std::optional<Url> url = Url::parse(text);
    if (!url) throw parser::Error("the address is malformed; give a password with --credentials");
    return {this,
            {std::string(text)},
            url->scheme + "://" + url->host + (url->port.empty() ? "" : ":" + url->port),
            url->path.substr(1)};
  }

  std::unique_ptr<Source> openSource(const Address& address, const RemoteAccess& access, Bookmark bookmark,
                                     RetryPolicy retryPolicy) const override {
    return std::make_unique<StreamSource>(address, access, bookmark, std::move(retryPolicy));
  }

  std::unique_ptr<Sink> openSink(const Address& address, const RemoteAccess& access,
                                 RetryPolicy retryPolicy) const override {
    return std::make_unique<Webhook>(address, access, std::move(retryPolicy));
  }
};

}  // namespace

const Connector& connector() {
  static const HttpConnector kConnector;
  return kConnector;
}

}  // namespace weir::engine::web
