#pragma once

#include <memory>
#include <optional>
#include <span>

#include "apps/connect/message.hpp"
#include "apps/connect/retrier.hpp"
#include "engine/io/formats.hpp"
#include "engine/io/remote_access.hpp"
#include "parser/turtle/reader.hpp"

/// What a connector has to offer. Each is a folder beside this file, and a line in schemes.cpp.
namespace weir::engine {

class Connector;

/// Where messages come from or go to.
struct Address {
  const Connector* connector = nullptr;
  std::vector<std::string> servers;        ///< URLs, with any credentials
  std::string origin;                      ///< the first of them, without credentials
  std::string subject;                     ///< or the topic, or the path
  std::optional<GraphFormat> format = {};  ///< of a source's messages, if its option or its description has one
  parser::ReaderOptions reading = {};      ///< for a source that cuts a stream into messages

  /// For messages.
  std::string shown() const { return origin + "/" + subject; }
  /// The same, as an IRI.
  std::string iri() const;
  /// Equal for addresses that lead to the same messages. It may have secrets.
  std::string identity() const { return isRemote(origin) ? servers[0] : shown(); }
  /// What stands for one of its messages in a warning.
  std::string nameOf(const Message& message) const;
};

/// Those in the URL of an address with one server, or else those of --credentials.
std::optional<Credentials> credentialsOf(const Address& address, const RemoteAccess& access);

/// Who reads a source, and how far they have come.
struct Bookmark {
  StreamPosition after;  ///< with only a time: after all that was stored before then
  /// A number that stays the same over restarts, so that a broker can keep messages for this reader. Nothing for a
  /// reader that ends with the process.
  std::optional<std::uint64_t> reader;
};

/// Gives the messages of an address in order. docs/connectors.md says which sources may repeat or lose one.
class Source {
 public:
  virtual ~Source() = default;
  /// Acknowledges the messages of the call before, and waits a moment for more. Throws Error when the retry policy
  /// gives up.
  virtual std::vector<Message> next() = 0;
  /// Whether the broker forgets what is acknowledged, so that the caller must be done with it before it calls next().
  virtual bool isDestructive() const = 0;
  /// How many messages waited at the broker behind those that next() last gave.
  virtual std::uint64_t backlog() const = 0;
  /// The reader will not be back, so the broker need keep nothing for it.
  virtual void leave() {}
};

/// Delivers each message in order, whatever happens to the servers. One that it repeats has the same id again.
class Sink {
 public:
  /// Nothing for a message that has been delivered, or else why the receiver will never take it, and the remedy.
  using Verdict = std::optional<std::string>;

  virtual ~Sink() = default;
  /// Tells of a message that is yet to be given to sendSome(), and that an earlier process may have sent.
  virtual void doubt(const Message& message) = 0;
  /// Waits until the first message is settled, and gives a verdict for it and for any number of those after it. The
  /// rest come again in a later call. Throws Error when the retry policy gives up.
  virtual std::vector<Verdict> sendSome(std::span<const Message> messages) = 0;
};

/// The sources and sinks of one URL scheme. Opening one does not wait for a server.
class Connector {
 public:
  virtual ~Connector() = default;
  /// Throws Error.
  virtual Address parse(std::string_view url) const = 0;
  /// Throws Error if nothing can be sent there.
  virtual void checkOutput(const Address& /*address*/) const {}
  /// Whether a source gets the messages of many topics, from devices that are not under the user's control. Then rules
  /// can read the topic, and a malformed message is always passed over.
  virtual bool hasTopics() const { return false; }
  virtual std::unique_ptr<Source> openSource(const Address& address, const RemoteAccess& access, Bookmark bookmark,
                                             RetryPolicy retryPolicy) const = 0;
  virtual std::unique_ptr<Sink> openSink(const Address& address, const RemoteAccess& access,
                                         RetryPolicy retryPolicy) const = 0;
};

}  // namespace weir::engine
