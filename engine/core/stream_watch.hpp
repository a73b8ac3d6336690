#pragma once

#include "engine/core/options.hpp"
#include "engine/inspect/lint.hpp"
#include "engine/runtime/runtime.hpp"

namespace weir::engine {

/// Finds mistakes that show in the shape of a stream: rules that read the default graph while all events are in named
/// graphs, or the other way round, and events that nothing removes.
class StreamWatch {
 public:
  StreamWatch(const Runtime& runtime, Lint& lint) : runtime_(runtime), lint_(lint) {}

  /// For all data, by whatever way it comes.
  void noteGraphs(std::span<const Quad> quads, bool isBackground);
  /// After that, for a unit of an input. Returns true once, when the stream has become long enough for ofLongStream().
  bool noteUnit(std::span<const Quad> quads, const InputOptions& options);

  /// These give warnings.
  std::vector<std::string> ofLongStream(const std::string& inputName, const InputOptions& options);
  std::vector<std::string> ofEndedStream();
  /// For inputs that have only been checked: whether running on them would make the store grow without end.
  std::vector<std::string> ofGrowthToCome() const;

 private:
  bool mayGrow() const { return lint_.hasStandingRules() && !lint_.anyRuleDeletes(); }

  const Runtime& runtime_;
  Lint& lint_;
  std::uint64_t events_ = 0;   ///< blocks of a named graph
  std::uint64_t unnamed_ = 0;  ///< units before the first of those
  bool hasDefaultGraph_ = false;
  bool hasNamedGraph_ = false;
  bool keepsEvents_ = false;
  bool hasTimes_ = false;
};

}  // namespace weir::engine
