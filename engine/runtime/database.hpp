#pragma once

#include <memory>

#include "engine/maintenance/maintainer.hpp"
#include "engine/plan/planner.hpp"
#include "engine/runtime/agenda.hpp"
#include "engine/runtime/instans_order.hpp"
#include "engine/time/timed_store.hpp"

namespace weir::engine {

/// The store with its networks and the agenda.
class Database final : public TimedStore {
 public:
  Database(Host& host, Observer& output);

  bool hasMaintainedRules() const override { return maintainer_ != nullptr; }
  void addConsequences(std::span<const Quad> triples, Id graph, std::vector<Quad>& out) override;
  void endRound() override;
  void endStep() override;
  /// From now on, each join and each rule counts its time.
  void startTiming();
  /// Made when the first maintained rule needs it.
  Maintainer& maintainer();
  /// For INSTANS's rules. From the first call on, quads are numbered, and takesQuadsSingly().
  Arrivals& arrivals();
  /// Whether each quad of a firing, and of a unit without a time, is to be a step of its own.
  bool takesQuadsSingly() const { return arrivals_ != nullptr; }
  void endRoundAndStep() {
    endRound();
    endStep();
  }
  /// Before something reads the store: brings in what @lazy rules conclude for it.
  void wakeFor(const Readership& readers = Readership::ofEverything());
  /// The same, for one that goes on reading.
  void addReaders(const Readership& readers = Readership::ofEverything());
  /// A server's rules never sleep, since to wake one would hold up all its clients.
  bool maySleep(const Dependencies& rule) const { return !network.isRepeatable && !readers_.sees(rule, terms); }
  /// The rows that the present round may have changed.
  TouchedRows& touched() { return touched_; }
  Maintainer* existingMaintainer() const { return maintainer_.get(); }
  void mark(Marks& marks);
  void sweep(Marks& marks);
  /// The asserted quads outside the engine's own graphs, with their deadlines. After reading, a round must follow.
  void transferQuads(Archive& archive);

  Evaluator evaluator{terms};
  Functions functions;

  FiringGuard guard;
  Agenda agenda;
  Network network;
  Observer& observer;
  std::vector<Quad>* derived = nullptr;  ///< if set, collects the conclusions that become visible
  std::uint64_t steps = 0;
  bool reportsSteps = false;  ///< to the observer
  /// Gets the failures of a step when it is complete, and may throw Error.
  std::function<void(std::vector<Failure>)> onFailures;
  bool isInRound = false;  ///< stays set if an exception has broken one off, after which nothing can go on

 private:
  bool isOrdinary(const Row& row) const;
  /// Tells whatever follows the rows that come and go, other than the network.
  void announce(std::span<const RowId> changed);

  std::unique_ptr<Maintainer> maintainer_;
  std::unique_ptr<Arrivals> arrivals_;
  Readership readers_;
  std::vector<Change> changes_;  ///< of the step so far
};

}  // namespace weir::engine
