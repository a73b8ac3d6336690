#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <map>

#include "engine/core/attachment.hpp"
#include "engine/core/loaded_file.hpp"
#include "engine/core/options.hpp"
#include "engine/core/pacer.hpp"
#include "engine/core/stream_watch.hpp"
#include "engine/inspect/diagnostics.hpp"

namespace weir::engine {

class Shards;
namespace shapes {
class ShapesGraph;
}  // namespace shapes

/// Thrown out of whatever is running after interrupt(). It is no Error, so nothing takes it for one and goes on.
struct Interrupted : std::exception {};

/// What a pulse hook throws to give up one call.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Writes a line to standard error.
void printMessage(const std::string& message);

/// A store with its standing rules: the one engine that the command line, the server, workers and the library drive.
/// Data comes in through an Input or a Batch, and results go out to the attached sinks. One thread at a time may use
/// it. Its functions throw Error, after which it can go on.
class Engine final : private Observer, private Outside {
 public:
  using MessageHandler = std::function<void(const std::string&)>;
  using Hook = std::function<void()>;
  /// Stands between the rules and SERVICE or LOAD: it may call `ask`, or give what an equal key has got before.
  using RemoteProxy =
      std::function<std::vector<Tuple>(const std::string& key, const std::function<std::vector<Tuple>()>& ask)>;

  /// The names that inputs and rule files have taken so far.
  struct Naming {
    std::uint64_t scopes = 0;  ///< of blank nodes
    Prefixes prefixes;         ///< the first declaration of a prefix holds
    void transfer(Archive& archive) { archive(scopes, prefixes); }
  };

  Engine();

  // Options.

  /// `defaults` are for the input that has no options of its own.
  void configure(const EngineOptions& options, const InputOptions& defaults);
  const EngineOptions& options() const { return options_; }
  const InputOptions& defaults() const { return defaults_; }
  /// Makes the clock and the agenda follow an input's options.
  void adopt(const InputOptions& input);
  const Prefixes& prefixes() const { return naming_.prefixes; }
  /// With its property expanded.
  Partitioning partitioning() const;
  parser::Options fileOptions(const std::string& name, const std::string& defaultBase, const InputOptions& input) const;
  void define(std::string_view iri, Function function) { runtime_.database.functions.define(iri, std::move(function)); }
  /// From now on LOAD reads no file of this machine.
  void forbidFiles() { loadsFiles_ = false; }

  // What a client attaches.

  Attachment attach(ResultSink& sink);
  Attachment trace(Tracer& tracer);
  /// The latest handler gets the warnings. Without any, they go to standard error.
  Attachment onMessage(MessageHandler handler) { return Attachment::to(messageHandlers_, std::move(handler)); }
  bool hasMessageHandler() const { return !messageHandlers_.empty(); }
  /// Called several times a second while the engine works or waits. To cancel the work, it throws what is no Error.
  Attachment onPulse(Hook hook) { return Attachment::to(pulseHooks_, std::move(hook)); }
  /// Has a thread see to it that the pulses come this often, even where single steps of the work are slow.
  Attachment pulseEvery(std::chrono::milliseconds period);
  /// Called while the engine waits for input.
  Attachment onIdle(Hook hook) { return Attachment::to(idleHooks_, std::move(hook)); }
  /// A unit, a stop of the clock or an unloading that fails is reported to this instead of being thrown, and what comes
  /// after it still happens. With `isolatesRules`, so does what the other rules have to do for it. A failure that
  /// leaves conclusions half made is thrown all the same.
  Attachment onFailure(std::function<void(const Error&)> handler, bool isolatesRules = true);
  Attachment routeRemoteCalls(RemoteProxy proxy) { return Attachment::to(proxies_, std::move(proxy)); }
  /// Lets `time` stand in for real time, so that what happens meanwhile can be replayed.
  Attachment pinWallClock(Nanoseconds time);

  // Rules and queries: engine_rules.cpp.

  /// Parses a text under the default options. `name` stands for it in messages.
  RuleFile parse(std::string_view text, const std::string& name, const std::string& base,
                 parser::Language language) const;
  /// Gives the warnings about a file's text, and lets options use its prefixes. With `isWatched`, its rules get the
  /// warnings that take data too.
  void announce(const RuleFile& file, bool isStanding, bool isWatched);
  /// Makes the rules of an announced file stand, and fires them on the store as it is.
  void start(const RuleFile& file);
  /// The same in less memory, since it takes the rules out of the file as it plans them, even if it then refuses one.
  void start(RuleFile&& file);
  /// announce() and start().
  void load(const RuleFile& file);
  /// Builds the rules' network, and fires nothing.
  void compile(const RuleFile& file, const PassObserver& onPass = {}) { runtime_.rules.load(file, onPass); }
  /// Only plans the rules, for the errors and warnings.
  void check(const RuleFile& file) { runtime_.rules.check(file); }
  /// Throws the Error for which load() would refuse the file outright, were the one of its name unloaded.
  void rehearse(const RuleFile& file) { runtime_.rules.rehearse(file); }
  /// Puts the file in the place of the loaded one of its name. The kept rules go on as they were.
  void revise(const RuleFile& file, const KeptRules& kept);
  /// Adds a file or an http address to a shapes graph.
  void readShapes(const std::string& location, const InputOptions& input, shapes::ShapesGraph& graph);
  /// Loads compiled shapes. In the same step, those of the same name go.
  void loadShapes(const RuleFile& file);
  void unload(const std::string& name);
  const std::list<LoadedFile>& files() const { return files_; }
  /// Null if there is none.
  const LoadedFile* fileNamed(const std::string& name) const;

  void update(const RuleFile& file) { runtime_.update(file); }
  /// Answers a query to the attached sinks, and gives the likely causes of an empty answer.
  void query(const RuleFile& file);
  /// Answers a query to this sink and handler alone, and leaves no trace that later results could show.
  void ask(const RuleFile& query, ResultSink& sink, const MessageHandler& onWarning);
  /// ask(), for the rows of a query that weir has written.
  void select(const std::string& query, const std::function<void(const RuleInfo&, const Id* row)>& onRow);

  // Data and time: engine_data.cpp.

  /// Processes the quads as one unit, and takes them.
  void push(std::vector<Quad>& quads, const InputOptions& input, const std::string& name);
  /// Where the options put the default graph of an input. Throws UsageError for one of the engine's own graphs.
  Id graphOf(const InputOptions& input);
  std::uint64_t nextScope() const { return naming_.scopes; }
  /// The malformed units that inputs have skipped.
  std::uint64_t skipped() const { return skipped_; }
  void execute() { runtime_.execute(); }
  /// Processes the units that are held back.
  void release() { runtime_.release(); }
  void advanceTo(Nanoseconds time);
  Timeline::Losses resetClock(Nanoseconds time) { return runtime_.resetClock(time); }
  /// Moves the clock as a unit of this time would, which has gone to another worker.
  void hearOf(std::optional<Nanoseconds> time) { runtime_.hearOf({time}); }
  /// Under the wall clock: brings the clock up to real time.
  void tick() { runtime_.tick(); }
  bool isTickDue() { return runtime_.isTickDue(); }
  /// For a client that waits for input by itself: lets real time pass, and flushes the sinks.
  void whileWaiting();
  /// For a client that has made terms and has no more use for them.
  void safepoint() { runtime_.safepoint(); }
  /// The same, and frees the terms that nothing holds even if that is not due.
  void collect() { runtime_.collect(); }

  // Warnings and inspection.

  void say(const std::string& message);
  /// Gives the warnings that are due. Before the end of the input, what may be yet to come gets none.
  void review(bool isAtEnd);
  /// After the last Input: gives the warnings about the shape of the stream. See StreamWatch.
  void reviewStream(bool foreseesGrowth);
  const Runtime& runtime() const { return runtime_; }
  Dictionary& terms() { return runtime_.terms(); }
  /// Visits the default graph's quads that queries see, and that agree with `pattern` where that is not unbound.
  void match(const Quad& pattern, const std::function<void(const Quad&)>& visit);
  /// The quads of any graph that queries see, and that agree with `pattern` where that is not unbound.
  std::vector<Quad> quadsLike(const Quad& pattern);
  /// Whether the default graph has this predicate. It costs a lookup.
  bool hasPredicate(Id predicate);
  /// All that queries see.
  std::vector<Quad> quads();
  /// What queries see in one graph. Here and in writeGraph(), an empty name is the default graph's.
  std::vector<Quad> quadsOf(const std::string& graph);
  /// Adds a document to a graph, or makes it all that the graph asserts, as background knowledge. That is one step,
  /// which changes only what differs, and is followed by `execute`.
  void writeGraph(const std::string& graph, std::unique_ptr<parser::PieceReader> document, bool replaces);
  std::string proofOf(const Quad& quad, const TermWriter& writer);
  std::string whyNot(const ast::Rule& rule, const RuleFile& file);
  /// From now on, each join and each rule counts its time.
  void startTiming() { runtime_.database.startTiming(); }

  // Cancelling, saving and restoring: engine_state.cpp.

  /// Makes the call under way, and all later ones, throw Interrupted. For any thread, and for a signal handler.
  void interrupt() { isInterrupted_ = true; }
  bool isInterrupted() const { return isInterrupted_; }
  /// Makes a pulse due. For any thread, and for a signal handler.
  void requestPulse() { runtime_.isPollDue = true; }
  /// Drops the agenda, and the changes that a cancelled update was about to make.
  void abandon() { runtime_.executor.abandon(); }
  /// Throws Interrupted, or what a pulse hook throws.
  void poll() override;

  /// Runs `work`, which makes an update or else loads or replaces `file`. If that throws Error, or an update Cancelled,
  /// its changes are taken back; see UndoLog. Only if that cannot be done is `isIntact` false afterwards, and restore()
  /// needed.
  void atomically(const std::optional<std::string>& file, const std::function<void()>& work, bool& isIntact);
  /// All but the options. The engine must be repeatable.
  void save(Archive& archive);
  /// On a configured engine that has had nothing yet. Format 1 keeps the naming elsewhere, so there it is given.
  void restore(Archive& archive, const Naming& ofFormat1);

 private:
  friend class Backfill;
  friend class Batch;
  friend class Input;
  friend class Shard;
  friend class Shards;

  void onStart(const RuleInfo& rule) override;
  void onRow(const RuleInfo& rule, const Id* row, bool isAdded) override;
  void onBoolean(const RuleInfo& rule, bool answer) override;
  void onQuads(const RuleInfo& rule, std::span<const Quad> quads) override;
  void onStep(std::span<const Change> changes) override;
  void endBatch() override;
  void flush() override;
  void onLateUnit(std::span<const Quad> quads) override;
  void onInconsistency(const std::string& rule, std::span<const Quad> premises) override;
  void onWarning(const std::string& message) override { say(message); }
  std::vector<Tuple> callService(const operation::Service& call, std::span<const Id> request) override;
  std::vector<Quad> loadDocument(const std::string& iri, Id graph) override;
  void betweenSteps() override;

  bool screensUnits() const { return options_.rejectsViolations && runtime_.database.hasMaintainedRules(); }
  /// Under --on-violation=reject, throws Rejection for a unit that would bring a violation.
  void screen(std::span<const Quad> quads, const std::vector<Quad>* deletes, const UnitPolicy& policy,
              const parser::Place& place);
  /// For the warnings about an input's units.
  void noteQuads(std::span<const Quad> quads, bool isBackground);
  void noteUnit(std::span<const Quad> quads, const InputOptions& input, const std::string& name);
  void applyPatch(std::vector<Quad> deletes, std::vector<Quad> inserts);
  void tellTime();
  void sayAll(const std::vector<std::string>& messages);
  void addPrefix(const std::string& prefix, const std::string& iri);
  void enrol(LoadedFile file);
  void start(LoadedFile file, const std::function<void()>& load);
  void forget(const std::string& file);
  std::size_t countRules() const;
  std::shared_ptr<const UnitPolicy> unitPolicyOf(const InputOptions& input) const;
  parser::ReaderOptions readerOptions(const std::string& name, const std::string& defaultBase,
                                      const InputOptions& input) const;
  /// Fills in the format of a remote document.
  std::unique_ptr<parser::PieceReader> readerOf(const std::string& location, std::optional<GraphFormat>& format,
                                                const InputOptions& input, const OnWait& onWait, bool isStream);

  EngineOptions options_;
  InputOptions defaults_;
  Runtime runtime_{*this, *this};
  Naming naming_;
  std::list<LoadedFile> files_;  ///< in the order of loading
  std::multimap<std::string, std::list<LoadedFile>::iterator> filesByName_;
  ServiceClient services_;
  Dictionary::Labels queryLabels_;  ///< for the blank nodes of ask()

  Lint lint_;
  StreamWatch stream_{runtime_, lint_};
  Diagnostics diagnostics_{runtime_};
  std::uint64_t reviewedAt_ = 0;  ///< the units that had been processed
  std::uint64_t skipped_ = 0;
  Pacer pacer_;

  std::list<ResultSink*> sinks_;
  std::list<MessageHandler> messageHandlers_;
  std::list<Hook> pulseHooks_;
  std::list<Hook> idleHooks_;
  std::list<RemoteProxy> proxies_;
  std::chrono::steady_clock::time_point lastFlush_ = std::chrono::steady_clock::now();
  std::atomic<bool> isInterrupted_ = false;
  bool isUndoing_ = false;
  bool loadsFiles_ = true;
  Shards* shards_ = nullptr;  ///< which get the units of its inputs, if it has any
};

}  // namespace weir::engine
