#pragma once

#include <map>
#include <memory>
#include <set>

#include "engine/rdf/root.hpp"
#include "engine/runtime/collection_schedule.hpp"
#include "engine/runtime/failures.hpp"
#include "engine/time/jump_hold.hpp"
#include "engine/time/reorder_buffer.hpp"

namespace weir::engine {

/// The engine without its inputs and outputs: takes rules and units, and tells an observer what follows.
/// After an Error it can go on: the agenda has been dropped, and no step is half made.
class Runtime final : private Host {
 public:
  struct TimeOptions {
    bool isUsed = false;  ///< if not, nobody looks for a time in any unit
    bool followsWall = false;
    Nanoseconds lateness = 0;
    std::optional<Nanoseconds> maxJump;
    std::optional<Nanoseconds> holdJump;
    std::optional<Nanoseconds> wall;  ///< stands in for real time
  };
  struct Counters {
    std::uint64_t units = 0;
    std::uint64_t quads = 0;
    std::uint64_t late = 0;
    std::uint64_t strays = 0;  ///< those of the late ones that --hold-jump has set aside, since the start
    bool hasRemoved = false;   ///< a policy has, since the start
  };

  Runtime(Observer& observer, Outside& outside);

  /// Each of these ends with `execute`.
  void load(const RuleFile& file);
  void load(RuleFile&& file);
  void revise(const RuleFile& file, const KeptRules& kept);
  void unload(const std::string& name);
  void update(const RuleFile& file);
  /// One step. A quad that is asserted already only loses its deadline, which no rule notices.
  void change(std::vector<Quad> deletes, std::vector<Quad> inserts);
  /// The same, as a unit of an input.
  void patch(std::vector<Quad> deletes, std::vector<Quad> inserts);
  void execute();
  /// Returns the number of solutions.
  std::uint64_t query(const RuleFile& file);

  /// Takes the quads. Throws SyntaxError for a unit that is too far ahead; `place` is only for messages.
  void submit(std::vector<Quad>& quads, const std::shared_ptr<const UnitPolicy>& unitPolicy,
              const parser::Place& place);
  /// At the end of an input: processes the units that are held back.
  void release();
  /// Visits the quads, the policy and the time of each unit that is held back.
  template <class Visit>
  void forEachHeldUnit(const Visit& visit) const {
    const auto show = [&](const Unit& unit) {
      if (unit.unitPolicy) visit(unit.quads, *unit.unitPolicy, unit.stamp.time);
    };
    for (const auto& entry : reordering_.held()) show(entry.second);
    std::ranges::for_each(jumps_.waiting, show);
  }
  void advanceTo(Nanoseconds target);
  /// Moves the clock either way, and forgets that any later time has come. Held units that are too far ahead of it to
  /// wait on are taken as late.
  Timeline::Losses resetClock(Nanoseconds target);
  /// Moves the clock as a unit of this time would, which has gone to another worker.
  void hearOf(const Stamps::Stamp& stamp);
  /// The same for a shard, whose clock stops at the time of every unit, as that of one engine with all units does.
  void keepPace(Nanoseconds instant, bool isNumeric);
  /// Under --clock=wall: brings the clock up to real time.
  void tick();
  /// Whether anything would come of that but a later clock.
  bool isTickDue();
  /// Throws the SyntaxError of submit() for a unit of this stamp. `latest` is that of the units that are to come before
  /// it, and is brought up to date.
  void checkJump(const Stamps::Stamp& stamp, std::optional<Nanoseconds>& latest, const parser::Place& place);
  /// Frees the terms that nothing holds.
  void collect(Generation generation = Generation::All);
  /// A point at which every term in use has a root. Collects if that is due.
  void safepoint();

  /// All that the rule files do not determine. To be called between units.
  void save(Archive& archive);
  /// On a runtime that has had nothing yet.
  void restore(std::span<const RuleFile> files, Archive& archive);
  /// Only what RuleBook::save() wrote, on any runtime.
  void restoreRules(std::span<const RuleFile> files, Archive& archive);

  using Host::isPollDue;
  Dictionary& terms() { return database.terms; }

  Database database;
  Timeline timeline{database};
  Executor executor;
  RuleBook rules{database, timeline, executor};
  TimeOptions time;
  Counters counters;
  bool warnsOfErrors = false;  ///< --warn-on-errors
  /// If set, a unit, a stop of the clock or an unloading that fails is reported to this, and what comes after it still
  /// happens.
  std::function<void(const Error&)> onFailure;
  /// With onFailure: whether the other rules go on within the unit too.
  bool isolatesRules = true;

 private:
  struct Unit {
    std::vector<Quad> quads;
    std::shared_ptr<const UnitPolicy> unitPolicy;  ///< null for another shard's, of which only the time is held
    Stamps::Stamp stamp;
    bool wasHeld = false;
    std::string place = {};  ///< only while it waits under --hold-jump

    void mark(Marks& marks) const {
      markAll(quads, marks);
      marks.add(stamp.term);
    }
  };

  struct Added {
    Quad quad;
    RowId row;
  };

  Id now() override;
  std::vector<Tuple> callService(const operation::Service& call, std::span<const Id> request) override;
  std::shared_ptr<Node> makeEventNode(Network& network, const Plan& plan) override;
  void onExpressionError(const std::string& rule, const Expr& expr, const Id* row) override;
  void poll() override;

  template <class Work>
  void guarded(const Work& work);
  template <class Work>
  void surviving(const Work& work);
  void warnOnce(const std::string& topic, const std::string& message);
  void takeFailures(std::vector<Failure> failures);
  void submitTimed(const parser::Place& place);
  // runtime_jumps.cpp
  bool isJump(Nanoseconds instant) const;
  void submitUnlessJump(const parser::Place& place);
  void resubmit(Unit unit);
  void setStraysAside();
  void processAsLate(Unit unit);
  void releaseUpTo(Nanoseconds limit);
  Nanoseconds wallTime() const;
  bool isAheadOfWall(Nanoseconds instant) const;
  void transferOwn(Archive& archive);
  void transferHeldUnits(Archive& archive);
  static void transferUnit(Archive& archive, Unit& unit);
  void moveClock(Nanoseconds target, Id term);
  void passTime(Nanoseconds instant);
  void process(bool isStray = false);
  void applyPolicy(bool isLate);
  bool takesUnitSingly() const {
    return database.takesQuadsSingly() && !unit_.stamp.time && !unit_.unitPolicy->isBackground;
  }
  bool isSeenOnlyByRules() const;
  std::size_t assertUnit(std::optional<Nanoseconds> deadline);
  void add(bool isLate);
  void remove();

  Outside& outside_;
  Unit unit_;
  FlatBuffer<Added> added_;  ///< what the unit's `add` has asserted, for its `remove`
  ReorderBuffer<Unit> reordering_;
  JumpHold<Unit> jumps_;
  FailureLedger ledger_{database, rules};
  std::set<std::string> warned_;
  CollectionSchedule collections_{database.store};
  bool isSuperseded_ = false;  ///< under --latest-by, a newer unit has the key of this one, which does not stay
  bool isRefusable_ = false;   ///< a unit is being applied whose sender still waits for the answer
  Id now_ = id::kUnbound;
  std::uint64_t nowStep_ = UINT64_MAX;
};

}  // namespace weir::engine
