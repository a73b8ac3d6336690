#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/io/file_source.hpp"
#include "engine/io/formats.hpp"
#include "engine/io/remote_access.hpp"

namespace weir::engine {

struct HttpRequest {
  std::string address;
  std::string accept;
  std::optional<std::string> form;        ///< makes it a POST
  bool isStream = false;                  ///< once the reply's headers have come, it may take any time
  std::vector<std::string> headers = {};  ///< further ones, a line each
  std::string shown = {};                 ///< what messages call the server, if not by its address

  std::string name() const { return shown.empty() ? "<" + address + ">" : shown; }
};

struct HttpReply {
  std::string address;  ///< the one that answered, without credentials: the base of the body (RFC 3986, 5.1.3)
  std::string mediaType;
  std::optional<std::string> warning;  ///< set if the reply says that it is partial
  std::unique_ptr<parser::ByteSource> body;

  /// By the media type, or else by the suffix of the address that answered or of the one that was asked for.
  std::optional<GraphFormat> format(std::string_view asked) const;
};

class HttpTransfer;

/// A reply's status and the start of its body, fit for one line of a message.
std::string describeReply(HttpTransfer& transfer, long status, const std::optional<Credentials>& credentials);

/// Waits for the headers of a successful reply. It follows the redirects that are allowed, and tries again after 429
/// and 503, all within the timeout. `access` must outlast the reply. Throws Error.
HttpReply fetch(HttpRequest request, const RemoteAccess& access, const OnWait& onWait);

}  // namespace weir::engine
