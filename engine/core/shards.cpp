#include "engine/core/shards.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cassert>

#include "engine/rdf/triple_terms.hpp"

namespace weir::engine {

Shards::Shards(Engine& lead, std::size_t count)
    : lead_(lead),
      property_(lead.terms()),
      say_(lead.hasMessageHandler() ? lead.messageHandlers_.back() : printMessage),
      merger_(lead.terms(), say_),
      recorder_(lead.runtime()),
      hasOwnUnits_(count),
      pool_(lead, count) {
  assert(lead.shards_ == nullptr);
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
  if (open_) pool_.send(std::move(open_));
}

bool Shards::receive(bool waits) {
  std::unique_ptr<Parcel> parcel = pool_.receive(waits);
  if (!parcel) return false;
  spare_.push_back(std::move(parcel));
  // Nothing may follow the results that a failure cuts off.
  hasFailed_ = true;
  merger_.merge(spare_.back()->logs, spare_.back()->witnessLog);
  hasFailed_ = false;
  return true;
}

void Shards::drain() {
  if (hasFailed_ || lead_.isInterrupted()) return;
  send();
  while (pool_.parcelsOut() > 0) receive(true);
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
  open_->steps.put(step);
}

Parcel& Shards::open() {
  if (open_) return *open_;
  if (spare_.empty()) spare_.push_back(std::make_unique<Parcel>(pool_.size()));
  open_ = std::move(spare_.back());
  spare_.pop_back();
  open_->clear();
  return *open_;
}

void Shards::everywhere(const Task& task) {
  drain();
  if (hasFailed_) return;
  lead_.poll();
  for (std::size_t number = 0; number < pool_.size(); ++number) {
    pool_.engine(number).naming_.prefixes = lead_.prefixes();
    pool_.engine(number).runtime_.rules.nextNumber = lead_.runtime_.rules.nextNumber;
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

/// Workers must agree with other programs on a checksum. Shards need not, and this is quicker.
std::uint32_t Shards::ownerOf(const Value& key) const {
  const Hash hash =
      key.isTriple() ? Dictionary::hashText(spellingOf(key, lead_.terms())) : Dictionary::hashText(key.text());
  return hash % static_cast<std::uint32_t>(pool_.size());
}

Parcel::Step Shards::stepOf(const Intake& intake, UnitReader& reader) {
  Parcel::Step step{.intake = &intake};
  if (intake.options.isBackground) return step;
  Runtime& runtime = lead_.runtime_;
  Dictionary& terms = lead_.terms();
  const Stamps& stamps = runtime.timeline.stamps;
  const Value* time = nullptr;
  if (reader.skimmed() == nullptr) {
    const std::vector<Quad>& quads = reader.quads();
    const auto key = std::ranges::find(quads, *property_, [](const Quad& quad) { return quad[kPredicate]; });
    if (key != quads.end()) step.owner = ownerOf(terms[(*key)[kObject]]);
    if (const Stamps::Stamp stamp = runtime.time.isUsed ? stamps.stampOf(quads) : Stamps::Stamp{}; stamp.time) {
      step.time = *stamp.time;
      time = &terms[stamp.term];
    }
  } else {
    const std::span<const PropertyValue> found = reader.found();
    const auto key = std::ranges::find(found, *property_, &PropertyValue::property);
    if (key != found.end()) step.owner = ownerOf(key->value);
    if (runtime.time.isUsed) time = stamps.timeAmong(found, step.time);
  }
  step.hasTime = time != nullptr;
  step.isTimeNumeric = step.hasTime && time->isNumeric();
  if (std::optional<Nanoseconds> latest; step.hasTime && runtime.time.maxJump)
    runtime.checkJump({step.time, terms.intern(*time)}, latest, reader.place());
  return step;
}

void Shards::take(const std::shared_ptr<const Intake>& intake, UnitReader& reader) {
  constexpr std::size_t kMostSteps = 1024;
  constexpr std::size_t kMostBytes = std::size_t{256} << 10U;
  follow(intake, reader);
  Runtime& runtime = lead_.runtime_;
  const parser::Place& place = reader.place();
  const Parcel::Step step = stepOf(*intake, reader);
  Parcel::Share& share = open_->shareOf(step.owner);
  const parser::Piece* piece = reader.skimmed();
  const std::size_t quads = piece != nullptr ? piece->quads.size() : reader.quads().size();
  const std::size_t before = share.bytes();
  share.units.put({place.line, place.column, piece != nullptr});
  piece != nullptr ? share.pieces.add(*piece, reader.scope())
                   : share.stretches.push_back(share.terms.add(reader.quads(), lead_.terms()));
  open_->bytes += share.bytes() - before;
  add(step);
  const bool isFull = open_->steps.size() >= kMostSteps || open_->bytes >= kMostBytes;
  if (isFull) send();
  witness([&] {
    if (step.owner == Parcel::kAll) {
      reader.finishSkimmed();
      return runtime.submit(reader.quads(), intake->policy, place);
    }
    hasOwnUnits_[step.owner] = true;
    ++runtime.counters.units;
    runtime.counters.quads += quads;
    if (step.hasTime) runtime.keepPace(step.time, step.isTimeNumeric);
  });
  while (isFull && pool_.parcelsOut() > 0 && receive(pool_.parcelsOut() > ShardPool::kDepth)) continue;
  runtime.safepoint();
}

void Shards::review(const Task& ask) {
  drain();
  if (hasFailed_ || lead_.isInterrupted()) return;
  const bool hasAny = std::find(hasOwnUnits_.begin(), hasOwnUnits_.end(), true) != hasOwnUnits_.end();
  // The counts in a warning differ from shard to shard; its place does not.
  const auto placeOf = [](const std::string& warning) { return warning.substr(0, warning.find(": warning: ")); };
  std::optional<std::vector<std::string>> common;
  for (std::size_t number = 0; number < pool_.size(); ++number) {
    if (hasAny && !hasOwnUnits_[number]) continue;
    std::vector<std::string> own;
    Engine& engine = pool_.engine(number);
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
  for (std::size_t number = 0; number < pool_.size(); ++number) {
    Engine& shard = pool_.engine(number);
    TermPack pack;
    TermPack::Ids known;
    std::vector<Quad> own;
    pack.unpack(pack.add(shard.quads(), shard.terms()), terms, known, own);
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
  if (open_ || pool_.parcelsOut() > 0) return all;
  for (std::size_t number = 0; number < pool_.size(); ++number) all.push_back(&pool_.engine(number).runtime());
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
