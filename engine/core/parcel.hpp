#pragma once

#include <functional>
#include <memory>

#include "engine/core/options.hpp"
#include "engine/core/piece_pack.hpp"
#include "engine/core/result_log.hpp"

namespace weir::engine {

class Engine;

/// What the shards need to know of an input.
struct Intake {
  InputOptions options;
  std::shared_ptr<const UnitPolicy> policy;
  std::string name;
};

/// Some work for all shards, which each reads, and the logs that they write of it.
struct Parcel {
  static constexpr std::uint32_t kAll = UINT32_MAX;

  /// What every shard hears of a unit. Without an intake it is the task.
  struct Step {
    Nanoseconds time = 0;
    const Intake* intake = nullptr;
    std::uint32_t owner = kAll;
    bool hasTime = false;
    bool isTimeNumeric = false;
  };
  /// What its owner gets besides.
  struct Unit {
    std::uint64_t line = 0;
    std::uint64_t column = 0;
    bool isPiece = false;  ///< as it was parsed; if not, the lead has made its quads
  };
  /// The units of one owner, in the order of their steps.
  struct Share {
    Conveyor<Unit> units;
    PiecePack pieces;
    std::vector<TermPack::Stretch> stretches;
    TermPack terms;

    std::size_t bytes() const { return pieces.bytes() + terms.bytes(); }
    void clear() {
      units.clear();
      pieces.clear();
      stretches.clear();
      terms.clear();
    }
  };

  explicit Parcel(std::size_t shards) : shares(shards), logs(shards) {}

  Share& shareOf(std::uint32_t owner) { return owner == kAll ? common : shares[owner]; }
  void clear() {
    steps.clear();
    for (Share& share : shares) share.clear();
    common.clear();
    bytes = 0;
    intakes.clear();
    for (ResultLog& log : logs) log.clear();
    witnessLog.clear();
  }

  Conveyor<Step> steps;
  std::function<void(Engine&)> task;
  std::vector<Share> shares;  ///< by shard
  Share common;
  std::size_t bytes = 0;                               ///< of all those
  std::vector<std::shared_ptr<const Intake>> intakes;  ///< those of the steps
  std::vector<ResultLog> logs;                         ///< by shard
  ResultLog witnessLog;
};

}  // namespace weir::engine
