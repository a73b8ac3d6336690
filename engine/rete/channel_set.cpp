#include "engine/rete/channel_set.hpp"

#include <algorithm>
#include <limits>

namespace weir::engine {

ChannelSet::Bits ChannelSet::acquire(std::string_view prefix) {
  auto found = std::find_if(channels_.begin(), channels_.end(),
                            [&](const Channel& channel) { return channel.prefix == prefix; });
  if (found == channels_.end())
    found = std::find_if(channels_.begin(), found, [](const Channel& channel) { return channel.users == 0; });
  if (found == channels_.end()) {
    if (channels_.size() + 2 == std::numeric_limits<Bits>::digits) return 0;
    found = channels_.emplace(found);
  }
  found->prefix = prefix;
  ++found->users;
  forget();
  return Bits{2} << static_cast<unsigned>(found - channels_.begin());
}

void ChannelSet::release(Bits bits) {
  for (std::size_t i = 0; i < channels_.size(); ++i) channels_[i].users -= (bits >> (i + 1)) & 1U;
}

ChannelSet::Bits ChannelSet::compute(Id graph) const {
  const Value& name = terms_[graph];
  if (name.type != Type::Iri) return 0;
  Bits bits = kIsIri;
  for (std::size_t i = 0; i < channels_.size(); ++i)
    bits |= name.text().starts_with(channels_[i].prefix) ? Bits{2} << i : 0;
  return bits;
}

}  // namespace weir::engine
