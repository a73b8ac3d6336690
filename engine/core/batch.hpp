#pragma once

#include "engine/core/options.hpp"
#include "engine/rdf/root.hpp"
#include "engine/time/stamps.hpp"

namespace weir::engine {

class Engine;

/// All the units of one input, read before any is processed, so that the input can be taken or refused as a whole.
/// It must not outlast the engine.
class Batch {
 public:
  struct Unit {
    std::vector<Quad> quads;
    parser::Place place;
    Stamps::Stamp stamp;
    std::optional<std::vector<Quad>> deletes = {};  ///< only in a transaction of RDF Patch

    void mark(Marks& marks) const {
      markAll(quads, marks);
      if (deletes) markAll(*deletes, marks);
      marks.add(stamp.term);
    }
  };

  /// Has the engine adopt the options, and changes nothing else. `scope` is that of the blank nodes; an input of its
  /// own gets Engine::nextScope().
  Batch(Engine& engine, std::unique_ptr<parser::PieceReader> reader, GraphFormat format, const InputOptions& options,
        std::uint64_t scope);

  std::vector<Unit>& units() { return *units_; }
  /// What the reader has warned of.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Throws the SyntaxError that process() would for a unit, or `clock` after them, that is too far ahead.
  void checkJumps(std::optional<Nanoseconds> clock, const std::string& name) const;
  /// Under --on-violation=reject, throws Rejection if any unit would bring a violation.
  void screen();
  /// Processes the units, and calls `afterEach` with each, which by then has given up its quads.
  void process(const std::function<void(const Unit&)>& afterEach);

 private:
  Engine& engine_;
  Rooted<std::vector<Unit>> units_;
  std::vector<std::string> warnings_;
  std::shared_ptr<const UnitPolicy> unitPolicy_;
  std::uint64_t firstScope_;
  std::uint64_t lastScope_;
};

}  // namespace weir::engine
