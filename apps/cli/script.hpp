#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/connect/schemes.hpp"
#include "apps/durable/durable_engine.hpp"
#include "apps/server/options.hpp"
#include "engine/inspect/reporter.hpp"
#include "engine/io/outputs.hpp"

namespace weir::engine {

/// What the options to the left of an action have set.
struct ActionOptions : InputOptions {
  bool defersInputs = false;
  bool mergesInputs = false;
  std::vector<std::string> skippedRules = {};
  std::vector<std::string> onlyRules = {};

  /// A file's name, as given after --directory.
  std::string locate(const std::string& path) const;
};

struct ComposeOptions {
  std::string request;
  std::string plan;
  std::string rules;
};

struct TestOptions {
  std::vector<std::string> paths;
  bool records = false;
};

struct Action {
  enum class Kind { Rules, Shapes, Library, Query, Update, Input, Dump, Execute, Advance, Why, WhyNot };

  Kind kind;
  std::string value;  ///< a file, in most
  ActionOptions options;
  std::optional<GraphFormat> format;
  Nanoseconds time = 0;
  std::vector<Action> further = {};  ///< the other files of one shapes graph

  bool isStanding() const { return kind <= Kind::Library; }
  bool parsesRules() const { return kind <= Kind::Update; }
};

/// A command line, checked.
struct Script {
  enum class Subcommand { Run, Check, Explain, Print, Serve, Publish, Compose, Test, Validate };

  Subcommand command = Subcommand::Run;
  std::string text;  ///< to print
  EngineOptions settings;
  ActionOptions current;  ///< as the last option leaves it
  std::vector<Action> actions;
  OutputOptions outputs;
  ServerOptions server;
  DurableOptions state;      ///< only its folder and times
  std::string serverOption;  ///< the name of one of the options for those two, if any was given
  ComposeOptions compose;
  TestOptions tests;
  std::string destination;  ///< of `weir publish`
  std::string name = "weir";
  std::string timePath;
  std::string pagePath;
  std::string sizesPath;
  ReportKinds reports;
  std::optional<std::uint64_t> maxMemory;
  std::size_t shards = 0;
  bool showsStatistics = false;
  bool showsProgress = true;
  std::string explainedPass;  ///< or "all"
  bool explainsInDot = false;
  bool validates = false;  ///< it is a run for `weir validate`, whose last action is the query for the report
  bool reportsInTable = false;
  bool isPrelude = false;  ///< it sets up an embedded engine, whose input is yet to come
  std::vector<std::string> warnings;

  bool configuresEngine() const {
    return command != Subcommand::Print && command != Subcommand::Serve && command != Subcommand::Test;
  }
};

}  // namespace weir::engine
