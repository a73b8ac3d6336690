#include "engine/core/shards.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cassert>

namespace weir::engine {

Shards::Shards(Engine& lead, std::size_t count)
    : lead_(lead),
      partitioning_{{}, count, {}},
      property_(lead.terms()),
      say_(lead.hasMessageHandler() ? lead.messageHandlers_.back() : printMessage),
      merger_(lead.terms(), say_),
      recorder_(lead.runtime()),
      hasOwnUnits_(count) {
  assert(lead.shards_ == nullptr);
  for (std::size_t number = 0; number < count; ++number) shards_.push_back(std::make_unique<Shard>(number, lead));
  attachments_.push_back(lead.attach(*this));
  attachments_.push_back(lead.attach(recorder_));
  attachments_.push_back(lead.onIdle([this] { whileIdle(); }));
  attachments_.push_back(lead.onMessage([this](const std::string& message) {
    if (isInStep_) recorder_.onMessage(message);
    say_(message);
  }));
  lead.shards_ = this;
}

Shards::~Shards() { lead_.shards_ = nullptr; }

void Shards::onStart(const RuleInfo& rule) {
  merger_.addRule(rule);
  for (ResultSink* sink : merger_.sinks) sink->onStart(rule);
}

void Shards::onPrefix(const std::string& prefix, const std::string& iri) {
  for (ResultSink* sink : merger_.sinks) sink->onPrefix(prefix, iri);
}

void Shards::flush() {
  for (ResultSink* sink : merger_.sinks) sink->flush();
}

void Shards::send() {
  if (!open_) return;
  sent_.push_back(std::move(open_));
  for (const auto& shard : shards_) shard->send(*sent_.back());
}

bool Shards::receive(bool waits) {
  constexpr std::chrono::milliseconds kPatience{50};
  for (const auto& shard : shards_) {
    while (!shard->hasDone(received_ + 1, waits ? kPatience : kPatience.zero())) {
      if (!waits) return false;
      lead_.poll();
    }
  }
  ++received_;
  spare_.push_back(std::move(sent_.front()));
  sent_.pop_front();
  // Nothing may follow the results that a failure cuts off.
  hasFailed_ = true;
  merger_.merge(spare_.back()->logs, spare_.back()->witnessLog);
  hasFailed_ = false;
  return true;
}

void Shards::drain() {
  if (hasFailed_ || lead_.isInterrupted()) return;
  send();
  while (!sent_.empty()) receive(true);
}

void Shards::whileIdle() {
  constexpr std::uint64_t kUnitsBetweenReviews = 1000;
  drain();
  flush();
  if (lead_.runtime_.counters.units < reviewedAt_ + kUnitsBetweenReviews) return;
  reviewedAt_ = lead_.runtime_.counters.units;
  review([](Engine& engine) { engine.review(false); });
}

void Shards::add(const Parcel::Step& step) {
  recorder_.startStep(open_->witnessLog, open_->steps.size());
  open_->steps.push_back(step);
}

Parcel& Shards::open() {
  if (open_) return *open_;
  if (spare_.empty()) spare_.push_back(std::make_unique<Parcel>());
  open_ = std::move(spare_.back());
  spare_.pop_back();
  open_->steps.clear();
  open_->terms.clear();
  open_->intakes.clear();
  open_->logs.resize(shards_.size());
  for (ResultLog& log : open_->logs) log.clear();
  open_->witnessLog.clear();
  return *open_;
}

void Shards::everywhere(const Task& task) {
  drain();
  if (hasFailed_) return;
  lead_.poll();
  for (const auto& shard : shards_) {
    shard->engine().naming_.prefixes = lead_.prefixes();
    shard->engine().runtime_.rules.nextNumber = lead_.runtime_.rules.nextNumber;
  }
  open().task = task;
  add({});
  send();
  witness([&] { task(lead_); });
  drain();
}

template <class Work>
void Shards::witness(const Work& work) {
  isInStep_ = true;
  try {
    work();
  } catch (...) {
    isInStep_ = false;
    throw;
  }
  isInStep_ = false;
}

void Shards::follow(const std::shared_ptr<const Intake>& intake, UnitReader& reader) {
  std::vector<std::shared_ptr<const Intake>>& intakes = open().intakes;
  const bool isKnown = std::find(intakes.begin(), intakes.end(), intake) != intakes.end();
  if (isKnown && prefixes_ == lead_.prefixes().size()) return;
  if (!isKnown) intakes.push_back(intake);
  prefixes_ = lead_.prefixes().size();
  *property_ = lead_.terms().iri(lead_.partitioning().property);
  if (intake->options.isBackground) return;
  std::vector<Id> wanted{*property_};
  if (lead_.runtime_.time.isUsed) {
    const std::vector<Id>& times = lead_.runtime_.timeline.stamps.timeProperties();
    wanted.insert(wanted.end(), times.begin(), times.end());
  }
  reader.skimFor(wanted);
}

void Shards::take(const std::shared_ptr<const Intake>& intake, UnitReader& reader) {
  constexpr std::size_t kMostSteps = 2048;
  constexpr std::size_t kMostBytes = std::size_t{256} << 10U;
  constexpr std::size_t kMostSent = 16;
  follow(intake, reader);
  Runtime& runtime = lead_.runtime_;
  Dictionary& terms = lead_.terms();
  const parser::Place& place = reader.place();
  Parcel::Step step{.intake = intake.get(), .line = place.line, .column = place.column};
  if (!intake->options.isBackground) {
    step.owner = partitioning_.partitionOf(reader.quads(), *property_, terms).value_or(Parcel::kAll);
    const Stamps::Stamp stamp = runtime.time.isUsed ? runtime.timeline.stamps.stampOf(reader.quads()) : Stamps::Stamp{};
    std::optional<Nanoseconds> latest;
    runtime.checkJump(stamp, latest, place);
    step.time = stamp.time;
    step.isTimeNumeric = terms[stamp.term].isNumeric();
  }
  const parser::Piece* skimmed = reader.skimmed();
  step.quads = skimmed != nullptr ? open_->terms.add(*skimmed) : open_->terms.add(reader.quads(), terms);
  add(step);
  const bool isFull = open_->steps.size() >= kMostSteps || open_->terms.bytes() >= kMostBytes;
  if (isFull) send();
  witness([&] {
    if (step.owner == Parcel::kAll) {
      reader.finishSkimmed();
      return runtime.submit(reader.quads(), intake->policy, place);
    }
    hasOwnUnits_[step.owner] = true;
    ++runtime.counters.units;
    runtime.counters.quads += step.quads.cells.size / Quad().size();
    if (step.time) runtime.keepPace(*step.time, step.isTimeNumeric);
  });
  while (isFull && !sent_.empty() && receive(sent_.size() > kMostSent)) continue;
  runtime.safepoint();
}

void Shards::review(const Task& ask) {
  drain();
  if (hasFailed_ || lead_.isInterrupted()) return;
  const bool hasAny = std::find(hasOwnUnits_.begin(), hasOwnUnits_.end(), true) != hasOwnUnits_.end();
  // The counts in a warning differ from shard to shard; its place does not.
  const auto placeOf = [](const std::string& warning) { return warning.substr(0, warning.find(": warning: ")); };
  std::optional<std::vector<std::string>> common;
  for (std::size_t number = 0; number < shards_.size(); ++number) {
    if (hasAny && !hasOwnUnits_[number]) continue;
    std::vector<std::string> own;
    Engine& engine = shards_[number]->engine();
    const Attachment listening = engine.onMessage([&](const std::string& warning) { own.push_back(warning); });
    ask(engine);
    if (!common) common = own;
    std::erase_if(*common, [&](const std::string& warning) {
      return std::none_of(own.begin(), own.end(),
                          [&](const auto& other) { return placeOf(other) == placeOf(warning); });
    });
  }
  for (const std::string& warning : common.value_or(std::vector<std::string>())) say_(warning);
}

std::vector<Quad> Shards::gatherInto(Dictionary& terms) {
  drain();
  lead_.poll();
  std::vector<Quad> all;
  for (const auto& shard : shards_) {
    TermPack pack;
    TermPack::Ids known;
    std::vector<Quad> own;
    pack.unpack(pack.add(shard->engine().quads(), shard->engine().terms()), terms, known, own);
    all.insert(all.end(), own.begin(), own.end());
  }
  boost::unordered_flat_set<Quad> seen;
  std::erase_if(all, [&](const Quad& quad) { return !seen.insert(quad).second; });
  return all;
}

void Shards::query(const RuleFile& file) {
  Engine whole;
  whole.configure(lead_.options(), lead_.defaults());
  const Attachment warnings = whole.onMessage(say_);
  std::vector<Quad> all = gatherInto(whole.terms());
  whole.push(all, InputOptions().asBackground(), file.name);
  RuleInfo rule = RuleInfo::of(file.rules.front());
  rule.file = file.name;
  rule.isQuery = true;
  rule.number = whole.runtime_.rules.nextNumber = lead_.runtime_.rules.nextNumber++;
  onStart(rule);
  ResultLog log;
  ResultRecorder recorder(whole.runtime());
  recorder.startStep(log, 0);
  const Attachment results = whole.attach(recorder);
  whole.query(file);
  merger_.replay(log);
}

std::vector<const Runtime*> Shards::runtimes() {
  std::vector<const Runtime*> all;
  if (open_ || !sent_.empty()) return all;
  for (const auto& shard : shards_) all.push_back(&shard->engine().runtime());
  return all;
}

std::uint64_t Shards::lateUnits() {
  const std::uint64_t witnessed = lead_.runtime_.counters.late;
  std::uint64_t late = witnessed;
  for (const Runtime* runtime : runtimes())
    late += runtime->counters.late - std::min(runtime->counters.late, witnessed);
  return late;
}

}  // namespace weir::engine
