// The options for reaching other systems: credentials and certificates.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "apps/cli/options.hpp"
#include "engine/io/url.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

std::string readSecret(const std::string& path) {
  constexpr std::size_t kLongest = 65536;
  const std::unique_ptr<parser::ByteSource> file = openFile(path);
  std::string text(kLongest, '\0');
  std::size_t size = 0;
  while (const std::size_t count = file->read(text.data() + size, kLongest - size)) {
    size += count;
    if (size == kLongest) throw Error(fmt::format("{} is too large to hold credentials", path));
  }
  text.resize(size);
  return text;
}

std::string secretInEnvironment(const std::string& name) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr) throw Error(fmt::format("the environment has no variable {}", parser::excerpt(name)));
  return text;
}

/// `place` is where the text is from. No message quotes the text.
Credentials credentialsIn(std::string_view text, const std::string& place) {
  constexpr std::string_view kBearer = "Bearer ";
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  const auto isControl = [](char c) { return static_cast<unsigned char>(c) < ' '; };
  if (text.empty() || std::any_of(text.begin(), text.end(), isControl))
    throw Error(fmt::format("{} must hold one line, with USER:PASSWORD or a token", place));
  if (text.starts_with(kBearer)) return {Credentials::Kind::Token, {}, std::string(text.substr(kBearer.size()))};
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {Credentials::Kind::Token, {}, std::string(text)};
  return {Credentials::Kind::Password, std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

void addCredentials(Script& script, const std::string& value) {
  constexpr std::string_view kEnvironment = "env:";
  const std::size_t equals = value.find('=');
  const std::string prefix = value.substr(0, equals);
  if (equals == std::string::npos || !(isRemote(prefix) || hasConnector(prefix)) ||
      prefix.find_first_of(",@") != std::string::npos || !Url::parse(prefix)) {
    throw Error("expected the start of an address with one host, then =FILE or =env:NAME");
  }
  const std::string origin = value.substr(equals + 1);
  const bool isFile = !origin.starts_with(kEnvironment);
  const std::string place = isFile ? script.current.locate(origin) : origin;
  const std::string text = isFile ? readSecret(place) : secretInEnvironment(origin.substr(kEnvironment.size()));
  if (text.find("BEGIN NATS USER JWT") == std::string::npos)
    return script.settings.remote.identify(prefix, credentialsIn(text, place));
  if (!isFile || isPipe(place) || isRemote(prefix) || prefix.starts_with("mqtt"))
    throw Error(fmt::format("{} has NATS credentials, which must be in a plain file, and for a NATS address", place));
  script.settings.remote.identify(prefix, {Credentials::Kind::NatsFile, {}, place});
}

/// The path of a file that has a PEM block of each of these kinds.
std::string pemFile(const Script& script, const std::string& given, std::initializer_list<std::string_view> kinds) {
  std::string path = script.current.locate(given);
  if (isPipe(path)) throw Error("this file is read for each connection, so it cannot be a pipe");
  const std::string text = parser::readRuleText(openFile(path), {path});
  for (const std::string_view kind : kinds) {
    if (text.find(fmt::format("{}-----", kind)) == std::string::npos)
      throw Error(fmt::format("{} has no {} in PEM format", path, parser::lowerCase(kind)));
  }
  return path;
}

}  // namespace

OptionGroup connectorOptions() {
  constexpr Option::Scope kRun = Option::Scope::Run;
  return {"Other systems",
          {
              {"credentials", "", "PREFIX=FILE", kRun,
               "for addresses that start so: a file, or env:NAME, with USER:PASSWORD, a token, or NATS credentials; "
               "repeatable",
               addCredentials},
              {"ca-file", "", "FILE", kRun, "the authorities to trust for https://, MQTT and NATS, in PEM format",
               [](Script& script, const std::string& path) {
                 script.settings.remote.authoritiesFile = pemFile(script, path, {"CERTIFICATE"});
               }},
              {"client-certificate", "", "FILE", kRun, "a certificate and its key, for servers that ask for one",
               [](Script& script, const std::string& path) {
                 script.settings.remote.certificateFile = pemFile(script, path, {"CERTIFICATE", "PRIVATE KEY"});
               }},
          }};
}

}  // namespace weir::engine
