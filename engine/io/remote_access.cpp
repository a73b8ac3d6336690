#include "engine/io/remote_access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/io/formats.hpp"
#include "engine/io/http_pool.hpp"
#include "engine/io/url.hpp"
#include "parser/error.hpp"
#include "parser/iri.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

/// The prefix is any start of a URL, and so is compared as text.
bool isCovered(const Url& url, std::string_view prefix) {
  const std::string_view address = url.text;
  const std::size_t authority = address.find("//") + 2;
  const std::size_t path = std::min(address.find('/', authority), address.size());
  const std::size_t shared = std::min(path, prefix.size());
  if (!parser::equalsIgnoringCase(address.substr(0, shared), prefix.substr(0, shared)) ||
      !address.substr(shared).starts_with(prefix.substr(shared))) {
    return false;
  }
  if (prefix.size() <= authority) return true;
  if (prefix.size() < path) return address[shared] == ':' || prefix.ends_with(':');
  const std::string rest = parser::percentDecode(url.path) + "/";
  return rest.find("/../") == std::string::npos && rest.find('\\') == std::string::npos;
}

}  // namespace

RemoteAccess::RemoteAccess() : pool_(std::make_shared<HttpPool>()) {}

void RemoteAccess::allow(const std::string& prefix) { prefixes_.push_back(withoutCredentials(prefix)); }

bool RemoteAccess::allows(const std::string& address) const {
  const std::optional<Url> url = Url::parse(address);
  return url && std::ranges::any_of(prefixes_, [&](const std::string& prefix) { return isCovered(*url, prefix); });
}

std::string RemoteAccess::check(const std::string& address) const {
  const std::optional<Url> sent = isRemote(address) ? Url::parse(address) : std::nullopt;
  if (!sent && isRemote(address) && address.find('@') != std::string::npos) {
    throw parser::Error(
        fmt::format("the address that ends in <{}> is malformed; percent-encode its password, or use --credentials",
                    parser::excerpt(address.substr(address.rfind('@')))));
  }
  const std::string shown = parser::excerpt(withoutCredentials(address));
  if (!sent) throw parser::Error(fmt::format("<{}> is not an http or https address", shown));
  if (!allows(address)) {
    throw parser::Error(fmt::format("<{}> may not be reached; allow it with --allow-remote=PREFIX", shown));
  }
  return sent->text;
}

void RemoteAccess::identify(std::string prefix, Credentials credentials) {
  credentials_.emplace_back(std::move(prefix), std::move(credentials));
}

std::optional<Credentials> RemoteAccess::credentialsFor(const std::string& address) const {
  const std::optional<Url> url = Url::parse(address);
  std::optional<Credentials> found;
  std::size_t longest = 0;
  for (const auto& [prefix, credentials] : credentials_) {
    if (!url || prefix.size() < longest || !isCovered(*url, prefix)) continue;
    longest = prefix.size();
    found = credentials;
  }
  return found;
}

}  // namespace weir::engine
