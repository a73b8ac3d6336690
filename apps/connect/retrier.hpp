#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "parser/error.hpp"

namespace weir::engine {

/// How long to go on trying while the servers do not answer.
struct RetryPolicy {
  std::optional<std::chrono::milliseconds> limit;
  std::function<void()> onWait;  ///< called between tries; it may throw
  std::function<void(const std::string&)> onWarning;
  std::function<void()> onFailure = [] {};  ///< called for each try that fails
};

/// A failure that lasts until an operator does something, such as a missing permission. It is warned of at once.
class Misconfigured : public parser::Error {
 public:
  using Error::Error;
};

/// A failure after which the other side asks to be left alone for a while.
class Postponed : public parser::Error {
 public:
  Postponed(const std::string& message, std::chrono::seconds asked) : Error(message), pause(asked) {}

  std::chrono::seconds pause;
};

/// The pause after a failure doubles from the first to the longest.
struct Pauses {
  std::chrono::milliseconds first;
  std::chrono::milliseconds longest;
};
constexpr Pauses kBrokerPauses{std::chrono::milliseconds(10), std::chrono::milliseconds(250)};
constexpr Pauses kWebPauses{std::chrono::milliseconds(100), std::chrono::seconds(10)};

/// Repeats a source's or a sink's work until it succeeds, with growing pauses.
class Retrier {
 public:
  /// `name` is the address, without secrets.
  Retrier(std::string name, RetryPolicy policy, Pauses pauses = kBrokerPauses)
      : name_(std::move(name)), policy_(std::move(policy)), pauses_(pauses) {}

  /// `attempt` fails by throwing Error. Throws Error when the policy gives up.
  void run(const std::function<void()>& attempt);
  /// Counts a failure, and puts the next attempt off, even if that is one of a later run().
  void defer(const parser::Error& error, std::chrono::milliseconds pause = {});
  /// Gives a warning about the address, unless it has given the same within a minute.
  void warn(const std::string& text);
  /// For long work within an attempt. It may throw.
  void pulse() const { policy_.onWait(); }
  /// Waits, with pulses.
  void sleep(std::chrono::steady_clock::duration pause) const;

 private:
  using Clock = std::chrono::steady_clock;

  std::string name_;
  RetryPolicy policy_;
  Pauses pauses_;
  Clock::time_point nextTry_;
  std::map<std::string, Clock::time_point> warned_;
};

}  // namespace weir::engine
