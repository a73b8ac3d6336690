#include "apps/connect/mqtt/connection.hpp"

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include <cstring>
#include <future>
#include <mutex>
#include <thread>

#include "engine/io/file_source.hpp"
#include "engine/io/url.hpp"
#include "parser/iri.hpp"

namespace weir::engine::mqtt {
namespace {

constexpr int kKeepAliveSeconds = 60;
constexpr int kAtLeastOnce = 1;
/// Messages that a broker may send without waiting for an acknowledgement. Beyond them it has only its queue, from
/// which it drops messages when that is full.
constexpr int kMostUnacknowledged = 32768;

/// A list of MQTT 5 properties.
struct Properties {
  Properties() = default;
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;
  ~Properties() { mosquitto_property_free_all(&list); }

  mosquitto_property* list = nullptr;
};

std::string adopted(char* text) { return std::unique_ptr<char, void (*)(void*)>(text, std::free).get(); }

Message messageOf(const mosquitto_message& packet, const mosquitto_property* properties) {
  Message message{packet.topic};
  if (packet.payloadlen > 0) message.body.assign(static_cast<const char*>(packet.payload), packet.payloadlen);
  char* name = nullptr;
  char* value = nullptr;
  // An empty string is read as a null pointer.
  const auto take = [](char*& text) { return text == nullptr ? "" : adopted(std::exchange(text, nullptr)); };
  if (mosquitto_property_read_string(properties, MQTT_PROP_CONTENT_TYPE, &value, false) != nullptr)
    message.headers.emplace_back("Content-Type", take(value));
  for (bool isNext = false;; isNext = true) {
    properties = mosquitto_property_read_string_pair(properties, MQTT_PROP_USER_PROPERTY, &name, &value, isNext);
    if (properties == nullptr) return message;
    message.headers.emplace_back(take(name), take(value));
  }
}

}  // namespace

struct Connection::Client {
  static Client& of(void* self) { return *static_cast<Client*>(self); }

  Client(const std::string& name, bool startsClean) {
    static std::once_flag initialised;
    std::call_once(initialised, mosquitto_lib_init);
    handle.reset(mosquitto_new(name.c_str(), startsClean, this));
    if (!handle) throw std::bad_alloc();
    mosquitto_threaded_set(get(), true);
    mosquitto_connect_v5_callback_set(get(),
                                      [](mosquitto*, void* self, int reason, int flags, const mosquitto_property*) {
                                        of(self).verdict = reason;
                                        of(self).hasResumed = (flags & 1) != 0;
                                      });
    mosquitto_message_v5_callback_set(
        get(), [](mosquitto*, void* self, const mosquitto_message* packet, const mosquitto_property* properties) {
          try {
            of(self).deliveries.push_back({messageOf(*packet, properties), packet->qos > 0 ? packet->mid : 0});
          } catch (const std::bad_alloc&) {
            of(self).hasDropped = true;
          }
        });
    mosquitto_publish_v5_callback_set(get(),
                                      [](mosquitto*, void* self, int number, int reason, const mosquitto_property*) {
                                        of(self).receipts.push_back({number, reason});
                                      });
    mosquitto_subscribe_callback_set(get(), [](mosquitto*, void* self, int number, int count, const int* granted) {
      of(self).receipts.push_back({number, count > 0 ? granted[0] : MQTT_RC_UNSPECIFIED});
    });
    mosquitto_disconnect_callback_set(get(), [](mosquitto*, void* self, int reason) {
      if (reason >= MQTT_RC_UNSPECIFIED && of(self).complaint.empty()) of(self).complaint = reasonText(reason);
    });
    mosquitto_log_callback_set(get(), [](mosquitto*, void* self, int level, const char* text) {
      if (level == MOSQ_LOG_ERR && of(self).complaint.empty()) of(self).complaint = text;
    });
  }
  mosquitto* get() const { return handle.get(); }

  std::unique_ptr<mosquitto, void (*)(mosquitto*)> handle{nullptr, mosquitto_destroy};
  bool isVersion5 = true;
  std::optional<int> verdict;  ///< on the connection
  bool hasResumed = false;
  bool hasDropped = false;  ///< a message, for want of memory
  std::string complaint;    ///< the first that the library or the broker has made
  std::vector<Delivery> deliveries;
  std::vector<Receipt> receipts;
};

std::string reasonText(int reason) { return mosquitto_reason_string(reason); }

Connection::Connection(const Address& address, const RemoteAccess& access, const std::string& client, SessionLife life,
                       const Retrier& retrier)
    : retrier_(retrier), timeout_(access.timeout) {
  if (open(address, access, client, life, MQTT_PROTOCOL_V5)) return;
  if (!open(address, access, client, life, MQTT_PROTOCOL_V311)) {
    throw parser::Error(
        address.origin.starts_with("mqtts")
            ? "it accepts neither MQTT 5 nor 3.1.1; if it asks for a certificate, give --client-certificate"
            : "it accepts neither MQTT 5 nor 3.1.1; if it requires TLS, write mqtts://");
  }
}

Connection::~Connection() = default;

bool Connection::isVersion5() const { return client_->isVersion5; }
bool Connection::hasResumed() const { return client_->hasResumed; }
std::vector<Connection::Delivery>& Connection::deliveries() { return client_->deliveries; }
std::vector<Connection::Receipt>& Connection::receipts() { return client_->receipts; }

bool Connection::open(const Address& address, const RemoteAccess& access, const std::string& client, SessionLife life,
                      int version) {
  // In 3.1.1 a session never expires, so only a client that will be back may have one.
  const bool isVersion5 = version == MQTT_PROTOCOL_V5;
  client_ = std::make_shared<Client>(client, life < (isVersion5 ? SessionLife::Minutes : SessionLife::Forever));
  client_->isVersion5 = isVersion5;
  check(mosquitto_int_option(client_->get(), MOSQ_OPT_PROTOCOL_VERSION, version));
  check(mosquitto_int_option(client_->get(), MOSQ_OPT_RECEIVE_MAXIMUM, kMostUnacknowledged));
  check(mosquitto_int_option(client_->get(), MOSQ_OPT_TCP_NODELAY, 1));
  secure(address, access);
  dial(address, life);
  try {
    // Nothing is written once the verdict is there, since messages may have come with it.
    repeatUntil([this] { return client_->verdict.has_value(); },
                [this] {
                  if (mosquitto_want_write(client_->get())) check(mosquitto_loop_write(client_->get(), 1));
                  if (awaitSocket(POLLIN, kMillisecondsBetweenWaits)) check(mosquitto_loop_read(client_->get(), 1));
                });
  } catch (const parser::Error&) {
    // An older broker may hang up on a version that it does not know.
    const bool hasHungUp = mosquitto_socket(client_->get()) < 0 && client_->complaint.empty();
    if (!client_->verdict && hasHungUp) return false;
    if (client_->verdict.value_or(0) == 0) throw;
  }
  const int verdict = client_->verdict.value_or(0);
  if (verdict == 0) return true;
  if (verdict == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION || verdict == CONNACK_REFUSED_PROTOCOL_VERSION) return false;
  const bool isAboutLogin = verdict == MQTT_RC_BAD_USERNAME_OR_PASSWORD || verdict == MQTT_RC_NOT_AUTHORIZED ||
                            verdict == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
                            verdict == CONNACK_REFUSED_NOT_AUTHORIZED;
  if (isAboutLogin) throw Misconfigured("the broker does not accept this user; give USER:PASSWORD with --credentials");
  throw parser::Error(fmt::format("the broker refuses the connection: {}",
                                  isVersion5 ? reasonText(verdict) : mosquitto_connack_string(verdict)));
}

void Connection::secure(const Address& address, const RemoteAccess& access) {
  if (const std::optional<Credentials> credentials = credentialsOf(address, access)) {
    // Brokers that go by a token take it in the place of the user's name.
    const bool isToken = credentials->kind == Credentials::Kind::Token;
    check(mosquitto_username_pw_set(client_->get(), (isToken ? credentials->secret : credentials->user).c_str(),
                                    isToken ? nullptr : credentials->secret.c_str()));
  }
  if (!address.origin.starts_with("mqtts")) return;
  const auto orNull = [](const std::string& path) { return path.empty() ? nullptr : path.c_str(); };
  check(mosquitto_tls_set(client_->get(), orNull(access.authoritiesFile), "/etc/ssl/certs",
                          orNull(access.certificateFile), orNull(access.certificateFile), nullptr));
}

/// The library's only call that takes properties blocks, for minutes if the host is silent. So it gets a thread, which
/// is left behind if the wait is given up.
void Connection::dial(const Address& address, SessionLife life) {
  const Url url = Url::parse(address.origin).value_or(Url());
  const std::string host = url.host.starts_with('[') ? url.host.substr(1, url.host.size() - 2) : url.host;
  const int port = url.port.empty() ? (url.scheme == "mqtts" ? 8883 : 1883) : std::stoi(url.port);
  const auto outcome = std::make_shared<std::promise<std::pair<int, int>>>();
  auto done = outcome->get_future();
  std::thread caller([client = client_, host, port, life, outcome] {
    constexpr std::uint32_t kTenMinutes = 600;
    Properties properties;
    if (client->isVersion5 && life != SessionLife::None) {
      mosquitto_property_add_int32(&properties.list, MQTT_PROP_SESSION_EXPIRY_INTERVAL,
                                   life == SessionLife::Forever ? UINT32_MAX : kTenMinutes);
    }
    const int status =
        mosquitto_connect_bind_v5(client->get(), host.c_str(), port, kKeepAliveSeconds, nullptr, properties.list);
    outcome->set_value({status, errno});
  });
  try {
    repeatUntil(
        [&] {
          return done.wait_for(std::chrono::milliseconds(kMillisecondsBetweenWaits)) == std::future_status::ready;
        },
        [] {});
  } catch (...) {
    caller.detach();
    throw;
  }
  // It still holds the client, and must not let go of that while the program is ending.
  caller.join();
  const auto [status, cause] = done.get();
  errno = cause;
  check(status);
}

void Connection::check(int status) const {
  if (client_->hasDropped) throw std::bad_alloc();
  if (status == MOSQ_ERR_SUCCESS) return;
  const std::string cause =
      status == MOSQ_ERR_ERRNO ? std::generic_category().message(errno) : mosquitto_strerror(status);
  const std::string& complaint = client_->complaint;
  if (complaint.find("certificate verify failed") != std::string::npos)
    throw Misconfigured("its certificate is not trusted; if an authority of your own has signed it, give --ca-file");
  std::string text = complaint.empty() ? cause : complaint;
  if (text.ends_with('.')) text.pop_back();
  throw parser::Error(text);
}

bool Connection::awaitSocket(short event, int milliseconds) const {
  pollfd socket{mosquitto_socket(client_->get()), event, 0};
  if (socket.fd < 0) check(MOSQ_ERR_CONN_LOST);
  return poll(&socket, 1, milliseconds) > 0;
}

void Connection::repeatUntil(const std::function<bool()>& condition, const std::function<void()>& step) const {
  const auto deadline = std::chrono::steady_clock::now() + timeout_;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw parser::Error("the broker does not answer");
    step();
    if (!condition()) retrier_.pulse();
  }
}

void Connection::send() {
  check(mosquitto_loop_misc(client_->get()));
  repeatUntil([this] { return !mosquitto_want_write(client_->get()); },
              [this] {
                if (awaitSocket(POLLOUT, kMillisecondsBetweenWaits)) check(mosquitto_loop_write(client_->get(), 1));
              });
}

void Connection::receive() {
  constexpr int kMostPackets = 256;
  for (int packets = 0; packets < kMostPackets && awaitSocket(POLLIN, packets == 0 ? kMillisecondsBetweenWaits : 0);
       ++packets)
    check(mosquitto_loop_read(client_->get(), 1));
}

void Connection::receiveUntil(const std::function<bool()>& condition) {
  repeatUntil(condition, [this] { receive(); });
}

void Connection::exchangeUntil(const std::function<bool()>& condition) {
  repeatUntil(condition, [this] {
    send();
    receive();
  });
}

int Connection::subscribe(const std::string& filter) {
  int number = 0;
  const int options = isVersion5() ? MQTT_SUB_OPT_SEND_RETAIN_NEW : 0;
  check(mosquitto_subscribe_v5(client_->get(), &number, filter.c_str(), kAtLeastOnce, options, nullptr));
  return number;
}

std::optional<int> Connection::publish(const Message& message) {
  constexpr std::size_t kLargestPayload = 268'435'455;
  if (message.body.size() > kLargestPayload) return {};
  Properties properties;
  if (isVersion5()) {
    const auto add = [&](const std::string& name, const std::string& value) {
      check(name == "Content-Type"
                ? mosquitto_property_add_string(&properties.list, MQTT_PROP_CONTENT_TYPE, value.c_str())
                : mosquitto_property_add_string_pair(&properties.list, MQTT_PROP_USER_PROPERTY, name.c_str(),
                                                     value.c_str()));
    };
    for (const auto& [name, value] : message.headers) add(name, value);
    add("Idempotency-Key", message.id);
  }
  int number = 0;
  const int status =
      mosquitto_publish_v5(client_->get(), &number, message.subject.c_str(), static_cast<int>(message.body.size()),
                           message.body.data(), kAtLeastOnce, false, properties.list);
  if (status == MOSQ_ERR_OVERSIZE_PACKET || status == MOSQ_ERR_PAYLOAD_SIZE) return {};
  if (status == MOSQ_ERR_QOS_NOT_SUPPORTED)
    throw Misconfigured("the broker does not take messages at QoS 1; raise its limit");
  check(status);
  return number;
}

void Connection::leave(const std::string& filter) {
  Properties properties;
  if (isVersion5()) mosquitto_property_add_int32(&properties.list, MQTT_PROP_SESSION_EXPIRY_INTERVAL, 0);
  check(mosquitto_unsubscribe(client_->get(), nullptr, filter.c_str()));
  check(mosquitto_disconnect_v5(client_->get(), MQTT_RC_NORMAL_DISCONNECTION, properties.list));
  check(mosquitto_loop_write(client_->get(), 1));
}

}  // namespace weir::engine::mqtt
