#pragma once

#include <chrono>
#include <memory>

#include "engine/core/options.hpp"

namespace weir::engine {

class Engine;
struct Intake;

/// A text in memory, as an input.
struct InputText {
  std::string_view text;  ///< it must outlast the input
  std::string name;       ///< for messages
  GraphFormat format = GraphFormat::TriG;
  std::optional<std::uint64_t> scope = {};  ///< texts with the same one share their blank nodes
};

/// A file, a pipe, standard input or an http address, as an input.
struct InputFile {
  std::string location;
  std::optional<GraphFormat> format;  ///< else by the reply's media type, or TriG
  /// If not, it is read on a thread of its own, and reading gives up instead of waiting. For one of several live
  /// inputs.
  bool waits = true;
};

/// An input that an engine is reading, unit by unit. It must not outlast the engine. The engine must have adopted its
/// options while its units are processed.
class Input {
 public:
  /// These throw Error.
  Input(Engine& engine, const InputFile& file, InputOptions options);
  Input(Engine& engine, const InputText& text, InputOptions options);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const std::string& name() const { return name_; }
  const InputOptions& options() const { return options_; }

  /// Reads a unit and processes it. Returns false at the end, or if the input is starved. Throws SyntaxError for a
  /// malformed unit, unless the options say to skip those.
  bool take();
  void takeAll() {
    while (take()) continue;
  }
  /// Whether an input that does not wait has nothing more just now.
  bool isStarved() const { return reader_->isStarved(); }

  /// The first half of take().
  bool read();
  /// The unit that has been read.
  std::vector<Quad>& quads() { return reader_->quads(); }
  bool isPatch() const { return reader_->isPatch(); }
  /// Its time, if it has one.
  std::optional<Nanoseconds> time();
  /// Under --replay, waits until the unit is due. With `movesClock`, timeouts and the like come meanwhile, each when it
  /// is due. process() does that by itself.
  void awaitTurn(bool movesClock);
  /// The second half of take().
  void process();
  /// Instead of process(): only notes the unit for the warnings.
  void check();

 private:
  void start(std::unique_ptr<parser::PieceReader> reader, bool isLineBased, bool waits, std::uint64_t& scopes);
  void skip(const parser::SyntaxError& error);
  bool passesShapes();
  bool isForAnotherWorker();
  void endIdleElement();

  Engine& engine_;
  InputOptions options_;
  std::string name_;
  std::shared_ptr<const UnitPolicy> unitPolicy_;
  std::shared_ptr<const Intake> intake_;  ///< if the engine has shards
  std::uint64_t ownScopes_ = 0;
  bool isShared_ = false;    ///< with other workers, so that only one partition of it is for this one
  bool hasHadTime_ = false;  ///< under --replay
  bool isAwaited_ = false;   ///< take() is reading it
  std::optional<std::chrono::steady_clock::time_point> silentSince_;
  std::unique_ptr<UnitReader> reader_;
};

}  // namespace weir::engine
