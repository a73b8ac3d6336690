// The engine's options, and the way of its results and messages to the clients.
#include "engine/core/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <thread>

namespace weir::engine {

Engine::Engine()
    : services_(
          terms(), options_.remote, [this] { poll(); }, [this](const std::string& warning) { say(warning); }),
      queryLabels_{'q', static_cast<std::uint64_t>(wallClock())} {}

void Engine::configure(const EngineOptions& options, const InputOptions& defaults) {
  options_ = options;
  defaults_ = defaults;
  services_.options = options.service;
  diagnostics_.seesAllEvents = !options.partitioning.own;
  Database& database = runtime_.database;
  database.functions.setTimeUnit(defaults.timeUnit);
  database.evaluator.setOptions({options.limits.termSize, options.regexSteps, options.limits.nesting});
  if (options.maxFirings) database.guard.setLimit(*options.maxFirings);
  database.store.workers.hasHelper = options.threads > 1;
  database.network.isRepeatable = options.isRepeatable;
  runtime_.timeline.board.mostPartial = options.maxPartialMatches;
  runtime_.rules.reportsChanges = options.reportsChanges;
  runtime_.time.isUsed = runtime_.time.isUsed || options.usesTime;
  runtime_.time.followsWall = options.followsWall;
  runtime_.warnsOfErrors = options.warnsOfErrors;
}

void Engine::adopt(const InputOptions& input) {
  const auto idOf = [&](const std::string& name) {
    return name.empty() ? id::kUnbound : terms().iri(input.expand(name, prefixes()));
  };
  std::vector<Id> properties;
  std::transform(input.timeProperties.begin(), input.timeProperties.end(), std::back_inserter(properties), idOf);
  std::vector<std::pair<Id, Nanoseconds>> ttls;
  for (const auto& [type, duration] : input.ttls) ttls.emplace_back(idOf(type), duration);
  Stamps& stamps = runtime_.timeline.stamps;
  stamps.setTimeProperties(std::move(properties));
  stamps.setUnit(input.timeUnit);
  stamps.setTtls(std::move(ttls));
  std::vector<Id> keys;
  std::ranges::transform(input.latestBy, std::back_inserter(keys), idOf);
  runtime_.timeline.latest.setProperties(std::move(keys));
  runtime_.time.lateness = input.lateness;
  runtime_.time.maxJump = input.maxJump;
  runtime_.time.holdJump = input.holdJump;
  runtime_.database.agenda.withdraws = input.withdraws;
}

Partitioning Engine::partitioning() const {
  Partitioning expanded = options_.partitioning;
  if (!expanded.property.empty()) expanded.property = defaults_.expand(expanded.property, prefixes());
  return expanded;
}

parser::Options Engine::fileOptions(const std::string& name, const std::string& defaultBase,
                                    const InputOptions& input) const {
  return {name, input.base.empty() ? defaultBase : input.base, options_.instans, options_.limits};
}

void Engine::addPrefix(const std::string& prefix, const std::string& iri) {
  constexpr std::size_t kMostPrefixes = 256;
  Prefixes& known = naming_.prefixes;
  const auto isTaken = [&](const auto& entry) { return entry.first == prefix; };
  if (known.size() < kMostPrefixes && std::none_of(known.begin(), known.end(), isTaken))
    known.emplace_back(prefix, iri);
  for (ResultSink* sink : sinks_) sink->onPrefix(prefix, iri);
}

Attachment Engine::attach(ResultSink& sink) {
  if (sink.wantsSteps()) runtime_.database.addReaders();
  runtime_.database.reportsSteps = runtime_.database.reportsSteps || sink.wantsSteps();
  return Attachment::to(sinks_, &sink);
}

Attachment Engine::trace(Tracer& tracer) {
  assert(runtime_.database.agenda.tracer == nullptr);
  runtime_.database.addReaders();
  runtime_.database.agenda.tracer = &tracer;
  return Attachment([this] { runtime_.database.agenda.tracer = nullptr; });
}

Attachment Engine::onFailure(std::function<void(const Error&)> handler, bool isolatesRules) {
  assert(!runtime_.onFailure);
  runtime_.isolatesRules = isolatesRules;
  runtime_.onFailure = [this, report = std::move(handler)](const Error& error) {
    // Conclusions that were cut off half way could not be worked out again from a checkpoint.
    const Maintainer* maintainer = runtime_.database.existingMaintainer();
    if (maintainer != nullptr && maintainer->wasCutOff) throw error;
    report(error);
  };
  return Attachment([this] { runtime_.onFailure = {}; });
}

Attachment Engine::pulseEvery(std::chrono::milliseconds period) {
  auto thread = std::make_shared<std::jthread>([this, period](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex); !never.wait_for(lock, stop, period, [&] { return stop.stop_requested(); });)
      runtime_.isPollDue = true;
  });
  return Attachment([held = std::move(thread)]() mutable { held.reset(); });
}

Attachment Engine::pinWallClock(Nanoseconds time) {
  // NOW() is read once a step.
  ++runtime_.database.steps;
  return Attachment([this, before = std::exchange(runtime_.time.wall, time)] { runtime_.time.wall = before; });
}

void Engine::say(const std::string& message) {
  if (!messageHandlers_.empty()) return messageHandlers_.back()(message);
  printMessage(message);
}

void Engine::sayAll(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) say(message);
}

void Engine::noteQuads(std::span<const Quad> quads, bool isBackground) {
  diagnostics_.noteUnit(quads, isBackground);
  stream_.noteGraphs(quads, isBackground);
}

void Engine::noteUnit(std::span<const Quad> quads, const InputOptions& input, const std::string& name) {
  if (quads.empty()) return;
  noteQuads(quads, input.isBackground);
  if (stream_.noteUnit(quads, input)) sayAll(stream_.ofLongStream(name, input));
}

void Engine::review(bool isAtEnd) {
  reviewedAt_ = runtime_.counters.units;
  sayAll(diagnostics_.review(isAtEnd));
}

void Engine::reviewStream(bool foreseesGrowth) {
  sayAll(stream_.ofEndedStream());
  if (foreseesGrowth) sayAll(stream_.ofGrowthToCome());
}

void Engine::onStart(const RuleInfo& rule) {
  for (ResultSink* sink : sinks_) sink->onStart(rule);
}

void Engine::tellTime() {
  const Id time = runtime_.timeline.clockTerm();
  for (ResultSink* sink : sinks_) sink->onTime(time);
}

void Engine::onRow(const RuleInfo& rule, const Id* row, bool isAdded) {
  if (options_.reportsTimes) tellTime();
  for (ResultSink* sink : sinks_) sink->onRow(rule, row, isAdded);
}

void Engine::onBoolean(const RuleInfo& rule, bool answer) {
  if (options_.reportsTimes) tellTime();
  for (ResultSink* sink : sinks_) sink->onBoolean(rule, answer);
}

void Engine::onQuads(const RuleInfo& rule, std::span<const Quad> quads) {
  if (options_.reportsTimes) tellTime();
  for (ResultSink* sink : sinks_) sink->onQuads(rule, quads);
}

void Engine::onStep(std::span<const Change> changes) {
  for (ResultSink* sink : sinks_) sink->onStep(changes);
}

void Engine::endBatch() {
  for (ResultSink* sink : sinks_) sink->endBatch();
}

void Engine::flush() {
  for (ResultSink* sink : sinks_) sink->flush();
}

void Engine::onLateUnit(std::span<const Quad> quads) {
  for (ResultSink* sink : sinks_) sink->onLateUnit(quads);
}

void Engine::onInconsistency(const std::string& rule, std::span<const Quad> premises) {
  const TermWriter writer(terms());
  std::string message = fmt::format("inconsistency by rule \"{}\":", rule);
  for (const Quad& quad : premises) {
    if (!terms()[quad[kPredicate]].isWorking) message += "\n    " + writer.text(quad);
  }
  if (options_.failsOnInconsistency) throw Error(message);
  say(message);
}

void Engine::poll() {
  if (isInterrupted_) throw Interrupted();
  if (isUndoing_) return;
  for (const Hook& hook : pulseHooks_) hook();
}

void Engine::betweenSteps() {
  constexpr std::chrono::milliseconds kLongestDelay{100};
  poll();
  const auto now = std::chrono::steady_clock::now();
  if (now - lastFlush_ < kLongestDelay) return;
  lastFlush_ = now;
  flush();
}

void Engine::whileWaiting() {
  poll();
  tick();
  flush();
  // A live input has no end to wait for.
  constexpr std::uint64_t kUnitsBetweenReviews = 1000;
  if (shards_ == nullptr && runtime_.counters.units >= reviewedAt_ + kUnitsBetweenReviews) review(false);
  for (const Hook& hook : idleHooks_) hook();
}

void printMessage(const std::string& message) {
  // If standard error is broken, there is nobody left to tell.
  static_cast<void>(std::fputs((message + "\n").c_str(), stderr));
}

}  // namespace weir::engine
