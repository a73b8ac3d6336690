#include "apps/server/bridges.hpp"

#include <fmt/core.h>

#include "apps/server/routes.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using namespace std::chrono_literals;

/// In one bundle.
constexpr std::size_t kMostLetters = 256;

bool isRuleFile(const Message& message) {
  const std::string kind = message.header("Weir-Kind");
  return kind == "rules" || kind == "entailment";
}

void refuseOtherPartitions(const std::string& subject, Journal& journal) {
  const std::string stem = subject.substr(0, subject.rfind('.') + 1);
  for (std::uint64_t other = 0; other < kMostPartitions; ++other) {
    if (journal.positionIn(stem + std::to_string(other)).first > 0)
      throw UsageError(fmt::format("this --state belongs to --partition={}; each worker needs its own", other));
  }
}

/// Throws Error or http::Refusal.
std::pair<Command, Pieces> commandOf(const Message& message, const Address& address, std::size_t source,
                                     const DurableEngine& durable) {
  const Setup& setup = durable.options().setup;
  const Envelope envelope = Envelope::of(message, address.format);
  const InputOptions& input = setup.inputOf(source);
  Command command{static_cast<Command::Kind>(envelope.kind), message.body,
                  envelope.hasRules() ? envelope.name : address.nameOf(message)};
  command.base = envelope.base.empty() ? (input.base.empty() ? address.iri() : input.base) : envelope.base;
  command.format = envelope.format;
  command.rows = durable.rowOptionsOf(source);
  command.source = source;
  if (address.connector->hasTopics()) command.topic = message.subject;
  command.clock = envelope.clock;
  if (!input.scopesBlanksToUnit) command.scope = envelope.scope;
  if (envelope.hasRules()) checkRuleFileName(command.name);
  Pieces pieces = envelope.hasRules() ? Pieces() : readPieces(command, setup);
  return {std::move(command), std::move(pieces)};
}

/// A letter starts with its target, so the rest need not be copied.
std::string targetOfLetter(std::string_view bytes) {
  constexpr std::size_t kEnough = 64;
  std::string target;
  Archive::reading(nullptr, std::string(bytes.substr(0, kEnough)))(target);
  return target;
}

}  // namespace

Bridges::Bridges(const ServerOptions& options, DurableEngine& durable, JobQueue& jobs)
    : durable_(durable), jobs_(jobs), sender_(durable.machine().sender) {
  std::vector<std::pair<Bridge*, std::function<void()>>> works;
  for (const Address& address : options.sources) {
    Bridge& bridge = add(Role::Input, address);
    bridge.source = ++reading_;
    const Bookmark bookmark = bookmarkOf(bridge);
    if (durable.options().setup.settings.partitioning.own && bookmark.after.sequence == 0)
      refuseOtherPartitions(bridge.key(), durable.journal);
    durable.say(fmt::format("weir: reading {} from message {}", address.shown(), bookmark.after.sequence + 1));
    works.emplace_back(&bridge, [this, &bridge, bookmark] { follow(bridge, bookmark); });
  }
  if (Outbox::isNeeded(durable.options().outputs)) {
    addSinks();
    countLetters();
  } else if (options.listen.empty()) {
    durable.say("warning: a worker's results go only to brokers and webhooks, and it has no such output");
  }
  for (Bridge& bridge : bridges_) {
    if (bridge.role == Role::Sink) works.emplace_back(&bridge, [this, &bridge] { deliver(bridge); });
  }
  durable.onLetters = [this] {
    try {
      countLetters();
    } catch (const std::exception&) {
      // The commit has succeeded, so nothing may fail it now. The sinks meet the same trouble, and report it.
    }
    const std::lock_guard lock(mutex_);
    for (Bridge& bridge : bridges_) bridge.hasLetters = true;
    changed_.notify_all();
  };
  for (auto& [bridge, work] : works) start(*bridge, std::move(work));
}

std::string Bridges::Bridge::key() const {
  if (role == Role::Service) return fmt::format("{} {:x}", address.shown(), checksumOf(address.identity()));
  return address.connector->hasTopics() ? address.shown() : address.subject;
}

Bridges::Bridge& Bridges::add(Role role, Address address) {
  const std::lock_guard lock(mutex_);
  Bridge& bridge = bridges_.emplace_back();
  bridge.role = role;
  bridge.address = std::move(address);
  return bridge;
}

Bookmark Bridges::bookmarkOf(const Bridge& bridge) {
  const auto [sequence, storedAt] = durable_.journal.positionIn(bridge.key());
  Bookmark bookmark{{static_cast<std::uint64_t>(sequence), storedAt}, {}};
  if (durable_.journal.isDurable()) bookmark.reader = sender_;
  return bookmark;
}

/// Outputs with the same address share a sink, which keeps their results in order.
void Bridges::addSinks() {
  std::map<std::string, Bridge*> sinks;
  for (const auto& [target, path] : durable_.options().outputs.byKind()) {
    if (!hasSink(path)) continue;
    Address address = parseAddress(path);
    Bridge*& sink = sinks[address.identity()];
    if (sink == nullptr) sink = &add(Role::Sink, std::move(address));
    sink->targets.insert(target);
  }
}

void Bridges::countLetters() {
  durable_.journal.forEachInOutbox(counted_, [&](Journal::Number number, std::string_view bytes) {
    const std::string target = targetOfLetter(bytes);
    const auto sink = std::find_if(bridges_.begin(), bridges_.end(),
                                   [&](const Bridge& bridge) { return bridge.targets.contains(target); });
    if (sink == bridges_.end())
      throw Error(fmt::format("the state has results to send, so --{}-output needs its address", target));
    ++sink->lag;
    counted_ = number;
    return true;
  });
}

std::vector<Bridges::Figures> Bridges::figures() const {
  const std::lock_guard lock(mutex_);
  std::vector<Figures> all;
  for (const Bridge& bridge : bridges_) {
    all.push_back({bridge.role == Role::Sink, bridge.address.shown(), bridge.messages, bridge.failures, bridge.setAside,
                   static_cast<std::uint64_t>(std::max<std::int64_t>(bridge.lag, 0))});
  }
  return all;
}

Bridges::~Bridges() {
  durable_.onLetters = {};
  isStopping_ = true;
  sendsUntil_ = std::chrono::steady_clock::now();
  for (Bridge& bridge : bridges_) {
    if (bridge.thread.joinable()) bridge.thread.join();
  }
}

void Bridges::windDown() {
  isStopping_ = true;
  sendsUntil_ = std::chrono::steady_clock::now() + 5s;
}

void Bridges::rethrow() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Bridges::start(Bridge& bridge, std::function<void()> work) {
  ++running_;
  bridge.isRunning = true;
  bridge.thread = std::thread([this, &bridge, run = std::move(work)] {
    try {
      run();
    } catch (const Stopped&) {
      // That is how it ends.
    } catch (const std::exception&) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    if (bridge.role != Role::Sink) --reading_;
    --running_;
    bridge.isRunning = false;
  });
}

void Bridges::checkStop() const {
  if (isStopping_) throw Stopped{};
}

http::Response Bridges::insist(const JobQueue::Job& job) {
  for (;; std::this_thread::sleep_for(200ms)) {
    http::Response response = jobs_.call(job);
    if (response.status < http::kInternalError) return response;
    checkStop();
  }
}

void Bridges::take(std::span<const Message> messages, const Bridge& bridge, std::set<std::uint64_t>& skipped) {
  const Address& address = bridge.address;
  const auto skip = [&](const Message& message, std::string_view cause) {
    if (skipped.insert(message.position.sequence).second)
      durable_.say(fmt::format("{} is skipped: {}", address.nameOf(message), parser::trimmed(cause)));
  };
  const bool isData = !isRuleFile(messages[0]);
  std::vector<std::pair<const Message*, std::pair<Command, Pieces>>> commands;
  std::size_t size = 0;
  for (const Message& message : messages) {
    try {
      if (bridge.role == Role::Service && !message.header("Weir-Kind").empty())
        throw Error("a service may send only events");
      commands.emplace_back(&message, commandOf(message, address, bridge.source, durable_));
      size += message.body.size();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      skip(message, error.what());
    }
  }
  const auto apply = [&](DurableEngine& durable) {
    for (const auto& [message, parsed] : commands) {
      try {
        Command command = parsed.first;
        durable.apply(command, parsed.second);
      } catch (const Error& error) {
        if (!isData || durable.machine().isSpoilt()) throw;
        skip(*message, error.what());
      }
    }
    const StreamPosition& last = messages.back().position;
    durable.journal.setPosition(bridge.key(), static_cast<Journal::Number>(last.sequence), last.storedAt);
    return http::Response();
  };
  const JobQueue::Job job{isData ? JobQueue::Job::Kind::Grouped : JobQueue::Job::Kind::Write, apply, {}, size};
  const http::Response response = insist(job);
  if (response.status == http::kOk) return;
  if (messages.size() > 1) {
    for (const Message& message : messages) take({&message, 1}, bridge, skipped);
    return;
  }
  skip(messages[0], response.body);
  commands.clear();
  insist(job);
}

void Bridges::follow(Bridge& bridge, Bookmark bookmark) {
  struct Dropped {};
  const auto checkNeed = [&] {
    checkStop();
    if (bridge.isDropped) throw Dropped{};
  };
  const auto countFailure = [&] {
    ++bridge.failures;
    bridge.isConnected = false;
  };
  const RetryPolicy retryPolicy{{}, checkNeed, durable_.say, countFailure};
  const std::unique_ptr<Source> source = bridge.address.connector->openSource(
      bridge.address, durable_.options().setup.settings.remote, bookmark, retryPolicy);
  while (true) {
    std::vector<Message> messages;
    try {
      messages = source->next();
      checkNeed();
    } catch (const Dropped&) {
      return source->leave();
    }
    bridge.isConnected = true;
    bridge.lag = static_cast<std::int64_t>(source->backlog() + messages.size());
    for (auto first = messages.begin(); first != messages.end();) {
      const auto end = std::max(first + 1, std::find_if(first, messages.end(), isRuleFile));
      const std::span<const Message> together(std::exchange(first, end), end);
      std::set<std::uint64_t> skipped;
      take(together, bridge, skipped);
      bridge.setAside += skipped.size();
      bridge.messages += together.size() - skipped.size();
      bridge.lag -= std::ssize(together);
    }
  }
}

Bridges::Bundle Bridges::nextBundle(const Bridge& bridge, std::span<const Journal::Number> settled,
                                    Journal::Number searched) {
  // Another sink's backlog is passed over in parts, so that the engine's thread is not held.
  constexpr std::size_t kMostSearched = 4096;
  std::vector<std::pair<Journal::Number, std::string>> letters;
  Bundle bundle;
  const auto exchange = [&](DurableEngine& durable) {
    for (const Journal::Number number : settled) durable.journal.removeFromOutbox(number);
    letters.clear();
    bundle.searched = searched;
    std::size_t seen = 0;
    durable.journal.forEachInOutbox(searched, [&](Journal::Number number, std::string_view bytes) {
      if (bridge.targets.contains(targetOfLetter(bytes))) letters.emplace_back(number, bytes);
      bundle.searched = number;
      return ++seen < kMostSearched && letters.size() < kMostLetters;
    });
    bundle.isAtEnd = letters.empty() && seen < kMostSearched;
    return http::Response();
  };
  insist({JobQueue::Job::Kind::Grouped, exchange});
  for (auto& [number, bytes] : letters) {
    Letter letter;
    Archive::reading(nullptr, std::move(bytes))(letter);
    letter.message.id = fmt::format("{}-{}-{:x}", sender_, number, checksumOf(letter.message.body));
    bundle.numbers.push_back(number);
    bundle.messages.push_back(std::move(letter.message));
  }
  return bundle;
}

void Bridges::deliver(Bridge& bridge) {
  const auto checkTime = [this] {
    if (std::chrono::steady_clock::now() >= sendsUntil_.load()) throw Stopped{};
  };
  ResultCourier courier(bridge.address, durable_.options().setup.settings.remote,
                        {{}, checkTime, durable_.say, [&] { ++bridge.failures; }});
  // Only the first letters can have been on their way when an earlier process ended.
  std::size_t doubtful = kMostLetters;
  std::vector<Journal::Number> settled;
  for (Journal::Number searched = 0;; checkTime()) {
    const bool isLast = isStopping_ && reading_ == 0;
    const Bundle bundle = nextBundle(bridge, settled, searched);
    settled.clear();
    searched = bundle.searched;
    if (!bundle.isAtEnd) {
      for (std::size_t i = 0; i < bundle.messages.size() && doubtful > 0; ++i, --doubtful)
        courier.doubt(bundle.messages[i]);
      settled = send(bundle, courier, bridge);
      continue;
    }
    if (isLast) return;
    doubtful = 0;
    std::unique_lock lock(mutex_);
    while (!std::exchange(bridge.hasLetters, false) && !isStopping_) changed_.wait_for(lock, 100ms);
  }
}

std::vector<Journal::Number> Bridges::send(const Bundle& bundle, ResultCourier& courier, Bridge& bridge) {
  std::vector<Journal::Number> settled;
  const auto remove = [&](DurableEngine& durable) {
    for (const Journal::Number number : settled) durable.journal.removeFromOutbox(number);
    return http::Response();
  };
  for (std::size_t next = 0; next < bundle.messages.size();) {
    // The sink may wait long for the rest, and a restart meanwhile should not have to doubt these.
    if (!settled.empty()) insist({JobQueue::Job::Kind::Grouped, remove});
    settled.clear();
    const std::size_t count = courier.sendSome(std::span(bundle.messages).subspan(next));
    for (const std::size_t end = next + count; next < end; ++next) settled.push_back(bundle.numbers[next]);
    bridge.messages = courier.delivered();
    bridge.setAside = courier.setAside();
    bridge.lag -= std::ssize(settled);
  }
  return settled;
}

}  // namespace weir::engine
