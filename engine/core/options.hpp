#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/partitioning.hpp"
#include "engine/io/service_client.hpp"
#include "engine/io/unit_reader.hpp"
#include "engine/runtime/policy.hpp"
#include "engine/time/pattern_node.hpp"

namespace weir::engine {

/// A mistake in the options or in the arguments of a call.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// For reading again what was within the limits of its day.
constexpr parser::Limits kNoLimits{UINT64_MAX / 2, UINT32_MAX / 2, UINT32_MAX, UINT64_MAX / 2};

/// How one input is read and processed. An IRI in these may be relative or prefixed; see expand().
struct InputOptions {
  std::string base;       ///< empty for each file's own IRI
  std::string directory;  ///< what a relative IRI in these options resolves against if there is no base
  std::string graph;      ///< where the input's default graph goes; empty for the default graph
  UnitKind unit = UnitKind::Block;
  bool isUnitChosen = false;  ///< if not, INSTANS's default may stand in for `unit`
  Policy policy;
  bool isBackground = false;  ///< its times are ignored
  bool withdraws = true;      ///< a queued instance goes when its solution does
  bool skipsErrors = false;
  bool scopesBlanksToUnit = false;
  parser::RowOptions rows;
  std::optional<std::string> channel;
  std::vector<std::string> timeProperties;
  Nanoseconds timeUnit = kSecond;                         ///< what a time that is a number counts
  std::vector<std::pair<std::string, Nanoseconds>> ttls;  ///< by class; an empty one is any
  std::vector<std::string> latestBy;
  Nanoseconds lateness = 0;
  std::optional<Nanoseconds> maxJump;
  std::optional<Nanoseconds> holdJump;
  std::optional<double> replay;  ///< the multiple of its own speed at which its units are taken

  std::string topic;  ///< of the MQTT message that the input is

  /// Whether time or later units take its units away.
  bool retiresUnits() const { return !ttls.empty() || !latestBy.empty(); }
  /// The IRI that one of these options means. Every front end expands its options here.
  std::string expand(const std::string& written, const Prefixes& prefixes) const;
  /// `rows`, with its base expanded and the time properties filled in.
  parser::RowOptions rowOptions(const Prefixes& prefixes) const;
  /// The same options, for a document of background knowledge.
  InputOptions asBackground() const;
};

/// What holds for the engine as a whole.
struct EngineOptions {
  parser::Limits limits;
  std::uint64_t regexSteps = Evaluator::Options{}.regexSteps;
  std::optional<std::uint64_t> maxFirings;
  std::uint64_t maxPartialMatches = PatternBoard{}.mostPartial;
  RemoteAccess remote;
  jsonld::ContextLibrary contexts;
  ServiceClient::Options service;
  Partitioning partitioning;
  std::uint64_t threads = 1;
  bool instans = false;
  bool reportsChanges = false;
  bool reportsTimes = false;
  bool usesTime = false;  ///< even if no rule does
  bool followsWall = false;
  bool warnsOfErrors = false;
  bool failsOnInconsistency = false;
  bool rejectsViolations = false;  ///< --on-violation=reject
  bool isRepeatable = false;       ///< see Network::isRepeatable; an engine that is to be saved needs it
};

}  // namespace weir::engine
