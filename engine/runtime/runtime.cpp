#include "engine/runtime/runtime.hpp"

#include <fmt/format.h>

#include <boost/scope_exit.hpp>

#include "engine/base/checked.hpp"

namespace weir::engine {
namespace {

using Operation = Policy::Operation;

constexpr std::size_t kLargeUnit = 65536;
/// Under the wall clock every unit arrives a little after its time. Up to this much, it counts as on time.
constexpr Nanoseconds kTransit = 5 * kSecond;
constexpr Nanoseconds kYear5000 = 95'617'584'000 * kSecond;

}  // namespace

Runtime::Runtime(Observer& observer, Outside& outside)
    : database(*this, observer), executor(database, timeline, outside, [this] { safepoint(); }), outside_(outside) {
  database.onFailures = std::bind_front(&Runtime::takeFailures, this);
}

void Runtime::poll() {
  isPollDue.store(false, std::memory_order_relaxed);
  outside_.poll();
}

void Runtime::takeFailures(std::vector<Failure> failures) {
  for (Failure& failure : failures) ledger_.enter(failure);
  if (!executor.isolatesRules) throw Error(failures.front().message());
  // Refusing the unit is better than leaving a maintained rule suspended for good.
  const auto suspension = std::ranges::find(failures, Failure::Kind::Suspension, &Failure::kind);
  if (isRefusable_ && suspension != failures.end()) {
    database.maintainer().wasCutOff = true;
    throw Error(suspension->message());
  }
  std::set<std::string> told;
  for (const Failure& failure : failures) {
    if (told.insert(failure.message()).second) onFailure(Error(failure.message()));
  }
}

Id Runtime::now() {
  if (std::exchange(nowStep_, database.steps) != database.steps) {
    constexpr Nanoseconds kMicrosecond = 1000;
    Scratch scratch;
    now_ = terms().intern(
        makeInstant(Type::DateTime, (time.wall ? *time.wall : wallClock()) / kMicrosecond * kMicrosecond, 0, scratch));
  }
  return now_;
}

std::vector<Tuple> Runtime::callService(const operation::Service& call, std::span<const Id> request) {
  return outside_.callService(call, request);
}

std::shared_ptr<Node> Runtime::makeEventNode(Network& network, const Plan& plan) {
  return std::make_shared<PatternNode>(network, plan, timeline.board);
}

void Runtime::warnOnce(const std::string& topic, const std::string& message) {
  if (warned_.insert(topic).second) database.observer.onWarning(message);
}

void Runtime::onExpressionError(const std::string& rule, const Expr& expr, const Id* row) {
  if (!warnsOfErrors) return;
  const TermWriter writer(terms());
  std::vector<std::string> values;
  expr.forEachVariable([&](std::uint32_t variable) {
    values.push_back(row[variable] == id::kUnbound ? "unbound" : parser::excerpt(writer.text(row[variable])));
  });
  std::string part(expr.isVariable() ? "a variable" : ast::spelling(expr.op));
  if (expr.op == Op::Call) part = writer.text(expr.arguments[0].value);
  database.observer.onWarning(fmt::format("warning: rule \"{}\": an expression with {} has no value for: {}", rule,
                                          part, fmt::join(values, ", ")));
}

void Runtime::collect(Generation generation) {
  Marks marks = terms().startMarking(generation);
  database.mark(marks);
  timeline.mark(marks);
  executor.mark(marks);
  rules.mark(marks);

  marks.add(now_);
  unit_.mark(marks);
  for (const Added& added : added_) marks.addAll(added.quad);
  for (const auto& entry : reordering_.held()) entry.second.mark(marks);
  markAll(jumps_.waiting, marks);
  database.sweep(marks);
  collections_.note(marks);
}

void Runtime::safepoint() {
  if (const std::optional<Generation> generation = collections_.due()) collect(*generation);
  if (database.network.hasWorkedLong()) outside_.betweenSteps();
  if (database.network.isPollDue()) poll();
}

template <class Work>
void Runtime::guarded(const Work& work) {
  database.guard.reset(database.store.size());
  try {
    work();
    if (database.guard.isExceeded()) throw Error(database.guard.message());
  } catch (const Error&) {
    database.guard.reset(database.store.size());
    executor.abandon();
    database.observer.endBatch();
    throw;
  }
  database.observer.endBatch();
  safepoint();
}

template <class Work>
void Runtime::surviving(const Work& work) {
  if (!onFailure) return work();
  executor.isolatesRules = isolatesRules;
  BOOST_SCOPE_EXIT_ALL(&) { executor.isolatesRules = false; };
  try {
    work();
  } catch (const Error& error) {
    executor.abandon();
    onFailure(error);
  }
}

void Runtime::load(const RuleFile& file) {
  guarded([&] {
    rules.load(file);
    executor.run(Operation::Execute);
  });
}

void Runtime::load(RuleFile&& file) {
  guarded([&] {
    rules.load(std::move(file));
    executor.run(Operation::Execute);
  });
}

void Runtime::revise(const RuleFile& file, const KeptRules& kept) {
  guarded([&] {
    rules.revise(file, kept);
    executor.run(Operation::Execute);
  });
}

void Runtime::unload(const std::string& name) {
  surviving([&] {
    guarded([&] {
      rules.unload(name);
      executor.run(Operation::Execute);
    });
  });
}

void Runtime::update(const RuleFile& file) {
  guarded([&] {
    for (const ast::Rule& operation : file.rules) rules.runOnce(operation, file);
    database.guard.allow(database.store.size());
    executor.run(Operation::Execute);
  });
}

void Runtime::change(std::vector<Quad> deletes, std::vector<Quad> inserts) {
  guarded([&] {
    database.guard.allow(database.store.size() + inserts.size());
    executor.apply(std::move(deletes), std::move(inserts));
    executor.run(Operation::Execute);
  });
}

void Runtime::patch(std::vector<Quad> deletes, std::vector<Quad> inserts) {
  ++counters.units;
  counters.quads += deletes.size() + inserts.size();
  counters.hasRemoved = counters.hasRemoved || !deletes.empty();
  surviving([&] { change(std::move(deletes), std::move(inserts)); });
}

void Runtime::execute() {
  guarded([&] { executor.run(Operation::Execute); });
}

std::uint64_t Runtime::query(const RuleFile& file) {
  const std::uint64_t solutions = rules.runOnce(file.rules.front(), file);
  safepoint();
  return solutions;
}

/// Whether the unit in hand is gone again before anything but the ordinary rules could look at the store.
bool Runtime::isSeenOnlyByRules() const {
  const std::vector<Operation>& operations = unit_.unitPolicy->policy.operations;
  const auto removal = std::ranges::find(operations, Operation::Remove);
  return removal != operations.end() && std::find(removal, operations.end(), Operation::Add) == operations.end() &&
         !database.hasMaintainedRules() && !database.reportsSteps && database.agenda.tracer == nullptr &&
         !database.takesQuadsSingly();
}

/// Returns how many quads it has left out, because no rule would see them.
std::size_t Runtime::assertUnit(std::optional<Nanoseconds> deadline) {
  constexpr std::size_t kAhead = 16;
  const std::vector<Quad>& quads = unit_.quads;
  bool removes = unit_.unitPolicy->policy.has(Operation::Remove);
  LatestUnits& latest = timeline.latest;
  const bool mayReplace = !latest.properties().empty() && !unit_.unitPolicy->isBackground;
  if (LatestUnits::Keys keys = mayReplace ? latest.keysOf(quads) : LatestUnits::Keys(); !keys.empty()) {
    latest.note(keys);
    if (removes) {
      warnOnce("latest",
               "warning: --latest-by keeps no unit that the policy removes; read with --input instead of "
               "--input-events, or leave `remove` out of --rdf-operations");
    } else if (!latest.hasNewer(keys, unit_.stamp.time)) {
      latest.replace(std::move(keys), quads, unit_.stamp.time, deadline);
      return 0;
    } else {
      removes = isSuperseded_ = true;
      deadline.reset();
    }
  }
  const bool isSingly = takesUnitSingly();
  std::size_t skipped = 0;
  const bool skipsUnused = !deadline && isSeenOnlyByRules();
  for (std::size_t i = 0; i < quads.size(); ++i) {
    if (skipsUnused && !rules.usedOfInput().has(quads[i][kPredicate])) {
      ++skipped;
      continue;
    }
    if (i + kAhead < quads.size()) database.store.prefetch(quads[i + kAhead]);
    const RowId row = database.store.obtain(quads[i]);
    const bool wasAsserted = deadline ? database.assertUntil(row, *deadline) : database.assertRow(row, removes);
    if (removes && !wasAsserted) added_.push_back({quads[i], row});
    if (isSingly) database.endRoundAndStep();
  }
  return skipped;
}

void Runtime::add(bool isLate) {
  const std::vector<Quad>& quads = unit_.quads;
  const std::optional<Nanoseconds> deadline =
      unit_.stamp.time ? timeline.stamps.expiryOf(quads, *unit_.stamp.time) : std::nullopt;
  const bool hasEvents = unit_.stamp.time && !isLate && timeline.wantsEvents();
  std::vector<Quad> derived = hasEvents ? timeline.entailmentsOf(quads) : std::vector<Quad>();
  if (!quads.empty()) database.store.reserve(database.store.spaceOf(quads.back()[kGraph]), quads.size());
  const std::size_t skipped = assertUnit(deadline);
  database.guard.allow(database.store.size() + skipped);
  if (hasEvents) {
    database.derived = &derived;
    database.endRound();
    database.derived = nullptr;
    timeline.deliver(quads, derived, unit_.unitPolicy->channel);
  } else {
    if (!unit_.unitPolicy->isBackground) timeline.noteMissed(quads, unit_.unitPolicy->channel, isLate);
    const std::vector<Operation>& operations = unit_.unitPolicy->policy.operations;
    const bool isNeeded = std::count(operations.begin(), operations.end(), Operation::Add) > 1;
    if (quads.size() > kLargeUnit && !isNeeded) unit_.quads = std::vector<Quad>();
    database.endRound();
  }
  database.endStep();
}

void Runtime::remove() {
  const bool isSingly = takesUnitSingly();
  const auto removeQuad = [&](const Quad& quad, RowId row) {
    // A rule may have deleted it since, and its row may have gone to another quad.
    QuadKey(quad, kWholeQuad).matches(database.store[row].quad) ? database.retract(row) : database.remove(quad);
    if (isSingly) database.endRoundAndStep();
  };
  if (unit_.unitPolicy->policy.has(Operation::Add)) {
    for (const auto& [quad, row] : added_) removeQuad(quad, row);
  } else {
    for (const Quad& quad : unit_.quads) removeQuad(quad, 0);
  }
  database.endRoundAndStep();
}

void Runtime::applyPolicy(bool isLate) {
  const Policy& policy = unit_.unitPolicy->policy;
  Tracer* tracer = database.agenda.tracer;
  const std::size_t size = unit_.quads.size();
  ++counters.units;
  counters.quads += size;
  added_.clear();
  isSuperseded_ = false;
  try {
    guarded([&] {
      for (const Operation operation : policy.operations) {
        if (tracer != nullptr) tracer->onOperation(Policy::nameOf(operation), size);
        if (operation == Operation::Add) add(isLate);
        if (operation == Operation::Remove) {
          counters.hasRemoved = true;
          remove();
        }
        if (operation == Operation::Flush) {
          database.observer.endBatch();
          database.observer.flush();
        }
        if (Policy::executes(operation)) executor.run(operation);
      }
      if (!isSuperseded_) return;
      remove();
      executor.run(Operation::Execute);
    });
  } catch (const Error&) {
    if (policy.has(Operation::Remove) || isSuperseded_) remove();
    executor.abandon();
    throw;
  }
}

void Runtime::process(bool isStray) {
  const bool isLate = isStray || (unit_.stamp.time && unit_.stamp.time < timeline.clock());
  if (unit_.stamp.time && !isLate) moveClock(*unit_.stamp.time, unit_.stamp.term);
  isRefusable_ = !unit_.wasHeld;
  surviving([&] { applyPolicy(isLate); });
  isRefusable_ = false;
  // What was late, or made by rules, may be overdue already.
  if (timeline.stamps.hasTtl() && timeline.clock()) moveClock(*timeline.clock(), id::kUnbound);
  if (Tracer* tracer = database.agenda.tracer) tracer->onUnitDone();
}

void Runtime::moveClock(Nanoseconds target, Id term) {
  if (term != id::kUnbound) timeline.followStyleOf(term);
  while (const std::optional<Nanoseconds> stop = timeline.nextStop(target)) {
    surviving([&] {
      guarded([&] {
        timeline.stopAt(*stop);
        executor.run(Operation::Execute);
      });
    });
  }
  surviving([&] { timeline.moveTo(target, term); });
}

void Runtime::advanceTo(Nanoseconds target) {
  const auto isReached = [&](const Unit& unit) { return unit.stamp.time <= target; };
  for (auto& waiting = jumps_.waiting; std::ranges::any_of(waiting, isReached);) {
    const auto found = std::ranges::find_if(waiting, isReached);
    const Nanoseconds due = *found->stamp.time;
    reordering_.hold(due, std::move(*found));
    waiting.erase(found);
  }
  releaseUpTo(target);
  if (timeline.clock() > target) return;
  moveClock(target, id::kUnbound);
  surviving([&] { execute(); });
}

Timeline::Losses Runtime::resetClock(Nanoseconds target) {
  Rooted<std::vector<Unit>> ahead(terms(), reordering_.takeAfter(target + time.lateness));
  reordering_.newest = reordering_.isEmpty() ? target : std::max(target, reordering_.latest());
  Timeline::Losses losses;
  if (timeline.clock() > target) {
    surviving([&] {
      guarded([&] {
        losses = timeline.rewind(target);
        database.endRoundAndStep();
      });
    });
  }
  advanceTo(target);
  setStraysAside();
  for (Unit& unit : *ahead) processAsLate(std::move(unit));
  return losses;
}

void Runtime::hearOf(const Stamps::Stamp& stamp) {
  if (!stamp.time) return;
  std::optional<Nanoseconds> latest;
  checkJump(stamp, latest, {"another partition"});
  if (isAheadOfWall(*stamp.time)) return;
  if (stamp.term != id::kUnbound) timeline.followStyleOf(stamp.term);
  const Nanoseconds watermark = reordering_.advance(*stamp.time, time.lateness);
  releaseUpTo(watermark);
  if (timeline.clock() < watermark) moveClock(watermark, id::kUnbound);
}

void Runtime::keepPace(Nanoseconds instant, bool isNumeric) {
  if (instant <= timeline.clock()) return;
  timeline.showNumbers(isNumeric);
  const Nanoseconds watermark = reordering_.advance(instant, time.lateness);
  if (time.lateness == 0 && reordering_.isEmpty()) return passTime(instant);
  reordering_.hold(instant, {{}, nullptr, {instant}});
  releaseUpTo(watermark);
}

void Runtime::passTime(Nanoseconds instant) {
  moveClock(instant, id::kUnbound);
  if (timeline.isClockShown()) execute();
}

Nanoseconds Runtime::wallTime() const {
  constexpr Nanoseconds kMillisecond = 1'000'000;
  return (time.wall ? *time.wall : wallClock()) / kMillisecond * kMillisecond - time.lateness;
}

bool Runtime::isAheadOfWall(Nanoseconds instant) const {
  return time.followsWall && instant - time.lateness > wallTime() + kTransit;
}

void Runtime::tick() {
  if (time.followsWall) advanceTo(wallTime());
}

bool Runtime::isTickDue() {
  if (!time.followsWall) return false;
  const Nanoseconds target = wallTime();
  return reordering_.hasDue(target) || timeline.nextStop(target);
}

void Runtime::releaseUpTo(Nanoseconds limit) {
  while (reordering_.hasDue(limit)) {
    unit_ = reordering_.takeEarliest();
    unit_.wasHeld = true;
    unit_.unitPolicy ? process() : passTime(*unit_.stamp.time);
  }
}

void Runtime::release() {
  setStraysAside();
  if (!reordering_.isEmpty()) releaseUpTo(reordering_.latest());
  unit_ = {};
  added_ = FlatBuffer<Added>();
}

void Runtime::checkJump(const Stamps::Stamp& stamp, std::optional<Nanoseconds>& latest, const parser::Place& place) {
  if (!time.maxJump || !stamp.time) return;
  latest = std::max({latest, reordering_.newest, time.followsWall ? std::optional(wallTime()) : timeline.clock()});
  if (latest && *stamp.time - *latest > *time.maxJump) {
    throw parser::SyntaxError(
        place, fmt::format("{}: this unit's time, {}, is too far ahead of the clock (--max-jump){}", place.text(),
                           stamp.term == id::kUnbound ? "by Weir-Clock" : parser::excerpt(terms()[stamp.term].text()),
                           timeline.stamps.unitAdvice(stamp.term)));
  }
  latest = std::max(latest, stamp.time);
}

void Runtime::submitTimed(const parser::Place& place) {
  Nanoseconds& own = *unit_.stamp.time;
  const auto shown = [&] { return parser::excerpt(terms()[unit_.stamp.term].text()); };
  if (time.followsWall && own < timeline.clock() && *timeline.clock() - own <= kTransit) own = *timeline.clock();
  if (own > kYear5000 && terms()[unit_.stamp.term].isNumeric()) {
    warnOnce("seconds", fmt::format("{}: warning: the time {} is read as after the year 5000{}", place.text(), shown(),
                                    timeline.stamps.unitAdvice(unit_.stamp.term)));
  }
  if (isAheadOfWall(own)) {
    warnOnce("early", fmt::format("{}: warning: a unit of {} is ahead of real time, and is held until then",
                                  place.text(), shown()));
    const Nanoseconds due = own;
    reordering_.hold(due, std::exchange(unit_, {}));
    return;
  }
  if (own < timeline.clock()) {
    ++counters.late;
    warnOnce("late", fmt::format("{}: warning: a unit of {} is late, so windows and patterns do not get it; "
                                 "--lateness waits for such units, and outside a server --late-output keeps them",
                                 place.text(), shown()));
    database.observer.onLateUnit(unit_.quads);
    return process();
  }
  const Nanoseconds watermark = reordering_.advance(own, time.lateness);
  if (time.lateness == 0 && reordering_.isEmpty()) return process();
  const Nanoseconds key = own;
  reordering_.hold(key, std::exchange(unit_, {}));
  releaseUpTo(watermark);
}

void Runtime::submit(std::vector<Quad>& quads, const std::shared_ptr<const UnitPolicy>& unitPolicy,
                     const parser::Place& place) {
  tick();
  unit_.quads.swap(quads);
  quads.clear();
  unit_.wasHeld = false;
  if (unit_.unitPolicy != unitPolicy) unit_.unitPolicy = unitPolicy;
  unit_.stamp = time.isUsed && !unitPolicy->isBackground ? timeline.stamps.stampOf(unit_.quads) : Stamps::Stamp{};
  if (unit_.stamp.time) {
    std::optional<Nanoseconds> latest = timeline.clock();
    checkJump(unit_.stamp, latest, place);
    return time.holdJump || !jumps_.waiting.empty() ? submitUnlessJump(place) : submitTimed(place);
  }
  if (unit_.stamp.term != id::kUnbound) {
    warnOnce(
        "time",
        fmt::format(
            "{}: warning: {} is no xsd:dateTime or number of seconds, or is out of range, so its unit has no time{}",
            place.text(), parser::excerpt(TermWriter(terms()).text(unit_.stamp.term)),
            timeline.stamps.unitAdvice(unit_.stamp.term)));
  }
  process();
}

}  // namespace weir::engine
