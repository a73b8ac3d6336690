#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"

namespace weir::engine {

/// The prefixes that rules test graph names for. A graph is compared with each once, and after that any number of
/// tests of the form STRSTARTS(STR(?g), "…") cost one comparison of bits.
class ChannelSet {
 public:
  using Bits = std::uint32_t;
  static constexpr Bits kIsIri = 1;
  /// No channel, but tested with them: the graph may have rows that the present round does not change.
  static constexpr Bits kHasSteadyRows = Bits{1} << 31U;

  explicit ChannelSet(const Dictionary& terms) : terms_(terms) {}

  /// The prefix's bit; 0 if there is no room for another.
  Bits acquire(std::string_view prefix);
  void release(Bits bits);
  Bits of(Id graph) {
    Known& known = known_[graph % known_.size()];
    if (known.graph != graph) known = {graph, compute(graph)};
    return known.bits;
  }
  /// Before ids are used again.
  void forget() { known_ = {}; }

 private:
  struct Channel {
    std::string prefix;
    std::size_t users = 0;
  };
  struct Known {
    Id graph = id::kUnbound;
    Bits bits = 0;
  };

  Bits compute(Id graph) const;

  const Dictionary& terms_;
  std::vector<Channel> channels_;  ///< for the bits above kIsIri
  std::array<Known, 32> known_{};
};

}  // namespace weir::engine
