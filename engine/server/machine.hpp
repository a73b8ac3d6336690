#pragma once

#include <list>

#include "engine/server/deployments.hpp"

namespace weir::engine {

/// A server's engine. Invariant: its state and its results follow from its checkpoint and the commands since, and
/// from nothing else: not from the queries in between, nor from when the checkpoint was made.
class Machine {
 public:
  /// A rule file, as far as it must be known to load it again.
  struct File {
    std::string name;
    std::shared_ptr<const parser::SourceText> source;
    std::string base;
    bool instans = false;
    bool isLibrary = false;
    bool ownsWindows = false;
    std::vector<std::pair<std::uint64_t, std::string>> rules;  ///< the offsets and names of those that were chosen

    static File of(const RuleFile& parsed);
    RuleFile parse() const;
    void transfer(Archive& archive);
  };
  struct Unit {
    std::vector<Quad> quads;
    parser::Place place;
    Stamps::Stamp stamp;
  };
  struct Outcome {
    std::uint64_t units = 0;
    std::uint64_t quads = 0;
    std::uint64_t late = 0;
    std::optional<Nanoseconds> latest;
    std::vector<std::string> failures;
    std::vector<std::string> warnings;
  };
  /// Gives the retained commands that may have events from some time on.
  using History = std::function<void(const std::function<void(Command)>& visit)>;

  explicit Machine(Setup given);
  /// From what save() wrote. `current` has what the stored Setup leaves out.
  Machine(Setup current, const Archive::Source& checkpoint);
  void save(const Archive::Sink& checkpoint);

  /// Throws Error if it is refused, which may have spoilt the machine. `pieces` are those of readPieces().
  Outcome apply(Command& command, const Pieces& pieces);
  /// Loads rules that have first seen the events from `from` on. That cannot be replayed, so a checkpoint must follow.
  Outcome applyWithPast(Command& command, Nanoseconds from, const History& history);
  /// For the options of the first start.
  void load(const RuleFile& file);
  /// Answers a query through these callbacks.
  void ask(const RuleFile& query, const Session::Callbacks& callbacks);

  /// Their terms last until the runtime next rests.
  std::vector<Unit> unitsOf(Command& command, const Pieces& pieces);
  RuleFile parse(const Command& command, parser::Language language) const;
  const File* fileNamed(const std::string& name) const;
  const std::list<File>& files() const { return files_; }
  /// Whether a command has been given up half way, so that the machine is only good for destroying.
  bool isSpoilt() const { return isSpoilt_; }

  Setup setup;
  Session session;
  Deployments deployments{session, host()};
  std::uint64_t sender = newSenderNumber();
  /// Gives the text to which the rest of a result's JSON object is to be added. If empty, results go nowhere.
  std::function<std::string&(const std::string& file)> startResult;
  std::function<void(const std::string&)> onMessage;

 private:
  void connect();
  Deployments::Host host();
  void takeData(Command& command, const Pieces& pieces);
  void transferOwn(Archive& archive);
  Outcome carryOut(Command& command, const std::function<void()>& work);
  void takeUnits(const Command& command, std::vector<Unit> units);
  void noticeRules(const RuleFile& file);
  void checkName(const std::string& name) const;
  void replaceRules(const Command& command);
  void unload(const std::string& name);
  void update(const Command& command);
  /// If `work` is refused before it has changed the store or the rules, the machine is as good as before.
  void unlessUnchanged(const std::function<void()>& work);
  std::vector<Tuple> remembered(const std::string& key, const std::function<std::vector<Tuple>()>& ask);

  std::list<File> files_;
  std::map<std::string, std::list<File>::iterator> byName_;
  Command* command_ = nullptr;
  Outcome outcome_;
  std::map<std::string, std::string> answers_;
  std::vector<Unit> waiting_;
  Dictionary::Labels queryLabels_{'q', static_cast<std::uint64_t>(wallClock())};
  bool isSpoilt_ = false;
  bool isLive_ = true;
};

/// Gives each rule the graphs that the SPARQL protocol has named. Throws Error for an update that names its own.
void applyDataset(const Command& command, RuleFile& file);

}  // namespace weir::engine
