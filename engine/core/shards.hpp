#pragma once

#include "engine/core/result_merger.hpp"
#include "engine/core/shard_pool.hpp"
#include "engine/io/unit_reader.hpp"

namespace weir::engine {

/// Spreads the units of an engine's inputs over several other engines, by the engine's partitioning
/// property. That engine, the lead, goes on reading and writing, and is the witness that ResultMerger needs: it gets
/// the rules, the units without a key, and the time. While it has shards, change it only through everywhere().
class Shards final : private ResultSink {
 public:
  using Task = std::function<void(Engine&)>;

  /// The lead must be configured, and have had nothing yet.
  Shards(Engine& lead, std::size_t count);
  Shards(const Shards&) = delete;
  Shards& operator=(const Shards&) = delete;
  ~Shards() override;

  /// The sink gets the lead's ids.
  Attachment attach(ResultSink& sink) { return Attachment::to(merger_.sinks, &sink); }
  /// Does this to the lead and to every shard, and gives the results of all work so far.
  void everywhere(const Task& task);
  /// Gives the results of all work so far, unless a failure or an interruption has been thrown.
  void drain();
  /// Gives the warnings that `ask` draws from every shard that has had a unit of its own.
  void review(const Task& ask);
  /// Answers on the union of the shards' stores.
  void query(const RuleFile& file);
  /// That union, in the lead's ids.
  std::vector<Quad> quads() { return gatherInto(lead_.terms()); }
  /// The shards' own; none while any has work to do.
  std::vector<const Runtime*> runtimes();
  std::uint64_t lateUnits();

  /// For Input: passes on the unit that the reader has just read.
  void take(const std::shared_ptr<const Intake>& intake, UnitReader& reader);

 private:
  void onStart(const RuleInfo& rule) override;
  void onPrefix(const std::string& prefix, const std::string& iri) override;
  void flush() override;

  void follow(const std::shared_ptr<const Intake>& intake, UnitReader& reader);
  std::uint32_t ownerOf(const Value& key) const;
  /// Whose the reader's unit is, and when it happened. Throws SyntaxError if that is too far ahead.
  Parcel::Step stepOf(const Intake& intake, UnitReader& reader);
  Parcel& open();
  /// Adds a step to the open parcel, and lets the lead's results count for it.
  void add(const Parcel::Step& step);
  /// Does the lead's own part of the last step.
  template <class Work>
  void witness(const Work& work);
  void send();
  /// Gives the results of the oldest parcel. Without `waits`, returns false if that is not done.
  bool receive(bool waits);
  void whileIdle();
  std::vector<Quad> gatherInto(Dictionary& terms);

  Engine& lead_;
  Rooted<Id> property_;
  std::size_t prefixes_ = 0;  ///< how many the lead knew when the property was expanded
  ResultMerger::Say say_;
  ResultMerger merger_;
  ResultRecorder recorder_;
  std::vector<Attachment> attachments_;
  std::vector<bool> hasOwnUnits_;
  std::uint64_t reviewedAt_ = 0;
  bool hasFailed_ = false;
  bool isInStep_ = false;

  std::unique_ptr<Parcel> open_;
  std::vector<std::unique_ptr<Parcel>> spare_;
  ShardPool pool_;
};

}  // namespace weir::engine
