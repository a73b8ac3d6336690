#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "apps/cli/command_line.hpp"
#include "apps/durable/state_machine.hpp"
#include "engine/io/row_writer.hpp"
#include "tests/random/generator.hpp"
#include "tests/random/shape_generator.hpp"
#include "tests/support/harness.hpp"

// A server's machine that is saved, restored and queried at random, against one that is left alone.
namespace weir::test {
namespace {

using engine::Command;
using engine::StateMachine;

class Replica {
 public:
  explicit Replica(std::vector<std::string> options) {
    options.insert(options.begin(), "serve");
    const engine::Script script = engine::parseCommandLine(options, {});
    setup_ = {script.settings, {script.current}};
    machine_ = std::make_unique<StateMachine>(setup_);
    listen();
  }

  std::string saved() {
    std::string bytes;
    machine_->save([&](std::string_view part) { bytes += part; });
    return bytes;
  }
  void restore(std::string bytes) {
    machine_ = std::make_unique<StateMachine>(setup_, [&] { return std::exchange(bytes, {}); });
    listen();
  }
  /// Returns whether it was taken. What is refused is undone as a server does it, unless it `alwaysRestores`.
  bool apply(Command command, std::optional<int> from = {}) {
    const std::string before = command.kind == Command::Kind::Events ? "" : saved();
    const std::size_t resultsBefore = results.size();
    const std::uint64_t changesBefore = machine_->engine().runtime().executor.changes;
    const auto replay = [&](const std::function<void(Command)>& visit) {
      std::for_each(history_.begin(), history_.end(), visit);
    };
    try {
      const bool isData = command.kind == Command::Kind::Events;
      from ? machine_->applyWithPast(command, *from * engine::kSecond, replay)
           : machine_->apply(command, isData ? readPieces(command, setup_) : engine::Pieces());
      if (isData) history_.push_back(command);
      return true;
    } catch (const engine::Error&) {
      undone += !machine_->isSpoilt() && machine_->engine().runtime().executor.changes > changesBefore ? 1 : 0;
      if (machine_->isSpoilt() || alwaysRestores) restore(before);
      results.resize(resultsBefore);
      return false;
    }
  }
  Lines ask(const std::string& query) {
    struct Rows final : engine::ResultSink {
      explicit Rows(const engine::Dictionary& terms) : words(terms) {}
      void onRow(const engine::RuleInfo& rule, const engine::Id* row, bool /*isAdded*/) override {
        engine::appendBindings(rule.variables, row, words, lines.emplace_back());
      }
      engine::TermWriter words;
      Lines lines;
    } rows(machine_->engine().terms());
    machine_->engine().ask(
        machine_->parse({Command::Kind::Events, kPrologue + query, "query"}, parser::Language::Query), rows,
        [](const std::string&) {});
    machine_->engine().collect();
    return rows.lines.sorted();
  }

  std::string results;
  bool alwaysRestores = false;
  std::size_t undone = 0;  ///< the commands that had changed the store, and needed no restoring

 private:
  void listen() {
    machine_->startResult = [this](const std::string& file) -> std::string& { return results.append(file); };
  }

  engine::Setup setup_;
  std::unique_ptr<StateMachine> machine_;
  std::vector<Command> history_;
};

Command commandOf(Command::Kind kind, const std::string& name, const std::string& text, int step = 0) {
  Command command{kind, kPrologue + text, name};
  command.received = step * engine::kSecond;
  return command;
}

std::string timedRule(Dice& dice) {
  const std::function<std::string(char)> expand = [&](char kind) -> std::string {
    switch (kind) {
      case 'n': return std::to_string(dice.below(3));
      case 'm': return std::to_string(2 + dice.below(7));
      case 'e': return dice.fill({"EVENT ?a { ?e a :T%n ; :key ?k ; :value ?v }"}, expand);
      case 'f':
        return dice.fill({"EVENT ?b { ?f a :T%n ; :key ?k ; :value ?w }", "EVENT ?b { ?f :value ?w FILTER (?w > ?v) }"},
                         expand);
      case 'P':
        return dice.fill({"%e SEQ %f", "%e AND %f", "%e SEQ NOT %f", "%e REPEAT 3 SAME (?k)", "%e OR %e", "%e NEXT %f",
                          "%e SEQ NOT %f SEQ EVENT ?c { ?h a :Thing }"},
                         expand);
      case 'R':
        return dice.fill({"WINDOW { %r } ('PT%mS'^^xsd:duration, sliding)", "WINDOW { %r } (1%m, count)", "%r"},
                         expand);
      case 'r':
        return dice.fill({"EVENT { ?e :key ?k ; :value ?v FILTER (?v >= PREV(?v)) } REPEAT 2 TO * SAME (?k) MEASURES "
                          "(AVG(?v) AS ?a)",
                          "%e REPEAT %n TO 4 SAME (?k) SEQ EVENT { ?f a :Thing ; :key ?k }"},
                         expand);
      case 'W':
        return dice.fill({"WINDOW { %P } ('PT%mS'^^xsd:duration, sliding)", "WINDOW { %P } (%m, count)",
                          "WINDOW { %P } ('PT%mS'^^xsd:duration, tumbling)"},
                         expand);
      case 'w':
        return dice.fill(
            {"FROM NAMED WINDOW :w ON :in [RANGE %ms STEP 2s]", "FROM NAMED WINDOW :w ON :in1 [ELEMENTS %m STEP 2]",
             "FROM NAMED WINDOW :w ON :in [FROM NOW-9s TO NOW-%ms STEP 2s]",
             "FROM NAMED WINDOW :w ON :in [ELEMENTS %m STEP 2 BY :key]",
             "FROM NAMED WINDOW :w ON :in [SESSION %ms BY :key]", "FROM NAMED WINDOW :w ON :in1 [TRIPLES 1%m STEP 5]"},
            expand);
      case 'c':
        return dice.fill({"NOW", "ALL", "RANGE %ms", "TRIPLES 1%m", "ELEMENTS %m", "RANGE %ms SLIDE 2s"}, expand);
      case 's': return dice.pick({"RSTREAM", "ISTREAM", "DSTREAM"});
      default:
        return dice.pick(
            {"", "", "\n# @select first\n", "\n# @select last @consume exclusive\n", "\n# @consume exclusive\n"});
    }
  };
  const std::string rule = dice.fill(
      {"%a SELECT * { %W }", "%a SELECT * { %W }", "SELECT * { %R }",
       ("SELECT (STDEV(?v * 0.1e0) AS ?s) (weir:percentile(?v, 0.3) AS ?p) (MODE(?v) AS ?m) (SUM(?v * "
        "'PT1S'^^xsd:duration) AS ?d) { %W }"),
       ("\n# @for %ms\nSELECT ?k (SUM(?v) > 9 AS ?high) FROM NAMED WINDOW :w ON :in [ELEMENTS 2 STEP 1 BY :key] { "
        "WINDOW :w { ?e :key ?k ; :value ?v } } GROUP BY ?k"),
       "SELECT DISTINCT ?k ?v { %W }",
       "SELECT ?k (COUNT(DISTINCT *) AS ?n) (SUM(?v * 0.1e0) AS ?s) (MAX(?e) AS ?x) { %W } GROUP BY ?k",
       "SELECT ?e ?v { %W } ORDER BY DESC(?v) ?e LIMIT 3", "SELECT ?e { %W } OFFSET 2 LIMIT 9",
       "REGISTER %s :out AS SELECT ?k (AVG(?v) AS ?a) %w { WINDOW :w { ?e :key ?k ; :value ?v } } GROUP BY ?k",
       "SELECT ?k ?w { STREAM :in1 [%c] { ?e :key ?k } STREAM :in2 [%c] { ?f :key ?k ; :value ?w } }",
       ("SELECT ?k (<http://larkc.eu/csparql/sparql/jena/ext#timestamp>(?e, :key, ?k) AS ?t) %w { WINDOW :w { ?e :key "
        "?k } }"),
       "REGISTER %s :out AS SELECT ?e (weir:windowEnd() AS ?end) %w { WINDOW :w { ?e a :Thing } }"},
      expand);
  const bool isRefused = (mentions(rule, "BY :key") && mentions(rule, "timestamp")) ||
                         (mentions(rule, "SESSION") && mentions(rule, "DSTREAM"));
  return isRefused ? timedRule(dice) : rule;
}

/// Rules whose results depend on chance, or on the order of their instances.
std::string fickleRule(Dice& dice) {
  return dice.pick({
      "SELECT ?e (UUID() AS ?u) (NOW() AS ?t) { GRAPH ?g { ?e :value ?v } }",
      "INSERT {?k :tag ?r, []} WHERE { GRAPH ?g {?e :key ?k} BIND (RAND() AS ?r) } ; SELECT * {?k :tag ?r} LIMIT 50",
      "SELECT * { { SELECT ?e (BNODE() AS ?b) { GRAPH ?g { ?e :value ?v } } } GRAPH ?h { ?f :key :x } } LIMIT 60",
      "SELECT * { { SELECT ?e { GRAPH ?g { ?e :value ?v } } LIMIT 2 OFFSET 1 } }",
      R"(DELETE { :x :p ?a } INSERT { :y :took ?a, ?e } WHERE { :x :p ?a GRAPH ?g { ?e :value ?v } } ;
         SELECT * { :y :took ?e })",
      R"(INSERT { GRAPH ?n { ?e a :T1 ; :key ?k ; :value 9 ; sosa:resultTime 0 } }
         WHERE { GRAPH ?g { ?e a :T2 ; :key ?k } BIND (IRI(CONCAT(STR(:in1), STRUUID())) AS ?n) })",
      "ASK { GRAPH ?g { ?e :value 3 } }",
      "\n# @for 3s\nSELECT ?k ?v { GRAPH ?g { ?e :key ?k ; :value ?v } }",
      "\n# @for 2s\nDELETE { ?s :p ?o } CONSTRUCT { ?s :had ?o } WHERE { ?s :p ?o }",
      "SELECT (MIN(?l) AS ?m) { GRAPH ?g { ?e :label ?l } }",
      "SELECT ?now { GRAPH weir:clock { weir:clock weir:now ?now } :x :q ?o }",
      R"(SELECT ?e { GRAPH weir:clock { weir:clock weir:now ?now } GRAPH ?g { ?e sosa:resultTime ?t ; :value ?v }
                     FILTER (?now > ?t + ?v) })",
      R"(SELECT ?e { GRAPH ?g { ?e :key ?k ; sosa:resultTime ?t }
                     FILTER NOT EXISTS { GRAPH ?h { ?f :key ?k ; sosa:resultTime ?u } FILTER (?u > ?t) } })",
      "SELECT ?e ?f { GRAPH ?g { ?e :value ?v } GRAPH ?h { ?f :value ?w } FILTER (?v * 2 = ?w * 3) } LIMIT 80",
      "\n# @maintained\nINSERT { ?a :q ?c } WHERE { ?a :q ?b . ?b :p ?c }",
      "CONSTRUCT { [] :saw ?e } WHERE { GRAPH ?g { ?e a :T0 } }",
  });
}

std::string randomEvents(Dice& dice, int& time, int& number) {
  std::string text;
  for (unsigned left = 1 + dice.below(3); left > 0; --left) {
    time += dice.oneIn(15) ? 20 : static_cast<int>(dice.below(3));
    const unsigned type = dice.below(3);
    text += fmt::format(":in{1}-{0} {{ :e{0} a :T{1} ; sosa:resultTime {2} ; :value {3}, {3}.5 ; :by [] ", ++number,
                        type, time - static_cast<int>(dice.oneIn(5) ? dice.below(4) : 0), type + time % 3);
    text += "; :key " + dice.pick({":x", ":y"});
    text += "; :label 'a'@" + dice.pick({"en", "de", "fi"}) + " }\n";
  }
  return text;
}

std::string linesStartingWith(std::string_view start, const std::string& text) {
  std::string chosen;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) chosen += line.starts_with(start) ? line + "\n" : "";
  return chosen;
}

constexpr const char* kThings = "INSERT DATA { :T0 rdfs:subClassOf :Thing . :T1 rdfs:subClassOf :Thing }";
constexpr const char* kSubclasses = "INSERT { ?x a ?d } WHERE { ?x a ?c . ?c rdfs:subClassOf ?d }";
constexpr const char* kAllQuads = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";

}  // namespace

TEST_CASE("checkpoints, queries and refused commands change nothing that a server does") {
  std::size_t undone = 0;
  std::size_t bytes = 0;
  for (unsigned seed = 0; seed < seedCount(150); ++seed) {
    INFO("seed ", seed);
    Generator generator(seed);
    Dice& dice = generator.dice;
    const std::vector<std::string> options{
        dice.pick({"--rdf-operations=event", "--ttl=6s", "--rdf-operations=add:execute-first",
                   "--rdf-operations=add:execute-snapshot:remove"}),
        dice.pick({"--lateness=0s", "--lateness=2s"}),
        dice.pick({"--changes", "--threads=1"}),
        dice.pick({"--hold-jump=10s", "--hold-jump=1s", "--threads=1"}),
        dice.pick({"--max-partial-matches=4", "--threads=1"}),
        dice.pick({"--latest-by=http://example.org/key", "--result-time"})};
    Replica calm(options);
    Replica shaken(options);
    shaken.restore(calm.saved());
    shaken.alwaysRestores = true;
    std::map<std::string, std::string> texts;
    int step = 0;
    const auto both = [&](Command::Kind kind, const std::string& name, const std::string& text,
                          std::optional<int> from = {}) {
      INFO(text);
      Command command = commandOf(kind, name, text, ++step);
      if (kind == Command::Kind::Reset) command.clock = std::stoi(text) * engine::kSecond;
      REQUIRE(calm.apply(command, from) == shaken.apply(command, from));
      bytes += calm.results.size();
      REQUIRE(std::exchange(calm.results, {}) == std::exchange(shaken.results, {}));
      if (dice.oneIn(4)) shaken.ask("SELECT (BNODE() AS ?x) { " + generator.text('T', 0) + " GRAPH ?g { ?a ?p ?b } }");
      if (dice.oneIn(3)) shaken.restore(shaken.saved());
    };
    const auto anyRule = [&] {
      const unsigned kind = dice.below(5);
      return kind < 2 ? timedRule(dice) : (kind < 4 ? fickleRule(dice) : generator.text('R', 2));
    };
    const auto loadOne = [&] {
      const std::string name = "r" + std::to_string(dice.below(8));
      const std::string text = texts[name] = anyRule();
      both(Command::Kind::Rules, name, text, dice.oneIn(4) ? std::optional(100) : std::nullopt);
    };
    both(Command::Kind::Update, "update", kThings);
    if (dice.oneIn(2)) both(Command::Kind::Entailment, "classes", kSubclasses);
    for (int i = 0; i < 5; ++i) loadOne();
    for (int time = 100, number = 0; number < 40;) {
      both(Command::Kind::Events, "events", randomEvents(dice, time, number));
      if (dice.oneIn(2)) both(Command::Kind::Update, "update", "INSERT DATA { " + generator.text('q', 0) + " }");
      if (dice.oneIn(8))
        both(Command::Kind::Update, "update", "DELETE { :x ?p ?o } INSERT { [] :p ?o } WHERE { :x ?p ?o }");
      if (dice.oneIn(8)) loadOne();
      if (const std::string name = "r" + std::to_string(dice.below(8)); dice.oneIn(4) && texts.contains(name)) {
        both(Command::Kind::Revision, name, anyRule() + " ;\n" + texts[name]);
      }
      const std::string change =
          dice.pick({"INSERT DATA { " + generator.text('q', 0) + " }", "DELETE WHERE { ?s :p ?o }",
                     "DELETE WHERE { GRAPH ?g { ?e :value ?v } }", "DELETE WHERE { :T0 ?p ?o }"});
      if (dice.oneIn(3)) both(Command::Kind::Update, "update", change + " ; COPY :none TO :x");
      if (const std::string name = "r" + std::to_string(dice.below(9)); dice.oneIn(4)) {
        const std::string text =
            (texts.contains(name) ? texts[name] : anyRule()) + " ;\n" + change + " ; COPY :none TO :x";
        both(dice.oneIn(2) ? Command::Kind::Rules : Command::Kind::Revision, name, text);
      }
      if (dice.oneIn(20)) both(Command::Kind::Reset, "clock", std::to_string(time -= static_cast<int>(dice.below(9))));
      if (dice.oneIn(20)) both(Command::Kind::Unload, "r" + std::to_string(dice.below(8)), "");
    }
    REQUIRE(calm.ask(kAllQuads) == shaken.ask(kAllQuads));
    undone += calm.undone;
  }
  CHECK(undone > 100);
  CHECK(bytes > 100000);
}

TEST_CASE("shapes, their results and their conclusions outlast a restart") {
  const std::string watcher = "SELECT * { { GRAPH weir:violations { ?s ?p ?o } } UNION { ?s ?p ?o } }";
  std::size_t bytes = 0;
  for (unsigned seed = 0; seed < seedCount(20); ++seed) {
    ShapeGenerator generator(seed);
    std::vector<std::string> options{"--changes"};
    if (seed % 2 == 1) options.emplace_back("--on-violation=reject");
    Replica calm(options);
    Replica restarted(options);
    const auto apply = [&](Command::Kind kind, const std::string& text) {
      INFO("seed ", seed, "\n", text);
      REQUIRE(calm.apply(commandOf(kind, "x", text)) == restarted.apply(commandOf(kind, "x", text)));
      REQUIRE(calm.results == restarted.results);
    };
    apply(Command::Kind::Rules, watcher);
    for (int step = 0; step < 16; ++step) {
      if (step % 8 == 0) apply(Command::Kind::Shapes, std::string(kShapesPrefix) + generator.text('R', 2));
      apply(Command::Kind::Events, generator.text('q') + " :g { " + generator.text('q') + " }");
      apply(Command::Kind::Update, "DELETE DATA { " + generator.text('q') + " }");
      if (generator.dice.oneIn(3)) restarted.restore(restarted.saved());
    }
    REQUIRE(calm.ask(watcher) == restarted.ask(watcher));
    bytes += calm.results.size();
  }
  CHECK(bytes > 10000);
}

TEST_CASE("a rule that is kept when its file is revised gives what it would have given untouched") {
  std::size_t bytes = 0;
  for (unsigned seed = 0; seed < seedCount(100); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const std::vector<std::string> options{dice.pick({"--rdf-operations=event", "--ttl=6s"}), "--changes"};
    Replica untouched(options);
    Replica revised(options);
    const std::string rule =
        "\n# @name own\n" + (dice.oneIn(4) ? "SELECT ?e { GRAPH ?g { ?e :twice ?w } }" : timedRule(dice));
    const std::string logic =
        " ;\n# @maintained\nINSERT { GRAPH ?g { ?e :twice ?w } } WHERE { GRAPH ?g { ?e :value ?v } BIND (2 * ?v AS ?w) "
        "}";
    INFO(rule);
    for (Replica* replica : {&untouched, &revised})
      REQUIRE(replica->apply(commandOf(Command::Kind::Rules, "file", rule + logic)));
    for (int time = 100, number = 0, round = 0; round < 24; ++round) {
      const std::string other = "\n# @name other\n" + timedRule(dice);
      const std::string spaced = boost::replace_all_copy(rule, "{ ", "{\n" + std::string(dice.below(4), ' '));
      const std::string text =
          dice.oneIn(2) ? fmt::format("{} ;{}{}", other, spaced, logic) : fmt::format("{}{} ;{}", spaced, logic, other);
      if (dice.oneIn(3)) REQUIRE(revised.apply(commandOf(Command::Kind::Revision, "file", text)));
      if (dice.oneIn(3)) revised.restore(revised.saved());
      const Command events = commandOf(Command::Kind::Events, "events", randomEvents(dice, time, number));
      REQUIRE((untouched.apply(events) && revised.apply(events)));
    }
    const std::string own = linesStartingWith(R"(file"rule":"own")", revised.results);
    REQUIRE(own == untouched.results);
    bytes += own.size();
  }
  CHECK(bytes > 100000);
}

TEST_CASE("a rule that is shown the past gives what it would have given had it been there") {
  std::size_t bytes = 0;
  for (unsigned seed = 0; seed < seedCount(150); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const std::vector<std::string> options{dice.pick({"--rdf-operations=event", "--rdf-operations=add:execute"}),
                                           dice.pick({"--lateness=0s", "--lateness=2s"})};
    Replica early(options);
    Replica late(options);
    const std::string rule = timedRule(dice);
    INFO(rule);
    for (Replica* replica : {&early, &late}) {
      REQUIRE(replica->apply(commandOf(Command::Kind::Update, "update", kThings)));
      REQUIRE(replica->apply(commandOf(Command::Kind::Entailment, "classes", kSubclasses)));
    }
    REQUIRE(early.apply(commandOf(Command::Kind::Rules, "rule", rule)));
    for (int time = 100, number = 0, round = 0; round < 24; ++round) {
      // The twin has the same windows, but has seen other events.
      if (round == 8) REQUIRE(late.apply(commandOf(Command::Kind::Rules, "twin", rule)));
      if (round == 10) REQUIRE(late.apply(commandOf(Command::Kind::Rules, "rule", rule), 0));
      const Command events = commandOf(Command::Kind::Events, "events", randomEvents(dice, time, number));
      REQUIRE((early.apply(events) && late.apply(events)));
    }
    const std::string own = linesStartingWith("rule", late.results);
    REQUIRE(own == early.results);
    bytes += own.size();
  }
  CHECK(bytes > 100000);
}

}  // namespace weir::test
