#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/io/file_source.hpp"

namespace weir::engine {

/// The addresses that may be reached (--allow-remote).
class RemoteAccess {
 public:
  void allow(std::string prefix) { prefixes_.push_back(std::move(prefix)); }
  /// The address as it will be sent. Throws Error if it is not allowed. A prefix ends at a boundary of the host and
  /// port, so allowing `http://a.example` does not allow `http://a.example.net`.
  std::string check(const std::string& address) const;

  std::chrono::milliseconds timeout{30'000};  ///< --remote-timeout

 private:
  std::vector<std::string> prefixes_;
};

struct HttpRequest {
  std::string address;
  std::string accept;
  std::optional<std::string> form;  ///< makes it a POST
  bool isStream = false;            ///< once the reply has begun, it may take any time
};

struct HttpReply {
  std::string mediaType;
  std::unique_ptr<parser::ByteSource> body;
};

/// Waits for the start of a successful reply, following the redirects that are allowed. Throws Error.
HttpReply fetch(HttpRequest request, const RemoteAccess& access, const OnWait& onWait);

}  // namespace weir::engine
