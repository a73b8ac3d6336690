#include "engine/nats/message.hpp"

#include <algorithm>

#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::nats {

Address Address::parse(std::string_view text) {
  text.remove_prefix(std::min(text.find("//") + 2, text.size()));
  const std::size_t slash = std::min(text.find('/'), text.size());
  Address address{{}, std::string(text.substr(std::min(slash + 1, text.size())))};
  for (std::size_t start = 0; start <= slash;) {
    const std::size_t end = std::min(text.find(',', start), slash);
    if (end == start) throw parser::Error("expected nats://HOST/SUBJECT");
    address.servers.push_back("nats://" + std::string(text.substr(start, end - start)));
    start = end + 1;
  }
  const auto isPlain = [](char c) { return parser::isAlnum(c) || c == '.' || c == '-' || c == '_'; };
  if (("." + address.subject + ".").find("..") != std::string::npos ||
      !std::all_of(address.subject.begin(), address.subject.end(), isPlain)) {
    throw parser::Error("expected nats://HOST/SUBJECT, with letters, digits, - and _ between the subject's dots");
  }
  return address;
}

std::string Address::shown() const {
  const std::string& first = servers.front();
  return "nats://" + first.substr(first.find_last_of("/@") + 1) + "/" + subject;
}

std::string Message::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (parser::equalsIgnoringCase(key, name)) return value;
  }
  return {};
}

}  // namespace weir::engine::nats
