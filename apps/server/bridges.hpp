#pragma once

#include <list>
#include <set>
#include <thread>

#include "apps/connect/result_courier.hpp"
#include "apps/server/job_queue.hpp"
#include "apps/server/options.hpp"

namespace weir::engine {

/// The threads between a server and its sources and sinks, one for each. A message is acknowledged when it is stored
/// together with its place in the stream; a result is sent when it is stored, under an id that is stored with it.
class Bridges {
 public:
  /// What a source or a sink has done since the start of the process.
  struct Figures {
    bool isSink = false;
    std::string address;         ///< without secrets
    std::uint64_t messages = 0;  ///< applied from a source, or delivered to a sink
    std::uint64_t failures = 0;  ///< tries to reach it, read from it or write to it that failed
    std::uint64_t setAside = 0;  ///< a source's messages that were skipped, or results that a sink will never take
    std::uint64_t lag = 0;       ///< messages that wait: at a source as last heard, or in the outbox for a sink
  };

  /// On the engine's thread.
  Bridges(const ServerOptions& options, DurableEngine& durable, JobQueue& jobs);
  Bridges(const Bridges&) = delete;
  Bridges& operator=(const Bridges&) = delete;
  /// The job queue must be working, or closed for good.
  ~Bridges();

  /// On the engine's thread, between transactions: subscribes to the services that the deployed requests' plans have,
  /// and to no others.
  void followRequests();
  /// Whether a source has reached this address. For any thread.
  bool isSubscribed(const Address& address) const;
  /// Takes no more input, and sends what is owed for a few seconds more.
  void windDown();
  bool isDone() const { return running_ == 0; }
  /// Throws what has ended a thread, if anything has.
  void rethrow();
  /// The sources and then the sinks. It is for any thread.
  std::vector<Figures> figures() const;

 private:
  struct Stopped {};
  enum class Role { Input, Service, Sink };
  struct Bridge {
    /// Under which the journal has its position.
    std::string key() const;

    Role role = Role::Input;
    Address address;
    std::size_t source = 0;         ///< its number in the Setup; a service has the options of posts
    std::set<std::string> targets;  ///< of the letters that a sink gets
    std::atomic<std::uint64_t> messages = 0;
    std::atomic<std::uint64_t> failures = 0;
    std::atomic<std::uint64_t> setAside = 0;
    std::atomic<std::int64_t> lag = 0;
    bool hasLetters = true;  ///< under mutex_
    std::atomic<bool> isConnected = false;
    std::atomic<bool> isDropped = false;  ///< no request needs the service any more
    std::atomic<bool> isRunning = false;
    std::thread thread;
  };
  /// A sink's next letters.
  struct Bundle {
    std::vector<Journal::Number> numbers;
    std::vector<Message> messages;
    Journal::Number searched = 0;  ///< the outbox has no other letter for the sink up to this number
    bool isAtEnd = false;
  };

  Bridge& add(Role role, Address address);
  Bookmark bookmarkOf(const Bridge& bridge);
  void subscribe(Address address);
  void addSinks();
  /// On the engine's thread: adds the letters that have been committed since the last call to their sinks' lag.
  void countLetters();
  void start(Bridge& bridge, std::function<void()> work);
  /// Returns when the bridge is dropped.
  void follow(Bridge& bridge, Bookmark bookmark);
  /// Stores messages that are all data, or one that is a rule file, and adds the numbers of those that it skips.
  void take(std::span<const Message> messages, const Bridge& bridge, std::set<std::uint64_t>& skipped);
  void deliver(Bridge& bridge);
  /// Removes the letters that are settled, and gets the sink's next ones after `searched`.
  Bundle nextBundle(const Bridge& bridge, std::span<const Journal::Number> settled, Journal::Number searched);
  /// Returns the letters that are settled and have yet to be removed.
  std::vector<Journal::Number> send(const Bundle& bundle, ResultCourier& courier, Bridge& bridge);
  /// Until the job is not refused for want of room.
  http::Response insist(const JobQueue::Job& job);
  void checkStop() const;

  DurableEngine& durable_;
  JobQueue& jobs_;
  const std::uint64_t sender_;
  std::list<Bridge> bridges_;  ///< changed only by the engine's thread, under mutex_
  std::optional<std::uint64_t> reviewedCommits_;
  std::chrono::steady_clock::time_point nextReview_;
  Journal::Number counted_ = 0;
  std::atomic<int> running_ = 0;
  std::atomic<int> reading_ = 0;  ///< the sources among those
  std::atomic<bool> isStopping_ = false;
  std::atomic<std::chrono::steady_clock::time_point> sendsUntil_{std::chrono::steady_clock::time_point::max()};
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr failure_;
};

}  // namespace weir::engine
