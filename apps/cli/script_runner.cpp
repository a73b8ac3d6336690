#include "apps/cli/script_runner.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "apps/cli/live_inputs.hpp"
#include "apps/cli/preparation.hpp"
#include "apps/cli/progress.hpp"
#include "apps/cli/questions.hpp"
#include "apps/cli/validation.hpp"
#include "apps/connect/outbox.hpp"
#include "apps/connect/sender.hpp"
#include "engine/core/shards.hpp"
#include "engine/inspect/network_page.hpp"
#include "engine/inspect/plan_text.hpp"

namespace weir::engine {
namespace {

using Kind = Action::Kind;
using Subcommand = Script::Subcommand;

OutputOptions outputOptionsOf(const Script& script) {
  OutputOptions options = script.command == Subcommand::Run ? script.outputs : OutputOptions{};
  for (std::string* path : {&options.select.path, &options.ask.path, &options.construct.path, &options.patch}) {
    if (hasSink(*path)) path->clear();
  }
  options.reportsChanges = script.settings.reportsChanges;
  options.reportsTimes = script.settings.reportsTimes;
  options.isThreaded = script.settings.threads > 1;
  return options;
}

class ScriptRunner {
 public:
  ScriptRunner(const Script& script, Engine& engine)
      : script_(script),
        engine_(engine),
        runtime_(engine.runtime()),
        outputs_(engine.terms(), outputOptionsOf(script),
                 [&engine](const std::string& message) { engine.say(message); }),
        progress_(runtime_) {}
  ScriptRunner(const ScriptRunner&) = delete;
  ScriptRunner& operator=(const ScriptRunner&) = delete;

  void start() {
    files_ = prepare(script_, engine_);
    if (script_.shards > 1 && script_.command == Subcommand::Run) shards_.emplace(engine_, script_.shards);
    needsFilesAgain_ =
        shards_ || !script_.pagePath.empty() || std::ranges::count(script_.actions, Kind::WhyNot, &Action::kind) > 0;
    attach(outputs_);
    everywhere([this](Engine& engine) { announce(files_, script_.command == Subcommand::Check, engine); });
    for (const auto& [action, file] : files_) {
      if (action->isStanding()) standing_.push_back(&file);
      if (script_.settings.instans && !file.isLibrary) outputs_.setBase(file.base);
      for (const ast::Rule& rule : file.rules) {
        if (!action->isStanding() || !isMaintained(rule, file)) outputs_.declare(RuleInfo::of(rule));
      }
    }
    openOutputs();
    if (script_.showsStatistics) everywhere([](Engine& engine) { engine.startTiming(); });
    // Rows on the same terminal would be written over the line.
    const std::vector<std::string> paths = outputs_.paths();
    const bool sharesTerminal = isatty(STDOUT_FILENO) != 0 && std::count(paths.begin(), paths.end(), "-") > 0;
    if (script_.showsProgress && !sharesTerminal && !engine_.hasMessageHandler() && Progress::isPossible()) {
      attachments_.push_back(engine_.onPulse([this] { progress_.update(); }));
      attachments_.push_back(engine_.onMessage([this](const std::string& message) {
        progress_.erase();
        printMessage(message);
      }));
    }
    hasStarted_ = true;
  }

  void perform() {
    std::vector<const Action*> early;
    bool hasData = false;
    engine_.tick();
    for (const Action& action : script_.actions) {
      hasData = hasData || action.kind == Kind::Input || action.kind == Kind::Update;
      // A question that comes before all data can only be meant for the end.
      action.kind >= Kind::Why && !hasData && live_.empty() ? early.push_back(&action) : perform(action);
    }
    readWaiting();
    if (!live_.empty()) followLiveInputs(live_, engine_);
    for (const Action* action : early) perform(*action);
    const auto review = [this](Engine& engine) {
      engine.review(!script_.isPrelude);
      engine.reviewStream(script_.command == Subcommand::Check && !script_.current.retiresUnits());
    };
    shards_ ? shards_->review(review) : review(engine_);
    if (script_.command == Subcommand::Explain && script_.explainedPass.empty()) {
      const NetworkView view(runtime_, engine_.prefixes(), hasData);
      print(script_.explainsInDot ? view.diagram.dot("rete") : view.text());
    }
    note("Done");
  }

  /// After a failure: the units before it count.
  void salvage() {
    try {
      if (shards_) shards_->drain();
    } catch (const std::exception&) {
      // The first failure is the one to tell of.
    }
  }

  void failIfSetAside() const {
    const std::uint64_t count = sender_ ? sender_->setAside() : 0;
    if (count > 0) throw Error(fmt::format("{} result{} set aside", count, count == 1 ? " was" : "s were"));
  }

  void finish() {
    progress_.erase();
    outputs_.finish();
    if (outbox_) outbox_->flush();
    if (sender_) sender_->finish();
    if (!hasStarted_) return;
    if (reporter_) reporter_->finish();
    if (times_) times_->close();
    const std::uint64_t late = shards_ ? shards_->lateUnits() : runtime_.counters.late;
    if (late > 1) engine_.say(fmt::format("warning: {} units were late", late));
    if (script_.showsStatistics) {
      std::size_t number = 0;
      for (const Runtime* runtime : shards_ ? shards_->runtimes() : std::vector{&runtime_})
        engine_.say((shards_ ? fmt::format("shard {}\n", number++) : "") + statisticsOf(*runtime));
    }
    if (!script_.pagePath.empty())
      writeFile(script_.pagePath, networkPage(viewOf(runtime_), standing_, engine_.prefixes(), script_.name));
  }

 private:
  void attach(ResultSink& sink) { attachments_.push_back(shards_ ? shards_->attach(sink) : engine_.attach(sink)); }
  void everywhere(const Shards::Task& task) { shards_ ? shards_->everywhere(task) : task(engine_); }

  NetworkView viewOf(const Runtime& runtime) const { return {runtime, engine_.prefixes(), runtime.counters.units > 0}; }

  std::string statisticsOf(const Runtime& runtime) const {
    const Runtime::Counters& counters = runtime.counters;
    return viewOf(runtime).statistics() + fmt::format("{} units, {} quads read, {} late; {} quads held", counters.units,
                                                      counters.quads, counters.late, runtime.database.store.size());
  }

  void openOutputs() {
    const auto dumpsToStandardOutput = [](const Action& action) {
      return action.kind == Kind::Dump && action.value == "-";
    };
    if (const auto path = outputs_.spoiltDocument(
            std::any_of(script_.actions.begin(), script_.actions.end(), dumpsToStandardOutput))) {
      throw UsageError(
          fmt::format("{}: a JSON, XML or Turtle result needs a file to itself, and cannot be appended to; jsonl can",
                      *path == "-" ? "standard output" : *path));
    }
    std::vector<std::string> paths = outputs_.paths();
    paths.insert(paths.end(), {script_.timePath, script_.pagePath, script_.sizesPath});
    checkOutputs(script_, paths);
    for (const Action& action : script_.actions) {
      if (action.kind != Kind::Dump) continue;
      paths.push_back(action.value);
      checkOutputs(script_, paths);
      paths.pop_back();
    }
    if (!script_.pagePath.empty()) {
      checkGraphviz();
      writeFile(script_.pagePath, {});
    }
    outputs_.open();
    if (script_.command == Subcommand::Run && Outbox::isNeeded(script_.outputs)) {
      const std::uint64_t sender = newSenderNumber();
      RetryPolicy retryPolicy = retryPolicyOf(engine_);
      // Results that have been made are still sent after an interruption.
      retryPolicy.onWait = [] {};
      sender_.emplace(sender, engine_.options().remote, retryPolicy);
      outbox_.emplace(
          script_.outputs, engine_.partitioning(), sender, engine_.terms(), runtime_.timeline.stamps,
          [this](const std::string& target, auto messages) { sender_->sendResults(target, std::move(messages)); },
          [this](const RuleInfo& rule) { return ++results_[rule.file]; });
      attach(*outbox_);
      attachments_.push_back(engine_.onIdle([this] { sender_->report(); }));
    }
    if (!script_.timePath.empty()) times_ = std::make_unique<OutputFile>(script_.timePath, OutputFile::Options{});
    if (script_.reports.isEmpty() && script_.sizesPath.empty()) return;
    reporter_ = std::make_unique<Reporter>(runtime_, script_.reports, engine_.prefixes(), script_.sizesPath,
                                           [this](const std::string& line) { engine_.say(line); });
    attachments_.push_back(engine_.trace(*reporter_));
  }

  void print(std::string text) {
    progress_.erase();
    outputs_.flush();
    writeFile("-", std::move(text));
  }

  void note(const std::string& event) {
    if (!times_) return;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    outputs_.flush();
    times_->text += fmt::format("{} at {:.3f} s: {}\n", script_.name, elapsed.count(), event);
    times_->flush();
  }

  void explain(const RuleFile& file) {
    if (script_.explainedPass.empty()) return engine_.compile(file);
    TermWriter writer(engine_.terms());
    writer.usePrefixes(&engine_.prefixes());
    std::string text;
    engine_.compile(file, [&](const std::string& rule, std::string_view pass, const Branches& plan) {
      if (script_.explainedPass == "all" || script_.explainedPass == pass)
        text += fmt::format("rule {}, after {}\n{}\n", rule, pass, textOf(plan, writer));
    });
    print(std::move(text));
  }

  void perform(const Action& action) {
    everywhere([&action](Engine& engine) { engine.adopt(action.options); });
    hasMetSource_ = hasMetSource_ || hasConnector(action.value);
    if (std::count(live_.begin(), live_.end(), &action) > 0) return;
    if (hasMetSource_ && action.kind != Kind::Input && !action.isStanding()) {
      return engine_.say(
          fmt::format("{}: warning: this is never carried out, since the broker's input before it has no end; put it "
                      "before that input, or use weir serve",
                      action.value.empty() ? "an option" : displayName(action.value)));
    }
    if (action.kind == Kind::Input) {
      reading_.emplace_back(engine_, InputFile{action.value, action.format}, action.options);
      mergesInputs_ = action.options.mergesInputs;
      if (!action.options.defersInputs) readWaiting();
      return;
    }
    if (script_.command == Subcommand::Check) {
      if (action.parsesRules()) engine_.check(files_.at(&action));
      return;
    }
    if (script_.command == Subcommand::Explain && action.kind <= Kind::Query) {
      explain(files_.at(&action));
    } else if (action.isStanding() && !needsFilesAgain_) {
      engine_.start(std::move(files_.at(&action)));
    } else {
      switch (action.kind) {
        case Kind::Query: shards_ ? shards_->query(files_.at(&action)) : engine_.query(files_.at(&action)); break;
        case Kind::Dump: outputs_.dump(action.value, shards_ ? shards_->quads() : engine_.quads()); break;
        case Kind::Why: return print(answerWhy(action.value, action.options, engine_));
        case Kind::WhyNot: return print(answerWhyNot(action.value, standing_, engine_));
        case Kind::Execute: readWaiting(); return everywhere([](Engine& engine) { engine.execute(); });
        default: everywhere([this, &action](Engine& engine) { applyAction(action, files_, engine); });
      }
    }
    note("Finished with " + parser::maskCredentials(action.value));
  }

  void readWaiting() {
    if (reading_.empty()) return;
    try {
      mergesInputs_ ? mergeWaiting() : takeTurns();
    } catch (const parser::SyntaxError&) {
      // The input ends here, and the good units before it count.
      everywhere([](Engine& engine) { engine.release(); });
      throw;
    }
    everywhere([](Engine& engine) { engine.release(); });
  }

  bool takeUnit(Input& input) const {
    if (script_.command != Subcommand::Check) return input.take();
    const bool hasUnit = input.read();
    if (hasUnit) input.check();
    return hasUnit;
  }

  /// The inputs take turns, a unit each.
  void takeTurns() {
    while (!reading_.empty()) {
      Input& input = reading_.front();
      engine_.adopt(input.options());
      bool hasMore = takeUnit(input);
      while (hasMore && reading_.size() == 1) hasMore = takeUnit(input);
      hasMore ? reading_.splice(reading_.end(), reading_, reading_.begin()) : finishInput(input);
    }
  }

  /// A unit without a time goes at once.
  void mergeWaiting() {
    std::multimap<std::optional<Nanoseconds>, Input*> next;
    const auto readFrom = [&](Input& input) {
      engine_.adopt(input.options());
      if (!input.read()) return finishInput(input);
      next.emplace(input.time(), &input);
    };
    for (auto input = reading_.begin(); input != reading_.end();) readFrom(*input++);
    while (!next.empty()) {
      Input& input = *next.extract(next.begin()).mapped();
      engine_.adopt(input.options());
      script_.command == Subcommand::Check ? input.check() : input.process();
      readFrom(input);
    }
  }

  void finishInput(const Input& input) {
    const std::string name = input.name();
    reading_.remove_if([&](const Input& other) { return &other == &input; });
    note("Finished with " + name);
  }

  const Script& script_;
  Engine& engine_;
  const Runtime& runtime_;
  ParsedFiles files_;
  std::vector<const RuleFile*> standing_;
  bool needsFilesAgain_ = false;  ///< the syntax trees of the standing files, once they have been loaded
  std::optional<Shards> shards_;
  Outputs outputs_;
  std::optional<Sender> sender_;
  std::optional<Outbox> outbox_;
  std::map<std::string, std::uint64_t> results_;  ///< of each rule file, while there is an outbox
  Progress progress_;
  std::unique_ptr<Reporter> reporter_;
  std::unique_ptr<OutputFile> times_;
  std::list<Input> reading_;
  bool mergesInputs_ = false;
  const std::vector<const Action*> live_ = liveInputsOf(script_);
  bool hasMetSource_ = false;
  std::vector<Attachment> attachments_;
  bool hasStarted_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

void runScript(const Script& script, Engine& engine) {
  const std::uint64_t skippedBefore = engine.skipped();
  ScriptRunner running(script, engine);
  try {
    running.start();
    running.perform();
  } catch (const std::exception& failure) {
    if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) limitMemory(UINT64_MAX);
    try {
      running.salvage();
      running.finish();
    } catch (const Error& second) {
      engine.say(second.what());
    }
    throw;
  }
  running.finish();
  running.failIfSetAside();
  failIfSkipped(engine, skippedBefore);
  if (script.validates) failUnlessConforming(engine);
}

}  // namespace weir::engine
