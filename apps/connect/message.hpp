#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir::engine {

/// A message's place in its stream. The time tells it from the same place in a stream that has been made anew.
struct StreamPosition {
  std::uint64_t sequence = 0;
  std::int64_t storedAt = 0;  ///< in nanoseconds; a checksum where the broker has no times

  bool operator==(const StreamPosition&) const = default;
};

struct Message {
  std::string subject;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  std::string id;           ///< the same message is stored once, however often it is sent
  std::int64_t madeAt = 0;  ///< in seconds since 1970; it cannot have been sent before
  StreamPosition position;  ///< of one that has been read

  /// Empty if there is none.
  std::string header(std::string_view name) const;
};

}  // namespace weir::engine
