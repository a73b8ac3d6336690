#include "apps/durable/state_machine.hpp"

#include <fmt/core.h>

#include <boost/scope_exit.hpp>

#include "apps/durable/remote_log.hpp"
#include "engine/core/screening.hpp"
#include "engine/io/firing_json.hpp"
#include "engine/io/graph_writer.hpp"
#include "engine/shapes/compiler.hpp"

namespace weir::engine {
namespace {

constexpr std::size_t kMostMessages = 100;

/// Gives each rule the graphs that the SPARQL protocol has named. Throws Error for an update that names its own.
void applyDataset(const Command& command, RuleFile& file) {
  if (command.defaultGraphs.empty() && command.namedGraphs.empty()) return;
  const auto termsOf = [](const std::vector<std::string>& names) {
    std::vector<ast::Term> terms;
    terms.reserve(names.size());
    for (const std::string& name : names) terms.push_back({ast::Term::Kind::Iri, name});
    return terms;
  };
  for (ast::Rule& rule : file.rules) {
    if (command.kind == Command::Kind::Update && (rule.dataset.isRestricted() || !rule.with.isNone()))
      throw file.source->error(rule.span,
                               "an update with USING or WITH takes no using-graph-uri or using-named-graph-uri");
    rule.dataset.defaults = termsOf(command.defaultGraphs);
    rule.dataset.named = termsOf(command.namedGraphs);
  }
}

}  // namespace

StateMachine::StateMachine(Setup given) : setup(std::move(given)) { configure(); }

StateMachine::StateMachine(Setup current, const Archive::ReadPart& checkpoint) : setup(std::move(current)) {
  Archive archive = Archive::reading(&engine_.terms(), {}, checkpoint);
  Engine::Naming naming;
  transferOwn(archive, naming);
  restoredVersion_ = archive.version();
  configure();
  engine_.forbidFiles();
  engine_.restore(archive, naming);
}

void StateMachine::configure() {
  setup.settings.isRepeatable = true;
  engine_.configure(setup.settings, setup.inputs[0]);
}

void StateMachine::transferOwn(Archive& archive, Engine::Naming& ofFormat1) {
  archive.transferVersion();
  archive.record("setup", [&](Archive& own) { own(setup, sender); });
  if (archive.version() == 1) archive(ofFormat1);
  archive.record("event requests", [&](Archive& own) { own(deployments_); });
}

void StateMachine::save(const Archive::WritePart& checkpoint) {
  assert(!isSpoilt_);
  Archive archive = Archive::writing(&engine_.terms(), checkpoint);
  Engine::Naming unused;
  transferOwn(archive, unused);
  engine_.save(archive);
  checkpoint(archive.take());
}

void StateMachine::onRow(const RuleInfo& rule, const Id* row, bool isAdded) {
  if (rule.file == Deployments::kLibrary) return deployments_.noteChange(words_.text(row[0]));
  if (!startResult) return;
  std::string& out = startResult(rule.file);
  appendTimeMember(std::exchange(resultTime_, id::kUnbound), engine_.terms(), out);
  appendRowMembers(rule, row, isAdded, words_, out);
  out += "}\n";
}

void StateMachine::onBoolean(const RuleInfo& rule, bool answer) {
  if (!startResult) return;
  std::string& out = startResult(rule.file);
  appendTimeMember(std::exchange(resultTime_, id::kUnbound), engine_.terms(), out);
  appendAnswerMembers(rule, answer, out);
  out += "}\n";
}

void StateMachine::onQuads(const RuleInfo& rule, std::span<const Quad> quads) {
  if (!startResult) return;
  std::vector<Quad> grouped(quads.begin(), quads.end());
  groupQuads(grouped);
  std::string& out = startResult(rule.file);
  appendTimeMember(std::exchange(resultTime_, id::kUnbound), engine_.terms(), out);
  appendQuadMembers(rule, grouped, words_, out);
  out += "}\n";
}

Deployments::Host StateMachine::host() {
  const auto load = [this](const std::string& name, const std::string& rules) {
    RuleFile file = RuleFile::parse(rules, name, {name, {}, false, kNoLimits}, parser::Language::Rules);
    file.reportsChanges = name == Deployments::kLibrary;
    file.isBuiltIn = true;
    unload(name);
    isSpoilt_ = true;
    // Generated rules are never refused, so a failure comes after they have been loaded.
    try {
      engine_.start(file);
    } catch (const Error& error) {
      engine_.runtime().onFailure(error);
    }
  };
  const auto tell = [this](const std::string& name, std::string_view object) {
    if (startResult) startResult(name).append(object.substr(1)).append("\n");
  };
  return {load, tell};
}

RuleFile StateMachine::parse(const Command& command, parser::Language language) const {
  RuleFile file = engine_.parse(command.text, command.name, command.base, language);
  file.isLibrary = command.kind == Command::Kind::Entailment;
  applyDataset(command, file);
  return file;
}

std::unique_ptr<Batch> StateMachine::unitsOf(const Command& logged) {
  assert(logged.scope);
  return std::make_unique<Batch>(engine_, readPiecesAgain(logged, setup).reader(), logged.format, logged.inputIn(setup),
                                 *logged.scope);
}

/// A rule that fails for every unit would flood the log.
void StateMachine::report(const Error& failure, Outcome& outcome) {
  ++outcome.failed;
  if (outcome.failures.size() < kMostMessages) outcome.failures.emplace_back(failure.what());
  if (!onMessage) return;
  if (const auto now = std::chrono::steady_clock::now(); now - toldSince_ > std::chrono::minutes(1)) {
    toldSince_ = now;
    toldLately_.clear();
  }
  if (toldLately_.size() < kMostMessages && toldLately_.insert(failure.what()).second) onMessage(failure.what());
}

StateMachine::Outcome StateMachine::carryOut(Command& command, const std::function<void(Outcome&)>& work) {
  assert(!isSpoilt_);
  Outcome outcome;
  engine_.forbidFiles();
  engine_.adopt(setup.inputOf(command.source));
  const Attachment clock = engine_.pinWallClock(command.received);
  // In the release of format 1, a failure dropped the whole agenda.
  const Attachment failures =
      engine_.onFailure([&](const Error& failure) { report(failure, outcome); }, !command.isFromVersion1());
  const Attachment warnings = engine_.onMessage([&](const std::string& warning) {
    if (outcome.warnings.size() < kMostMessages) outcome.warnings.push_back(warning);
    if (onMessage) onMessage(warning);
  });
  const RemoteLog remote(engine_, command.answers);
  work(outcome);
  command.answers = remote.answers();
  return outcome;
}

void StateMachine::settle() {
  isSpoilt_ = true;
  deployments_.adapt();
  isSpoilt_ = false;
}

void StateMachine::atomically(const std::optional<std::string>& file, const std::function<void()>& work) {
  bool isIntact = false;
  BOOST_SCOPE_EXIT_ALL(&) { isSpoilt_ = !isIntact || deployments_.hasChanges(); };
  engine_.atomically(file, work, isIntact);
}

void StateMachine::checkName(const std::string& name) const {
  if (name == Deployments::kLibrary || deployments_.numberOf(name) != 0)
    throw Error(fmt::format("\"{}\" belongs to the server's event requests", name));
}

void StateMachine::unload(const std::string& name) {
  if (engine_.fileNamed(name) == nullptr) return;
  isSpoilt_ = true;
  engine_.unload(name);
}

void StateMachine::setClock(const Command& command, Outcome& outcome) {
  const Runtime& runtime = engine_.runtime();
  if (runtime.time.followsWall) throw Error("the clock follows real time (--clock=wall), so it cannot be set");
  const Nanoseconds target = command.clock.value();
  const std::optional<Nanoseconds>& clock = runtime.timeline.clock();
  const bool resets = command.kind == Command::Kind::Reset;
  if (!resets && clock > target)
    throw Error("the clock is past that time; ?reset=true sets it back, and drops windows and partial matches");
  if (!resets && clock && runtime.time.maxJump && target - *clock > *runtime.time.maxJump)
    throw Error("that time is too far ahead of the clock (--max-jump); ?reset=true goes there all the same");
  const std::uint64_t lateBefore = runtime.counters.late;
  isSpoilt_ = true;
  if (resets) {
    outcome.losses = engine_.resetClock(target);
  } else {
    engine_.advanceTo(target);
  }
  outcome.late = runtime.counters.late - lateBefore;
}

void StateMachine::takeUnits(const Command& command, Batch& batch, Outcome& outcome) {
  const std::uint64_t lateBefore = engine_.runtime().counters.late;
  for (const Batch::Unit& unit : batch.units()) {
    ++outcome.units;
    outcome.quads += unit.quads.size();
    outcome.latest = std::max(outcome.latest, unit.stamp.time);
  }
  std::size_t placed = outcome.failures.size();
  batch.process([&](const Batch::Unit& unit) {
    for (std::string& failure : std::span(outcome.failures).subspan(placed))
      failure += fmt::format(" (at the unit {})", unit.place.text());
    if (!deployments_.all().empty()) deployments_.adapt();
    placed = outcome.failures.size();
  });
  engine_.hearOf(command.clock);
  outcome.late = engine_.runtime().counters.late - lateBefore;
  if (!command.inputIn(setup).isBackground) engine_.review(false);
}

void StateMachine::takeData(Command& command, const Pieces& pieces, Outcome& outcome) {
  if (!command.scope) command.scope = engine_.nextScope();
  Batch batch(engine_, pieces.reader(), command.format, command.inputIn(setup), *command.scope);
  for (const std::string& warning : batch.warnings()) engine_.say(warning);
  batch.checkJumps(command.clock, command.name);
  isSpoilt_ = true;
  try {
    if (!command.isLogged) batch.screen();
  } catch (const Rejection&) {
    isSpoilt_ = false;
    throw;
  }
  takeUnits(command, batch, outcome);
}

void StateMachine::perform(Command& command, const Pieces& pieces, Outcome& outcome) {
  switch (command.kind) {
    case Command::Kind::Events:
    case Command::Kind::Background: return takeData(command, pieces, outcome);
    case Command::Kind::Rules:
    case Command::Kind::Entailment: {
      checkName(command.name);
      RuleFile file = parse(command, parser::Language::Rules);
      // In that release the options did not see the prefixes of posted rules.
      if (command.isFromVersion1()) file.prefixes.clear();
      rehearse(file);
      return atomically(file.name, [&] {
        makeRoomFor(file, outcome);
        engine_.load(file);
      });
    }
    case Command::Kind::Shapes: {
      const RuleFile file = shapes::compile(command.name, command.text, {command.name, command.base, false, kNoLimits});
      return atomically(file.name, [&] { engine_.loadShapes(file); });
    }
    case Command::Kind::Revision: return revise(command, outcome);
    case Command::Kind::Advance:
    case Command::Kind::Reset: return setClock(command, outcome);
    case Command::Kind::Unload:
      if (command.name == Deployments::kLibrary) checkName(command.name);
      unload(command.name);
      return deployments_.forget(command.name);
    case Command::Kind::Update: {
      const RuleFile file = parse(command, parser::Language::Update);
      for (const std::string& warning : Lint().read(file, false)) engine_.say(warning);
      return atomically({}, [&] { engine_.update(file); });
    }
    case Command::Kind::ReplaceGraph:
    case Command::Kind::AddToGraph:
      return atomically({}, [&] {
        engine_.writeGraph(command.namedGraphs.at(0), pieces.reader(), command.kind == Command::Kind::ReplaceGraph);
      });
    case Command::Kind::Request: return deployments_.deploy(command);
    case Command::Kind::Tick: isSpoilt_ = true; return engine_.tick();
  }
}

StateMachine::Outcome StateMachine::apply(Command& command, const Pieces& pieces) {
  return carryOut(command, [&](Outcome& outcome) {
    perform(command, pieces, outcome);
    settle();
  });
}

void StateMachine::releaseHeld() {
  Command now{Command::Kind::Tick};
  now.received = wallClock();
  carryOut(now, [&](Outcome&) { engine_.release(); });
}

}  // namespace weir::engine
