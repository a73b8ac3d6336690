#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// weir as a library. docs/library.md has an example.
namespace weir {

struct Term {
  enum class Kind { Iri, Blank, Literal, Triple };

  Kind kind = Kind::Iri;
  std::string value;     ///< the IRI, the label, the lexical form, or a triple term in N-Triples
  std::string datatype;  ///< of a literal; in one that you make, empty means xsd:string
  std::string language;  ///< with its base direction if it has one, as in "ar--rtl"

  static Term iri(std::string iri) { return {Kind::Iri, std::move(iri), {}, {}}; }
  static Term blank(std::string label) { return {Kind::Blank, std::move(label), {}, {}}; }
  static Term literal(std::string text, std::string datatype = "http://www.w3.org/2001/XMLSchema#string") {
    return {Kind::Literal, std::move(text), std::move(datatype), {}};
  }
  /// Throws Error for what RDF does not allow in a triple.
  [[gnu::visibility("default")]] static Term triple(const Term& subject, const Term& predicate, const Term& object);
  /// The subject, predicate and object of a triple term. Throws Error for any other term.
  [[gnu::visibility("default")]] std::array<Term, 3> parts() const;
  /// "ltr", "rtl" or nothing.
  std::string direction() const {
    const std::size_t mark = language.find("--");
    return mark == std::string::npos ? "" : language.substr(mark + 2);
  }
  bool operator==(const Term&) const = default;
};

struct Quad {
  Term subject;
  Term predicate;
  Term object;
  std::optional<Term> graph;  ///< nothing for the default graph

  bool operator==(const Quad&) const = default;
};

/// A term for each variable; nothing where it is unbound.
using Row = std::vector<std::optional<Term>>;

/// The answer to a query, or what a standing rule has put out.
struct Result {
  std::string rule;
  std::vector<std::string> variables;  ///< of a SELECT
  std::vector<Row> rows;               ///< one for each firing
  bool isRemoved = false;              ///< under --changes: the row has stopped holding
  std::optional<bool> answer;          ///< of an ASK
  std::vector<Quad> quads;             ///< of a CONSTRUCT or DESCRIBE: all that one unit has led to
  std::optional<Term> time = {};       ///< under --result-time: the clock at the firing
  std::string file = {};               ///< the name under which the rule was loaded
};

/// A standing rule.
struct Rule {
  std::string name;
  std::vector<std::string> variables;  ///< of a SELECT
  bool constructs = false;             ///< its results have quads
};

enum class Format { TriG, Turtle, NQuads, NTriples, RdfXml, Csv, Tsv, JsonLines, Json, JsonLd, RdfPatch };

/// What is done with a unit of input, as docs/policies.md describes.
enum class Operation { Add, Remove, ExecuteFirst, ExecuteSnapshot, Execute, ExecuteRepeatSnapshot };

/// How an engine works. An IRI in these may use the prefixes of the rules that have been loaded.
struct Options {
  /// How much of a text is processed at a time.
  enum class Unit { Quad, Block, Document, Element, Message };

  /// Each unit is added, executed and removed.
  static std::vector<Operation> eventPolicy() {
    return {Operation::Add, Operation::Execute, Operation::Remove, Operation::Execute};
  }

  std::vector<Operation> policy = {Operation::Add, Operation::Execute};
  Unit unit = Unit::Block;
  std::vector<std::string> entailment = {};  ///< the names of libraries, such as "rdfs" or "owl2rl"
  std::string base = {};                     ///< of relative IRIs in rules and data
  std::string rowBase = {};                  ///< what the properties for the columns of rows start with

  std::vector<std::string> timeProperties = {};           ///< those that give a unit's time, instead of the usual ones
  std::optional<std::chrono::nanoseconds> ttl = {};       ///< a unit is removed this long after its time
  std::optional<std::chrono::nanoseconds> lateness = {};  ///< units are held back this long, and put in order
  bool followsWallClock = false;

  bool reportsChanges = false;  ///< SELECT rules also report the rows that stop holding
  bool failsOnInconsistency = false;
  std::vector<std::string> allowedRemotes = {};  ///< SERVICE and LOAD may reach the addresses that start so
  std::optional<std::uint64_t> maxFirings = {};  ///< for one unit
  unsigned threads = 1;

  /// A unit takes the place of the last one with the same value of one of these properties.
  std::vector<std::string> latestBy = {};
  bool reportsTimes = false;  ///< results have the clock at their firing

  std::string jsonEvents = {};  ///< a JSON Pointer to the array whose elements are the units of JSON and JSON-LD
  /// The URL of each JSON-LD context, and the file that it is read from. If both end in a slash, they map a folder.
  std::vector<std::pair<std::string, std::string>> contexts = {};

  bool rejectsViolations = false;  ///< a unit that would bring a violation of the shapes is an Error of the kind Syntax
};

/// How one input is read.
struct PushOptions {
  std::optional<Format> format = {};  ///< otherwise the one of a file's suffix, or else TriG
  bool isBackground = false;          ///< the input is one unit that stays, whatever the policy, and has no time
  std::string graph = {};             ///< where the input's default graph goes
  std::string channel = {};           ///< its events are on this channel too
};

/// How the network of the rules is shown. Svg and Html need Graphviz's `dot`.
enum class NetworkFormat { Text, Dot, Svg, Html };

/// How far a cancelled call goes on. A query, and an update that has changed nothing yet, stop at once either way.
enum class Stop {
  AfterUnit,  ///< the unit under way has its whole effect
  AfterStep,  ///< the agenda is dropped, as when a rule fails
};

/// what() is the whole message, with its place.
class [[gnu::visibility("default")]] Error : public std::runtime_error {
 public:
  enum class Kind {
    Syntax,       ///< in rules or data; the faulty file or unit has had no effect
    Usage,        ///< in options or arguments
    Failure,      ///< at run time; the agenda has been dropped
    Interrupted,  ///< the engine can only be destroyed
    OutOfMemory,  ///< the same
    Cancelled,    ///< by cancel(); the engine goes on
  };

  Error(Kind kind, const std::string& message, std::uint64_t line = 0, std::uint64_t column = 0)
      : std::runtime_error(message), kind_(kind), line_(line), column_(column) {}

  Kind kind() const { return kind_; }
  /// From 1; 0 if the error has no place.
  std::uint64_t line() const { return line_; }
  std::uint64_t column() const { return column_; }

 private:
  Kind kind_;
  std::uint64_t line_;
  std::uint64_t column_;
};

/// A store with its standing rules. Its functions throw Error. One thread at a time may use it, and callbacks must not.
class [[gnu::visibility("default")]] Engine {
 public:
  /// Gives nothing for an error in SPARQL's sense. The same arguments must always give the same result.
  using Function = std::function<std::optional<Term>(const std::vector<Term>& arguments)>;

  Engine();
  /// As in Engine(Options{.entailment = {"rdfs"}}). It is a template so that a bare braced list means the constructor
  /// below.
  template <std::same_as<Options> Typed>
  explicit Engine(const Typed& options) : Engine() {
    configure(options);
  }
  /// Takes the options of the command line, such as {"--rdf-operations=event", "-E", "rdfs"}. Nothing is written to
  /// standard output. It is in weir::weir, and not in weir::core.
  explicit Engine(const std::vector<std::string>& options);
  Engine(Engine && other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  /// Called for each result of a standing rule, before the call that brought it about returns.
  void onResult(std::function<void(const Result&)> callback);
  /// Warnings and inconsistencies, which otherwise go to standard error.
  void onMessage(std::function<void(const std::string&)> callback);
  /// Called often while the engine works or waits for input, also in the middle of a step, so it should be quick. It
  /// may call cancel() and interrupt().
  void onPulse(std::function<void()> callback);
  /// For rules and queries that come after it.
  void defineFunction(const std::string& iri, Function function);

  /// `name` stands for the text in messages, and is the name of rules that have none. It must not be in use.
  void loadRules(const std::string& name, std::string_view text);
  /// The same for a file, which may be compressed.
  void loadRuleFile(const std::string& name, const std::string& path);
  /// Loads one of the built-in rule libraries, such as "keep-newest", under its own name.
  void loadLibrary(const std::string& name);
  /// The rules that are loaded under this name, if any are.
  std::vector<Rule> rulesOf(const std::string& name);
  /// Also takes back what its maintained rules concluded. A file that an option loaded is named by its stem.
  void unloadRules(const std::string& name);

  /// Keeps the results of these SHACL shapes in the graph weir:violations, and runs their rules. They take the place of
  /// any shapes of this name.
  void loadShapes(const std::string& name, std::string_view text, Format format = Format::Turtle);
  /// The same for the shapes graph that these files make together.
  void loadShapeFiles(const std::string& name, const std::vector<std::string>& paths);
  void unloadShapes(const std::string& name);
  /// A row for each validation result that holds: node, path, value, expected, severity, graph and message.
  Result violations();
  /// The standard validation report, as quads.
  Result validationReport();

  /// Processes each unit of the text, under the policy that the options have set. The text is one input: it has its
  /// own prefixes and blank nodes.
  void push(std::string_view text, Format format = Format::TriG);
  /// Processes the quads as one unit. A blank node's label means the same in every call.
  void push(const std::vector<Quad>& quads);
  void push(std::string_view text, const PushOptions& options);
  void push(const std::vector<Quad>& quads, const PushOptions& options);
  /// Processes each unit of a file or a named pipe, which may be compressed, as it is read.
  void pushFile(const std::string& path, const PushOptions& options = {});
  /// Processes the units that --lateness holds back, and gives the warnings that wait for the end of the input.
  void endInput();
  /// Moves the clock forward. Under --clock=wall, call it with the present time while nothing is pushed.
  void advanceTo(std::chrono::system_clock::time_point time);
  /// Nothing until a unit has had a time, or the clock has been moved.
  std::optional<std::chrono::system_clock::time_point> clock();

  Result query(std::string_view text);
  void update(std::string_view text);

  /// A proof of the quad, down to asserted quads, or a line that says that it does not hold.
  std::string why(const Quad& quad);
  /// How many matches the store has for the patterns and filters of the rule of this name, one more at a time.
  std::string whyNot(const std::string& rule);
  std::string network(NetworkFormat format);

  /// Does what the program `weir` does with these arguments, on this engine's store. It is in weir::weir, and not
  /// in weir::core.
  void run(const std::vector<std::string>& arguments);
  /// Makes the call under way throw. It may be called from any thread, and from a signal handler.
  void interrupt();
  /// Makes the call under way stop where the engine can go on, and throw, unless it ends first. It may be called from a
  /// callback, any thread and a signal handler. It has no effect on run(), or between calls.
  void cancel(Stop stop = Stop::AfterUnit);

 private:
  class [[gnu::visibility("hidden")]] State;

  void configure(const Options& options);

  std::unique_ptr<State> state_;
};

}  // namespace weir
