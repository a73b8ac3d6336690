#include "engine/core/input.hpp"

#include <filesystem>

#include "engine/core/engine.hpp"
#include "engine/core/shards.hpp"
#include "engine/io/look_ahead.hpp"
#include "engine/io/read_ahead.hpp"

namespace weir::engine {
namespace {

/// Lets a long document be interrupted while it is being read.
class PolledReader final : public parser::PieceReader {
 public:
  PolledReader(std::unique_ptr<parser::PieceReader> inner, std::function<void()> poll)
      : inner_(std::move(inner)), poll_(std::move(poll)) {}

  bool next(parser::Piece& piece) override {
    poll_();
    return inner_->next(piece);
  }
  bool isReady() override { return inner_->isReady(); }

 private:
  std::unique_ptr<parser::PieceReader> inner_;
  std::function<void()> poll_;
};

}  // namespace

Input::Input(Engine& engine, const InputFile& file, InputOptions options)
    : engine_(engine), options_(std::move(options)), name_(displayName(file.location)) {
  const EngineOptions& whole = engine.options();
  // INSTANS takes a quad at a time unless it is told otherwise. An event that is removed, or has a time, must be whole.
  const bool needsWholeEvents = options_.policy.has(Policy::Operation::Remove) || engine.runtime_.time.isUsed;
  if (whole.instans && !options_.isUnitChosen && !needsWholeEvents) options_.unit = UnitKind::Single;
  isShared_ = whole.partitioning.own && whole.partitioning.count > 0 && !options_.isBackground;

  std::optional<GraphFormat> format = file.format;
  const OpenReader open = [&](const OnWait& wait) {
    return engine.readerOf(file.location, format, options_, wait, true);
  };
  const OnWait onWait = [this] {
    if (isAwaited_) endIdleElement();
    engine_.whileWaiting();
  };
  const bool isThreaded = (whole.threads > 1 || !file.waits) && !isRemote(file.location);
  std::unique_ptr<parser::PieceReader> reader = isThreaded ? readAhead(open, onWait) : open(onWait);
  std::error_code ignored;
  if (file.waits && !isPipe(file.location) && std::filesystem::is_regular_file(file.location, ignored))
    reader = lookingAhead(std::move(reader), engine.terms());
  start(std::move(reader), format == GraphFormat::NQuads, file.waits, engine.naming_.scopes);
}

Input::Input(Engine& engine, const InputText& text, InputOptions options)
    : engine_(engine), options_(std::move(options)), name_(text.name), ownScopes_(text.scope.value_or(0)) {
  const bool hasOwnScope = text.scope && !options_.scopesBlanksToUnit;
  start(makePieceReader(std::make_unique<parser::StringSource>(text.text), text.format,
                        engine.readerOptions(name_, fileIriOf(name_), options_),
                        {&engine.options().contexts, &engine.options().remote}),
        text.format == GraphFormat::NQuads, true, hasOwnScope ? ownScopes_ : engine.naming_.scopes);
}

void Input::start(std::unique_ptr<parser::PieceReader> reader, bool isLineBased, bool waits, std::uint64_t& scopes) {
  if (options_.unit == UnitKind::Document)
    reader = std::make_unique<PolledReader>(std::move(reader), [this] { engine_.poll(); });
  UnitReader::Options reading{options_.unit,
                              engine_.graphOf(options_),
                              options_.scopesBlanksToUnit,
                              [this](const auto& prefix, const auto& iri) { engine_.addPrefix(prefix, iri); },
                              [this](const std::string& warning) { engine_.say(warning); },
                              isLineBased,
                              waits,
                              options_.topic,
                              true};
  reader_ = std::make_unique<UnitReader>(std::move(reader), std::move(reading), engine_.terms(), scopes);
  unitPolicy_ = engine_.unitPolicyOf(options_);
  if (engine_.shards_ != nullptr) intake_ = std::make_shared<const Intake>(Intake{options_, unitPolicy_, name_});
}

void Input::skip(const parser::SyntaxError& error) {
  if (!options_.skipsErrors) throw error;
  ++engine_.skipped_;
  engine_.say(error.what());
  engine_.safepoint();
}

bool Input::read() {
  while (true) {
    try {
      const bool hasUnit = reader_->next();
      if (!hasUnit && options_.replay && !options_.isBackground && !isStarved() && !hasHadTime_)
        engine_.say(name_ +
                    ": warning: no unit had a time, so --replay has not waited; --time-property names the property");
      if (hasUnit && options_.replay && !hasHadTime_) hasHadTime_ = time().has_value();
      return hasUnit;
    } catch (const parser::SyntaxError& error) {
      skip(error);
    }
  }
}

std::optional<Nanoseconds> Input::time() {
  if (options_.isBackground) return {};
  const Stamps& stamps = engine_.runtime_.timeline.stamps;
  // Shards skim for the time only if the engine goes by it.
  if (!engine_.runtime_.time.isUsed) reader_->finishSkimmed();
  if (reader_->skimmed() == nullptr) return stamps.stampOf(quads()).time;
  Nanoseconds time = 0;
  return stamps.timeAmong(reader_->found(), time) != nullptr ? std::optional(time) : std::nullopt;
}

/// Such a unit still tells the time.
bool Input::isForAnotherWorker() {
  Runtime& runtime = engine_.runtime_;
  const Partitioning shares = engine_.partitioning();
  const auto partition = shares.partitionOf(quads(), runtime.terms().iri(shares.property), runtime.terms());
  if (!partition || partition == shares.own) return false;
  if (runtime.time.isUsed) runtime.hearOf(runtime.timeline.stamps.stampOf(quads()));
  return true;
}

void Input::awaitTurn(bool movesClock) {
  const std::optional<Nanoseconds> due = options_.replay ? time() : std::nullopt;
  if (!due || !options_.replay) return;
  Pacer& pacer = engine_.pacer_;
  // A stray time must not hold the stream up for years.
  for (const std::optional<Nanoseconds>& most : {options_.maxJump, options_.holdJump}) {
    const std::optional<Nanoseconds> latest = std::max(pacer.latest(), engine_.runtime_.timeline.clock());
    if (most && latest && *due - *latest > *most) return;
  }
  const auto waitFor = [&](Nanoseconds instant) {
    pacer.waitFor(instant, *options_.replay, [&] { engine_.whileWaiting(); });
  };
  while (const std::optional<Nanoseconds> stop =
             movesClock ? engine_.runtime_.timeline.nextStop(*due - 1) : std::nullopt) {
    waitFor(*stop);
    engine_.runtime_.advanceTo(*stop);
  }
  waitFor(*due);
}

bool Input::passesShapes() {
  try {
    const parser::Place& place = reader_->place();
    engine_.screen(quads(), isPatch() ? &reader_->deletes() : nullptr, *unitPolicy_,
                   place.line > 0 ? place : parser::Place{name_});
    return true;
  } catch (const parser::SyntaxError& error) {
    skip(error);
    return false;
  }
}

void Input::process() {
  if (engine_.screensUnits() && !passesShapes()) return;
  if (isPatch()) {
    if (intake_) throw UsageError(name_ + ": RDF Patch cannot be shared among --shards; use one engine");
    return engine_.applyPatch(std::move(reader_->deletes()), std::move(quads()));
  }
  // Where units may be held back, the clock must not pass them.
  if (options_.replay)
    awaitTurn(!intake_ && options_.lateness == 0 && !options_.holdJump && !engine_.options().followsWall);
  try {
    if (intake_) return engine_.shards_->take(intake_, *reader_);
    engine_.noteUnit(quads(), options_, name_);
    if (isShared_ && isForAnotherWorker()) return engine_.safepoint();
    engine_.runtime_.submit(quads(), unitPolicy_, reader_->place());
  } catch (const parser::SyntaxError& error) {
    skip(error);
  }
}

void Input::check() {
  if (!quads().empty()) {
    engine_.noteQuads(quads(), options_.isBackground);
    engine_.stream_.noteUnit(quads(), options_);
    if (!options_.isBackground) engine_.runtime_.timeline.noteMissed(quads(), unitPolicy_->channel, time().has_value());
  }
  engine_.safepoint();
}

bool Input::take() {
  isAwaited_ = true;
  const bool hasUnit = read();
  isAwaited_ = false;
  if (hasUnit) {
    silentSince_.reset();
    process();
  } else if (isStarved()) {
    endIdleElement();
  }
  return hasUnit;
}

/// An element that has its graph and its time does not wait for more statements through a pause in a live input.
void Input::endIdleElement() {
  constexpr std::chrono::milliseconds kPause{100};
  if (!engine_.runtime_.timeline.stamps.stampOf(reader_->statementsInHand()).time) return;
  const auto now = std::chrono::steady_clock::now();
  if (!silentSince_) silentSince_ = now;
  if (now - *silentSince_ < kPause) return;
  silentSince_.reset();
  reader_->endElement();
  process();
}

}  // namespace weir::engine
