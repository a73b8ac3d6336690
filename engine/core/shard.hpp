#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "engine/core/engine.hpp"
#include "engine/core/result_log.hpp"

namespace weir::engine {

/// What the shards need to know of an input.
struct Intake {
  InputOptions options;
  std::shared_ptr<const UnitPolicy> policy;
  std::string name;
};

/// Some work for all shards, which each reads, and the logs that they write of it.
struct Parcel {
  static constexpr std::size_t kAll = SIZE_MAX;
  /// A unit, or without an intake the task.
  struct Step {
    std::size_t owner = kAll;  ///< the other shards only hear its time
    const Intake* intake = nullptr;
    TermPack::Stretch quads = {};
    std::optional<Nanoseconds> time = {};
    bool isTimeNumeric = false;
    std::uint64_t line = 0;
    std::uint64_t column = 0;

    bool isFor(std::size_t shard) const { return owner == shard || owner == kAll; }
  };

  std::vector<Step> steps;
  std::function<void(Engine&)> task;
  TermPack terms;
  std::vector<std::shared_ptr<const Intake>> intakes;  ///< those of the steps
  std::vector<ResultLog> logs;                         ///< by shard
  ResultLog witnessLog;
};

/// An engine on a thread of its own, which works through parcels. After a failure it passes over all further work.
class Shard {
 public:
  Shard(std::size_t number, const Engine& model);
  Shard(const Shard&) = delete;
  Shard& operator=(const Shard&) = delete;
  ~Shard();

  /// The parcel must not change until it is done.
  void send(Parcel& parcel);
  /// Whether it has done this many parcels, after waiting for that up to `patience`.
  bool hasDone(std::uint64_t parcels, std::chrono::milliseconds patience);
  /// Only while it has done all parcels.
  Engine& engine() { return engine_; }

 private:
  void run();
  void work(Parcel& parcel);
  void prefetchAfter(std::size_t step, const Parcel& parcel) const;
  void process(const Parcel::Step& step, const Parcel& parcel);

  std::size_t number_;
  Engine engine_;
  ResultRecorder recorder_{engine_.runtime()};
  Attachment results_ = engine_.attach(recorder_);
  Attachment messages_ = engine_.onMessage([this](const std::string& message) { recorder_.onMessage(message); });
  const Intake* intake_ = nullptr;  ///< whose options it has adopted
  TermPack::Ids known_;
  Epoch knownIn_ = 0;  ///< those have no root
  std::vector<Quad> quads_;
  parser::Place place_;
  bool hasFailed_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Parcel*> waiting_;
  std::uint64_t done_ = 0;
  bool isStopping_ = false;
  std::thread thread_;
};

}  // namespace weir::engine
