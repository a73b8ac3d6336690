#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weir::engine {

class HttpPool;

/// What proves to a server who is calling.
struct Credentials {
  enum class Kind { Password, Token, NatsFile };

  Kind kind = Kind::Password;
  std::string user;
  std::string secret;  ///< the password, the token, or the path of a NATS credentials file
};

/// Which addresses may be reached, and how. Copies share their idle connections.
class RemoteAccess {
 public:
  RemoteAccess();

  /// --allow-remote. A prefix ends at a boundary of the host and port, so `http://a.example` does not cover
  /// `http://a.example.net`. A user and a password count neither in a prefix nor in an address.
  void allow(const std::string& prefix);
  /// Of an address of any scheme.
  bool allows(const std::string& address) const;
  bool allowsAny() const { return !prefixes_.empty(); }
  /// The address as it will be sent. Throws Error if it is not allowed.
  std::string check(const std::string& address) const;

  /// --credentials. The prefix is of any scheme, and allows nothing.
  void identify(std::string prefix, Credentials credentials);
  /// Those of the longest prefix that covers the address.
  std::optional<Credentials> credentialsFor(const std::string& address) const;

  HttpPool& pool() const { return *pool_; }

  std::chrono::milliseconds timeout{30'000};  ///< --remote-timeout
  std::string authoritiesFile;                ///< --ca-file
  std::string certificateFile;                ///< --client-certificate

 private:
  std::vector<std::string> prefixes_;
  std::vector<std::pair<std::string, Credentials>> credentials_;
  std::shared_ptr<HttpPool> pool_;
};

}  // namespace weir::engine
