#pragma once

#include "apps/connect/message.hpp"
#include "engine/io/formats.hpp"
#include "engine/rdf/temporal.hpp"

namespace weir::engine {

/// What the headers of a message say of its body. One without any is TriG events.
struct Envelope {
  enum class Kind { Events, Background, Rules, Entailment };

  Kind kind = Kind::Events;
  GraphFormat format = GraphFormat::TriG;
  std::string name;  ///< of a rule file
  std::string base;
  std::optional<std::uint64_t> scope;  ///< messages with the same one share their blank nodes
  std::optional<Nanoseconds> clock;    ///< the latest time in any partition, as of the end of this message

  bool hasRules() const { return kind >= Kind::Rules; }
  /// `format` is for a message without a Content-Type. Throws Error.
  static Envelope of(const Message& message, std::optional<GraphFormat> format);
  Message seal(std::string subject, std::string body) const;
};

/// A number for Envelope::scope that no other sender has, and no input of the receiver.
std::uint64_t newSenderNumber();

}  // namespace weir::engine
