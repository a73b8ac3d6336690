#pragma once

#include <memory>

#include "apps/connect/connector.hpp"

namespace weir::engine::mqtt {

/// How long a broker is to keep a client's subscriptions and messages while the client is away.
enum class SessionLife { None, Minutes, Forever };

/// One connection to a broker, in MQTT 5 or else 3.1.1. It is good only until a call has thrown.
///
/// libmosquitto makes a message's PUBACK before it hands the message over. But in its threaded mode it only queues what
/// it has to send, until mosquitto_loop_write() is called. So this class runs the library's loop itself, and writes
/// only in send(): a message is acknowledged by the first send() after the receive() that has brought it.
class Connection {
 public:
  struct Delivery {
    Message message;
    int number = 0;  ///< the broker's packet identifier, or 0 for a message at QoS 0
  };
  /// The broker's answer to a message that has been published or a subscription that has been asked for.
  struct Receipt {
    int number = 0;
    int reason = 0;  ///< as in MQTT 5; from 128 on it is a refusal
  };

  /// Waits for the broker to accept it. Throws Error.
  Connection(const Address& address, const RemoteAccess& access, const std::string& client, SessionLife life,
             const Retrier& retrier);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  /// Acknowledges nothing.
  ~Connection();

  bool isVersion5() const;
  /// Whether the broker still had the client's session.
  bool hasResumed() const;
  /// These queue a packet at QoS 1, and give its number.
  int subscribe(const std::string& filter);
  /// Nothing if the message is larger than the broker has said that it takes.
  std::optional<int> publish(const Message& message);

  /// Writes what is queued. Throws Error.
  void send();
  /// Waits a moment for packets, and reads those that are there. Throws Error.
  void receive();
  /// Alternates those two until the condition holds. Throws Error after --remote-timeout.
  void exchangeUntil(const std::function<bool()>& condition);
  /// Only reads, until the condition holds, and so acknowledges nothing.
  void receiveUntil(const std::function<bool()>& condition);
  /// Acknowledges all, and has the broker forget the session and its subscription.
  void leave(const std::string& filter);

  /// What receive() has brought. The caller takes them away.
  std::vector<Delivery>& deliveries();
  std::vector<Receipt>& receipts();

 private:
  struct Client;

  /// Returns false if the broker does not speak this version.
  bool open(const Address& address, const RemoteAccess& access, const std::string& client, SessionLife life,
            int version);
  void secure(const Address& address, const RemoteAccess& access);
  void dial(const Address& address, SessionLife life);
  bool awaitSocket(short event, int milliseconds) const;
  void repeatUntil(const std::function<bool()>& condition, const std::function<void()>& step) const;
  void check(int status) const;

  const Retrier& retrier_;
  std::chrono::milliseconds timeout_;
  std::shared_ptr<Client> client_;  ///< shared with a thread that is still dialling
};

/// The words for a refusal's reason code.
std::string reasonText(int reason);

}  // namespace weir::engine::mqtt
