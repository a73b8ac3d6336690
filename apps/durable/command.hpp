#pragma once

#include "apps/connect/envelope.hpp"
#include "apps/durable/journal.hpp"
#include "apps/durable/pieces.hpp"
#include "apps/durable/setup.hpp"

namespace weir::engine {

/// One change to a server, with all that is needed to make it again just so. This is an entry of its log.
struct Command {
  /// The numbers are part of the stored state.
  enum class Kind {
    Events = 0,
    Background = 1,
    Rules = 2,
    Entailment = 3,
    Unload = 4,
    Update = 5,
    Tick = 6,
    Request = 7,
    Revision = 8,  ///< of a rule file
    Advance = 9,
    Reset = 10,         ///< of the clock
    Shapes = 11,        ///< in Turtle
    ReplaceGraph = 20,  ///< this and the next write to the one graph of `namedGraphs`
    AddToGraph = 21,
  };

  Kind kind = Kind::Events;
  std::string text;
  std::string name;  ///< of the rule file; else what stands for the text in messages
  std::string base;
  parser::RowOptions rows;
  std::vector<jsonld::SavedContext> contexts;  ///< the remote ones that its JSON-LD uses
  GraphFormat format = GraphFormat::TriG;
  std::size_t source = 0;              ///< its place among the Setup's inputs
  std::optional<std::uint64_t> scope;  ///< of its blank nodes; filled in if it has none
  std::optional<Nanoseconds> clock;    ///< that other partitions have reached, or that it is set to
  std::vector<std::string> defaultGraphs;
  std::vector<std::string> namedGraphs;
  Nanoseconds received = 0;
  std::vector<std::pair<std::string, std::string>> answers;  ///< what SERVICE and LOAD got, by request
  std::string topic;                                         ///< of an MQTT message
  bool isLogged = false;                                     ///< it has been applied before

  /// All but the text and the topic.
  void transfer(Archive& archive);
  /// The same, and then the topic if there is one, as the head of an entry.
  std::string head();
  static Command of(const Journal::Entry& entry);
  bool isFromVersion1() const { return rows.isFromVersion1; }
  bool writesGraph() const { return kind == Kind::ReplaceGraph || kind == Kind::AddToGraph; }
  bool hasData() const { return kind == Kind::Events || kind == Kind::Background || writesGraph(); }
  InputOptions inputIn(const Setup& setup) const;
};

/// Parses a command's data, on any thread, and fills in what that shows, such as its contexts. Throws Error.
Pieces readPieces(Command& command, const Setup& setup);
/// The same for one of the log, which was within the limits of its day.
Pieces readPiecesAgain(const Command& command, const Setup& setup);

/// A time as the journal has it.
Journal::Number journalTime(Nanoseconds time);

}  // namespace weir::engine
