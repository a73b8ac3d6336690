#include "apps/durable/durable_engine.hpp"

#include <fmt/core.h>

namespace weir::engine {

DurableEngine::DurableEngine(const DurableOptions& options, Say messages, const std::function<void()>& whileRestoring)
    : journal(options.folder), say(std::move(messages)), options_(options) {
  if (!journal.checkpointed()) {
    fill(whileRestoring);
    return;
  }
  recover(whileRestoring);
  if (options.fill)
    say(fmt::format("{}: going on from this state; the options that load files are for an empty one", options.folder));
  Setup setup = options.setup;
  const bool hasOtherOptions = setup.bytes() != machine_->setup.bytes();
  if (hasOtherOptions) {
    say(fmt::format(
        "{}: warning: the options for input, time or limits differ from those of the last start; the new ones hold",
        options.folder));
  }
  // This commit also completes a migration, so a state is of its old format until it has been read whole.
  if (hasOtherOptions || machine_->restoredVersion() < Archive::kVersion) {
    machine_->setup = std::move(setup);
    checkpoint();
    recover(whileRestoring);
  }
  commit();
}

void DurableEngine::fill(const std::function<void()>& whileRestoring) {
  machine_ = std::make_unique<StateMachine>(options_.setup);
  goLive();
  const Attachment pulse = engine().onPulse(whileRestoring);
  if (options_.fill) options_.fill(engine());
  // Whatever follows a command must follow the loading too.
  Command first{Command::Kind::Tick};
  first.received = wallClock();
  machine_->apply(first, {});
  checkpoint();
}

void DurableEngine::sharePrefixes() {
  const std::lock_guard lock(prefixesMutex_);
  if (prefixes_.size() != engine().prefixes().size()) prefixes_ = engine().prefixes();
}

parser::RowOptions DurableEngine::rowOptionsOf(std::size_t source) const {
  const std::lock_guard lock(prefixesMutex_);
  return options_.setup.inputOf(source).rowOptions(prefixes_);
}

void DurableEngine::recover(const std::function<void()>& whileRestoring) {
  const Clock::time_point start = Clock::now();
  pulsing_ = {};
  sending_ = {};
  outbox_.reset();
  machine_.reset();
  Journal::Number part = 0;
  machine_ = std::make_unique<StateMachine>(options_.setup, [&] { return journal.checkpointPart(part++); });
  const Clock::time_point restored = Clock::now();
  const Attachment pulse = whileRestoring ? engine().onPulse(whileRestoring) : Attachment();
  journal.forEachEntry(
      journal.checkpointed().value_or(0), [&](Journal::Number /*number*/, const Journal::Entry& entry) {
        Command command = Command::of(entry);
        machine_->apply(command, command.hasData() ? readPiecesAgain(command, machine_->setup) : Pieces());
        ++tallies.replayed;
        return true;
      });

  lastCheckpoint_ = (restored - start) / 4;
  sinceCheckpoint_ = Clock::now() - restored;
  goLive();
}

/// From here on, what the machine puts out is new.
void DurableEngine::goLive() {
  machine_->startResult = std::bind_front(&ResultFeeds::startResult, &feeds);
  machine_->onMessage = say;
  machine_->onPulse = [this] {
    if (onPulse) onPulse();
  };
  pulsing_ = engine().pulseEvery(std::chrono::milliseconds(50));
  openOutbox();
}

void DurableEngine::openOutbox() {
  sending_ = {};
  if (!Outbox::isNeeded(options_.outputs)) return;
  const auto owe = [this](const std::string& target, std::vector<Message> messages) {
    for (Message& message : messages) {
      // The address is looked up when it is sent: it may have a password, and may have changed by then.
      const auto paths = options_.outputs.byKind();
      Letter letter{std::ranges::find(paths, target, &OutputOptions::Named::second)->first, std::move(message)};
      Archive archive = Archive::writing(nullptr);
      archive(letter);
      journal.addToOutbox(archive.take());
    }
    hasLetters_ = true;
  };
  // The machine, which numbers the results, was attached first.
  const auto number = [this](const RuleInfo& rule) { return feeds.lastOf(rule.file); };
  sending_ = engine().attach(outbox_.emplace(options_.outputs, engine().partitioning(), machine_->sender,
                                             engine().terms(), engine().runtime().timeline.stamps, owe, number));
}

void DurableEngine::noteFeed(const Command& command) {
  if (command.kind == Command::Kind::Rules || command.kind == Command::Kind::Entailment ||
      command.kind == Command::Kind::Request)
    journal.setFeedEnd(command.name, {});
  if (command.kind != Command::Kind::Unload) return;
  journal.setFeedEnd(command.name, journalTime(command.received));
  ended_.push_back(command.name);
}

StateMachine::Outcome DurableEngine::apply(Command& command, const Pieces& pieces) {
  journal.begin();
  const Clock::time_point start = Clock::now();
  command.received = wallClock();
  const std::uint64_t firings = engine().runtime().executor.firings;
  StateMachine::Outcome outcome;
  try {
    outcome = machine_->apply(command, pieces);
  } catch (...) {
    // Posts share a transaction, but one that is refused has made no step.
    const bool hasPatches = outbox_ && outbox_->wantsSteps() && command.kind != Command::Kind::Events &&
                            command.kind != Command::Kind::Background;
    if (!machine_->isSpoilt() && (hasPatches || engine().runtime().executor.firings != firings)) discardResults();
    throw;
  }
  hasChanges_ = true;

  const std::optional<Journal::Number> latest = outcome.latest ? journalTime(*outcome.latest) : INT64_MIN;
  journal.append({journalTime(command.received), command.kind == Command::Kind::Events ? latest : std::nullopt,
                  command.head(), command.text});
  noteFeed(command);
  tallies.failures += outcome.failed;
  sinceCheckpoint_ += Clock::now() - start;
  return outcome;
}

StateMachine::Outcome DurableEngine::applyWithPast(Command& command, Nanoseconds from) {
  journal.begin();
  command.received = wallClock();
  const Journal::Number since = cutoff();
  StateMachine::Outcome outcome =
      machine_->applyWithPast(command, from, [&](const std::function<void(Command)>& visit) {
        journal.forEachInHistory(0, since, journalTime(from),
                                 [&](Journal::Number /*number*/, const Journal::Entry& entry) {
                                   visit(Command::of(entry));
                                   return true;
                                 });
      });
  hasChanges_ = true;
  noteFeed(command);
  writeCheckpoint();
  return outcome;
}

void DurableEngine::commit() {
  if (outbox_) outbox_->flush();
  feeds.store();
  tallies.commits += journal.commit() ? 1 : 0;
  hasChanges_ = false;
  sharePrefixes();
  feeds.publish();
  for (const std::string& name : std::exchange(ended_, {})) feeds.close(name);
  if (std::exchange(hasLetters_, false) && onLetters) onLetters();
}

void DurableEngine::discardResults() {
  journal.rollBack();
  feeds.discard();
  openOutbox();
}

void DurableEngine::rollBack() {
  journal.rollBack();
  feeds.discard();
  ended_.clear();
  if (std::exchange(hasChanges_, false) || machine_->isSpoilt()) recover(onPulse);
}

void DurableEngine::writeCheckpoint(bool dropsOldEntries) {
  const Clock::time_point start = Clock::now();
  sinceCheckpoint_ = {};
  journal.startCheckpoint();
  if (dropsOldEntries) journal.dropEntriesBefore(cutoff());
  machine_->save([&](std::string_view part) { journal.addToCheckpoint(part); });
  lastCheckpoint_ = Clock::now() - start;
  ++tallies.checkpoints;
}

void DurableEngine::checkpoint() {
  writeCheckpoint();
  commit();
}

bool DurableEngine::makeRoom(std::size_t bytes) {
  if (journal.hasRoomFor(bytes)) return true;
  try {
    journal.prune(cutoff());
    journal.commit();
    // The entries since the checkpoint can only go for a new one.
    bool isPastRetention = false;
    journal.forEachEntry(journal.checkpointed().value_or(0),
                         [&](Journal::Number /*number*/, const Journal::Entry& entry) {
                           isPastRetention = entry.received < cutoff();
                           return false;
                         });
    if (isPastRetention) writeCheckpoint(true);
    journal.commit();
  } catch (const DiskFull&) {
    journal.rollBack();
  }
  return journal.hasRoomFor(bytes);
}

void DurableEngine::tidy() {
  // Checkpoints take a tenth of the time at most, and a restart repeats at most the work of ten.
  constexpr int kWorkForACheckpoint = 10;
  constexpr std::chrono::milliseconds kBetweenPrunings{200};
  const std::chrono::milliseconds least = options_.checkpointAfter;
  const Clock::duration due =
      least.count() == 0 ? Clock::duration() : std::max<Clock::duration>(least, kWorkForACheckpoint * lastCheckpoint_);
  try {
    if (sinceCheckpoint_ > due) checkpoint();
    if (Clock::now() < nextPrune_) return;
    nextPrune_ = Clock::now() + kBetweenPrunings;
    journal.prune(cutoff());
    journal.commit();
  } catch (const StorageFailure& failure) {
    // Neither changes the machine, and the log still has all that it needs.
    journal.rollBack();
    nextPrune_ = Clock::now() + 50 * kBetweenPrunings;
    say(fmt::format("warning: {}", failure.what()));
  }
}

}  // namespace weir::engine
