#include <fmt/format.h>

#include "engine/runtime/runtime.hpp"
#include "tests/random/generator.hpp"
#include "tests/random/plain_evaluator.hpp"
#include "tests/support/harness.hpp"

// Random rules on random streams of inserts and deletes, against evaluation from scratch after every step.
namespace weir::test {
namespace {

using namespace engine;
using Bag = std::map<std::string, int>;

RuleFile parse(const std::string& text, const std::string& name, parser::Language language) {
  return RuleFile::parse(kPrologue + text, name, {name}, language);
}

/// One runtime, with what each rule has reported and what it should have.
class Trial final : private Observer, private Outside {
 public:
  explicit Trial(bool reportsChanges, bool isThreaded = false) : reportsChanges_(reportsChanges) {
    runtime_.database.store.workers.hasHelper = isThreaded;
    runtime_.rules.reportsChanges = reportsChanges;
  }

  /// Returns false if the text is not valid SPARQL.
  bool load(const std::string& text) {
    const std::string name = std::to_string(loaded_++);
    try {
      rules_[name].file = parse(text, name, parser::Language::Rules);
    } catch (const parser::SyntaxError&) {
      rules_.erase(name);
      return false;
    }
    rules_[name].text = text;
    runtime_.rules.load(rules_[name].file);
    recompute();
    return true;
  }
  void unloadFirst() {
    runtime_.rules.unload(rules_.begin()->first);
    rules_.erase(rules_.begin());
  }

  void step(const std::string& deleted, const std::string& inserted) {
    history_ += fmt::format("\n- {}\n+ {}", deleted, inserted);
    const RuleFile file = parse(fmt::format("DELETE {{ {} }} INSERT {{ {} }} WHERE {{}}", deleted, inserted), "step",
                                parser::Language::Update);
    const ast::Rule& update = file.rules[0];
    for (const auto* graphs : {&*update.deletes, &*update.inserts}) {
      for (const ast::GraphTemplate& graph : *graphs) {
        for (const ast::Triple& triple : graph.triples) {
          const engine::Quad quad{internTerm(triple.subject, terms_), internTerm(triple.predicate, terms_),
                                  internTerm(triple.object, terms_),
                                  graph.graph.isNone() ? id::kDefaultGraph : internTerm(graph.graph, terms_)};
          graphs == &*update.deletes ? void(quads_.erase(quad)) : void(quads_.insert(quad));
        }
      }
    }
    runtime_.rules.runOnce(update, file);
    runtime_.collect(++steps_ % 3 == 0 ? Generation::All : Generation::Young);
    recompute();
  }

  void executeAndCompare() {
    runtime_.execute();
    for (auto& entry : rules_) {
      Watched& rule = entry.second;
      INFO(rule.text, history_);
      const Bag fired = std::exchange(fired_[entry.first], {});
      // Where a rule projects, solutions that look alike come and go apart, so only the balance can be compared.
      if (rule.text.starts_with("SELECT *")) REQUIRE(linesOf(fired) == linesOf(rule.queued));
      for (const auto& [row, count] : fired)
        rule.shown[row.substr(row.starts_with("gone ") ? 5 : 0)] += row.starts_with("gone ") ? -count : count;
      if (reportsChanges_) REQUIRE(linesOf(rule.shown) == linesOf(rule.present));
      rule.queued.clear();
    }
  }
  void compareOneShot() {
    for (const auto& entry : rules_) {
      INFO(entry.second.text, history_);
      runtime_.query(entry.second.file);
      REQUIRE(linesOf(std::exchange(answered_, {})) == linesOf(entry.second.present));
    }
  }
  void checkNothingIsLeft() {
    while (!rules_.empty()) unloadFirst();
    REQUIRE(runtime_.database.network.nodes().empty());
    REQUIRE(runtime_.database.network.joins().empty());
  }

 private:
  struct Watched {
    std::string text;
    RuleFile file;
    Bag present, queued, shown;
  };

  void onRow(const RuleInfo& rule, const Id* row, bool isAdded) override {
    Solution solution;
    for (const std::string& variable : rule.variables) solution[variable] = *row++;
    ++(rule.isQuery ? answered_ : fired_[rule.name])[(isAdded ? "" : "gone ") + textOf(solution, runtime_.terms())];
  }
  void onInconsistency(const std::string& /*rule*/, std::span<const engine::Quad> /*premises*/) override {}
  void onWarning(const std::string& /*message*/) override {}
  std::vector<Tuple> callService(const operation::Service& /*call*/, std::span<const Id> /*request*/) override {
    return {};
  }
  std::vector<engine::Quad> loadDocument(const std::string& /*iri*/, Id /*graph*/) override { return {}; }
  void poll() override {}
  void betweenSteps() override {}

  static std::string textOf(const Solution& solution, const Dictionary& terms) {
    std::string text;
    for (const auto& [name, term] : solution)
      text += term == id::kUnbound ? "" : fmt::format("{}={} ", name, TermWriter(terms).text(term));
    return text;
  }
  static Lines linesOf(const Bag& bag) {
    Lines lines;
    for (const auto& [row, count] : bag) {
      if (count != 0) lines.push_back(fmt::format("{} x {}", count, row));
    }
    return lines;
  }

  void recompute() {
    for (auto& [name, rule] : rules_) {
      Bag now;
      for (const Solution& solution : PlainEvaluator(terms_, quads_).run(rule.file.rules[0]))
        ++now[textOf(solution, terms_)];
      Bag change = now;
      for (const auto& [row, count] : std::exchange(rule.present, now)) change[row] -= count;
      for (const auto& [row, count] : change) {
        const int unmatched = -std::min(rule.queued[row] + count, 0);
        rule.queued[row] += count + unmatched;
        if (reportsChanges_) rule.queued["gone " + row] += unmatched;
      }
    }
  }

  bool reportsChanges_;
  Runtime runtime_{*this, *this};
  Dictionary terms_;
  std::set<engine::Quad> quads_;
  std::map<std::string, Watched> rules_;
  std::map<std::string, Bag> fired_;
  Bag answered_;
  std::string history_;
  int loaded_ = 0;
  int steps_ = 0;
};

/// Most deletions are of quads that have been inserted.
void stream(Trial& trial, Dice& dice, int steps, unsigned most, const std::function<std::string()>& quad,
            const std::function<void(int)>& between) {
  std::vector<std::string> held;
  for (int step = 0; step < steps; ++step) {
    std::string deleted;
    std::string inserted;
    for (unsigned count = dice.below(step < steps / 2 ? most / 2 + 1 : 2 * most); count > 0 && !held.empty(); --count) {
      std::swap(held[dice.below(held.size())], held.back());
      deleted += held.back() + " ";
      held.pop_back();
    }
    for (unsigned count = dice.below(most + 1); count > 0; --count) inserted += held.emplace_back(quad()) + " ";
    trial.step(deleted, inserted);
    if (!dice.oneIn(3)) trial.executeAndCompare();
    between(step);
    if (step == steps / 2) trial.compareOneShot();
  }
  trial.checkNothingIsLeft();
}

}  // namespace

TEST_CASE("every operator agrees with evaluation from scratch") {
  for (unsigned seed = 0; seed < seedCount(500); ++seed) {
    INFO("seed ", seed);
    Generator generator(seed);
    Trial trial(seed % 2 == 0);
    const auto loadOne = [&] {
      while (!trial.load(generator.text('R', 2 + static_cast<int>(generator.dice.below(3))))) continue;
    };
    for (int i = 0; i < 3; ++i) loadOne();
    stream(
        trial, generator.dice, 24, 3, [&] { return generator.text('q', 0); },
        [&](int step) {
          if (step == 9) loadOne();
          if (step == 15) trial.unloadFirst();
        });
  }
}

TEST_CASE("joins on comparisons agree, with enough rows for sorted indexes") {
  const std::vector<std::string> tests{"?v %c ?w",
                                       "?w %c ?v",
                                       "?v + %k %c ?w",
                                       "?w - ?v %c %k",
                                       "%k - ?w %c ?v",
                                       "?v - %k %c ?w && ?w %c ?v + %k",
                                       "STRSTARTS(STR(?v), ?w)",
                                       "?w - ?v %c 'PT2S'^^xsd:dayTimeDuration",
                                       "?v + 'P1M'^^xsd:duration %c ?w",
                                       "ABS(?v - ?w) %c %k",
                                       "STR(?v) = LCASE(?w)",
                                       "?v * 2 %c ?w * %k",
                                       "FLOOR(?v) = FLOOR(?w) + %k",
                                       "?v * 2 - FLOOR(?w) %c %k",
                                       "%k %c ABS(ROUND(?v) - ?w * 2)",
                                       "?v = ?w || ?v + %k %c ?w",
                                       "?v IN (?w, ?w + %k, STR(?w))",
                                       "(?v %c ?w && ?v > 3) || STR(?v) = LCASE(?w) || ?w - ?v = %k"};
  for (unsigned seed = 0; seed < seedCount(110); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const std::function<std::string(char)> expand = [&](char kind) {
      if (kind == 'c') return dice.pick({"<", "<=", ">", ">=", "="});
      if (kind == 'k') return dice.pick({"1", "0.1", "2e0"});
      return kind == 't' ? dice.fill(tests, expand) : std::to_string(dice.below(kind == 'n' ? 10 : 60));
    };
    Trial trial(true);
    for (int i = 0; i < 2; ++i) {
      REQUIRE(trial.load(
          dice.fill({"SELECT * { ?a :p ?v . ?b :p ?w FILTER (%t) }",
                     "SELECT * { ?a :p ?v { SELECT DISTINCT ?w { ?b :p ?w } } FILTER (%t) }",
                     "SELECT * { ?a :p ?v { SELECT (COUNT(*) / 4 AS ?w) { ?b :p ?x } } FILTER (%t) }",
                     "SELECT * { ?a :p ?v { SELECT ?a (COUNT(*) AS ?w) { ?a :p ?x } GROUP BY ?a } FILTER (%t) }",
                     ("SELECT * { ?a :p ?v { SELECT ?w { ?b :p ?w FILTER (DATATYPE(?w) = xsd:decimal) } ORDER BY ?w "
                      "LIMIT 1 } FILTER (%t) }"),
                     "SELECT * { ?a :p ?v OPTIONAL { ?b :p ?w FILTER (%t) } FILTER (!BOUND(?w)) }",
                     "SELECT DISTINCT ?v { ?a :p ?v . ?b :p ?w FILTER (%t) }",
                     "SELECT * { ?a :p ?v FILTER EXISTS { ?a :p ?w FILTER (%t) } }",
                     "SELECT * { ?a :p ?v FILTER NOT EXISTS { ?a :p ?w FILTER (%t) } }",
                     "SELECT * { ?a :p ?v FILTER NOT EXISTS { ?b :p ?w FILTER (%t) } }"},
                    expand)));
    }
    const auto quad = [&] {
      return dice.fill({":s%m :p %n .", ":s%m :p %n.1 .", ":s%m :p '%n.1'^^xsd:float .", ":s%m :p %n.1e0 .",
                        ":s%m :p '%m' .", ":s%m :p :s%n .", ":s%m :p '2024-01-31T00:00:0%nZ'^^xsd:dateTime .",
                        ":s%m :p 'NaN'^^xsd:double .", ":s%m :p true ."},
                       expand);
    };
    stream(trial, dice, 12, 20, quad, [](int) {});
  }
}

TEST_CASE("joins on spans agree, whatever their lengths and types") {
  for (unsigned seed = 0; seed < seedCount(40); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const std::function<std::string(char)> expand = [&](char kind) {
      if (kind == 'c') return dice.pick({"<", "<="});
      if (kind != 'v') return std::to_string(dice.below(kind == 'n' ? 10 : 40));
      if (!dice.oneIn(3)) return dice.fill({"%m", "%m", "%n.%n", "-%n"}, expand);
      return dice.fill({"'%n.1'^^xsd:float", "%ne%n", "'%m'", "'2024-01-31T00:00:0%nZ'^^xsd:dateTime",
                        "'INF'^^xsd:double", "'-INF'^^xsd:double", ":s%n"},
                       expand);
    };
    Trial trial(true);
    REQUIRE(trial.load(
        dice.fill({"SELECT * { ?a :from ?f ; :to ?t . ?b :at ?v FILTER (?f %c ?v && ?v %c ?t) }",
                   "SELECT * { ?a :from ?f ; :to ?t . ?b :at ?v FILTER (?t > ?v - 2 && ?v * 2 >= ?f) }",
                   "SELECT * { ?a :from ?f ; :to ?t . ?b :from ?g ; :to ?u FILTER (?f %c ?u && ?g %c ?t) }",
                   "SELECT * { ?b :at ?v FILTER NOT EXISTS { ?a :from ?f ; :to ?t FILTER (?f %c ?v && ?v %c ?t) } }"},
                  expand)));
    const auto quad = [&] { return dice.fill({":s%m :from %v ; :to %v .", ":s%m :at %v ."}, expand); };
    stream(trial, dice, 10, 14, quad, [](int) {});
  }
}

TEST_CASE("joins on distance agree, at the poles and across the date line too") {
  for (unsigned seed = 0; seed < seedCount(10); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 10 : 40)); };
    Trial trial(true);
    REQUIRE(trial.load(dice.fill({"SELECT * { ?p :lat ?a ; :long ?b . ?q :lat ?c ; :long ?d "
                                  "FILTER (weir:distance(?a, ?b, ?c, ?d) < %m0) }"},
                                 expand)));
    const auto place = [&] {
      return dice.fill({":s%m :lat 50.00%n ; :long 10.00%n .", ":s%m :lat 89.999%n ; :long %m .",
                        ":s%m :lat 90.000%n ; :long -170 .", ":s%m :lat 0.00%ne0 ; :long 179.999%n .",
                        ":s%m :lat -0.00%n ; :long -179.999%n .", ":s%m :lat '50.00%n' ; :long 10 ."},
                       expand);
    };
    stream(trial, dice, 6, 24, place, [](int) {});
  }
}

TEST_CASE("steps that are large enough to be shared among threads agree") {
  for (unsigned seed = 0; seed < seedCount(4); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Trial trial(seed % 2 == 0, true);
    for (const char* rule : {"SELECT * { ?a :p ?b . ?b :q ?c FILTER (?a != ?c) }",
                             "SELECT * { ?a :p ?b OPTIONAL { ?b :p ?c } BIND (STR(?a) AS ?d) }",
                             "SELECT * { ?a :q ?b ; :v ?c FILTER (?c > 3) VALUES ?c { 1 4 5 6 7 8 } }",
                             "SELECT ?c (COUNT(*) AS ?n) { ?a :v ?c ; ?p :s1 } GROUP BY ?c"}) {
      REQUIRE(trial.load(rule));
    }
    const auto quad = [&] {
      return dice.fill({":s%m :p :s%m .", ":s%m :q :s%m .", ":s%m :v %n ."},
                       [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 9 : 150)); });
    };
    stream(trial, dice, 3, 600, quad, [](int) {});
  }
}

TEST_CASE("joins agree when large steps set their lookups aside") {
  for (unsigned seed = 0; seed < seedCount(4); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Trial trial(true, seed % 2 == 0);
    for (const char* rule :
         {"SELECT * { ?a :p ?b . ?b :p ?a }", "SELECT * { ?a :p ?b ; :q ?b . ?b :q ?a }",
          "SELECT * { ?a :p ?b ; :q ?b BIND (CONCAT(STR(?a), STR(?b)) AS ?c) }",
          "SELECT * { ?a :q ?b . ?b :q ?a ; :v ?c FILTER (?c * 2 > 3) }",
          "SELECT * { ?a :p ?b . ?b :q ?c . ?c :v 2 FILTER (!sameTerm(?a, ?c)) }",
          "SELECT * { ?a ?p ?c FILTER isLiteral(?c) }", "SELECT * { ?a ?p ?c FILTER (!isLiteral(?c)) ?c :v 1 }"}) {
      REQUIRE(trial.load(rule));
    }
    // From the ninth on, these are one join with a table of constants.
    for (int member = 0; member < 12; ++member)
      REQUIRE(trial.load(fmt::format("SELECT * {{ :s{} :p ?b . ?b :q ?c ; :p ?c }}", member)));
    const auto quad = [&] {
      const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 3 : 50)); };
      return dice.fill({dice.oneIn(20) ? ":s%m :v %n ." : ":s%m :p :s%m . :s%m :q :s%m ."}, expand);
    };
    std::string background;
    for (int i = 0; i < 350; ++i) background += quad() + " ";
    trial.step("", background);
    stream(trial, dice, 3, 400, quad, [](int) {});
  }
}

TEST_CASE("joins agree when large steps ask the same questions of each row of a class or a predicate") {
  for (unsigned seed = 0; seed < seedCount(4); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Trial trial(true, seed % 2 == 0);
    for (const char* rule :
         {"SELECT * { ?c :with ?d . ?x a ?c , ?d }", "SELECT * { ?c :with ?d . ?d :with ?e . ?x a ?c , ?e }",
          "SELECT * { ?c :with ?d . ?x a ?c , ?d FILTER (?c != ?d) }",
          "SELECT * { ?c :with ?d . ?x a ?c , ?d FILTER (STR(?x) > CONCAT(STR(:s), '3')) }",
          "SELECT * { ?c :with ?d . ?x a ?c , ?d BIND (STR(?d) AS ?n) FILTER (?n > STR(:c1)) }",
          "SELECT * { ?c :with ?d . ?x a ?c , ?d FILTER NOT EXISTS { ?d :with ?c } }",
          "SELECT * { ?p :range ?c . ?x ?p ?y . ?y a ?c }", "SELECT * { ?p :range ?c . ?x ?p ?y . ?y ?p ?x }",
          "SELECT * { ?c :with ?d . ?x a ?c . ?d :q ?x }", "SELECT * { ?x ?p :c1 ; :p ?y }",
          "SELECT * { ?x ?p :c2 . ?x a :c3 }"}) {
      REQUIRE(trial.load(rule));
    }
    const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 6 : 40)); };
    const auto quad = [&] {
      if (dice.oneIn(30)) return dice.fill({":c%n :with :c%n .", ":p :range :c%n .", ":q :range :c%n ."}, expand);
      return dice.fill({":s%m a :c%n . :s%m :p :s%m .", ":s%m a :c%n . :c%n :q :s%m ."}, expand);
    };
    trial.step("", ":c0 :with :c1 , :c2 . :c1 :with :c1 , :c3 . :p :range :c0 . :q :range :c1 .");
    stream(trial, dice, 4, 500, quad, [](int) {});
  }
}

TEST_CASE("a large step of rows that a pattern does not match leaves its constants alone") {
  Trial trial(true);
  REQUIRE(trial.load("SELECT * { ?x ?p :C . ?x :name ?n }"));
  std::string others;
  for (int n = 0; n < 300; ++n) others += fmt::format(":y{} a :D . ", n);
  for (const std::string& added : Lines{":z :likes :C ; :name 1 . :a :likes :C", others, ":y1 :name 2", ":a :name 3"}) {
    trial.step("", added);
    trial.executeAndCompare();
  }
}

TEST_CASE("aggregates agree when a step replaces all rows of some groups") {
  for (unsigned seed = 0; seed < seedCount(10); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Trial trial(true);
    REQUIRE(
        trial.load("SELECT ?k (MIN(?v) AS ?a) (MAX(?v) AS ?b) (COUNT(DISTINCT ?v) AS ?c) (SUM(?v) AS ?d) "
                   "{ ?s :key ?k ; :v ?v } GROUP BY ?k"));
    REQUIRE(trial.load("SELECT (MAX(?v) AS ?a) (COUNT(*) AS ?b) { ?s :v ?v }"));
    REQUIRE(trial.load("SELECT ?k (COUNT(*) AS ?n) (AVG(?v) AS ?a) { ?s :key ?k ; :v ?v } GROUP BY ?k"));
    std::vector<std::string> groups(seed % 2 == 0 ? 3 : 14);
    for (int step = 0, subject = 0; step < 12; ++step) {
      std::string deleted;
      std::string inserted;
      for (std::size_t key = 0; key < groups.size(); ++key) {
        if (!dice.oneIn(3)) deleted += std::exchange(groups[key], {});
        for (unsigned count = dice.below(7); count > 0; --count) {
          const std::string row = fmt::format(":s{} :key {} ; :v {} . ", ++subject, key, dice.below(9));
          inserted += row;
          groups[key] += row;
        }
      }
      trial.step(deleted, inserted);
      trial.executeAndCompare();
    }
  }
}

TEST_CASE("large steps find their joins by class, constant, channel and schema") {
  for (unsigned seed = 0; seed < seedCount(3); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Trial trial(seed % 2 == 0, true);
    const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 12 : 200)); };
    for (int i = 0; i < 30; ++i) {
      REQUIRE(trial.load(
          dice.fill({"SELECT * { ?a a :c%n }", "SELECT * { ?a a :c%n ; :p :c%n }", "SELECT * { ?a ?p :c%n }",
                     "SELECT * { :s%m a ?c }", "SELECT * { ?c :q :c%n . ?a a ?c }",
                     "SELECT * { ?a :p :c%n . :c%n :q ?b }", "SELECT * { GRAPH :g%n { ?a a :c%n } }",
                     "SELECT * { GRAPH ?g { ?a a :c%n } FILTER STRSTARTS(STR(?g), 'http://example.org/g%n') }"},
                    expand)));
    }
    const auto quad = [&] {
      if (dice.below(40) == 0) return dice.fill({":c%n :q :c%n ."}, expand);
      return dice.fill({":s%m a :c%n .", ":s%m :p :c%n .", "GRAPH :g%n { :s%m a :c%n }"}, expand);
    };
    stream(trial, dice, 3, 900, quad, [&](int) { trial.unloadFirst(); });
  }
}

TEST_CASE("a quad finds its joins when the schema that lets it through comes and goes") {
  const std::array rules{"SELECT * { ?p :domain ?c . ?s ?p ?o }", "SELECT * { ?c :domain ?d . ?s a ?c }",
                         "SELECT * { ?p :domain ?q . ?s ?p ?o ; ?q ?o }",
                         "SELECT * { ?c :domain :t0 . ?p a ?c . ?s ?p ?o }"};
  for (unsigned seed = 0; seed < seedCount(40); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Trial trial(true);
    REQUIRE(trial.load(rules[seed % rules.size()]));
    const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 2 : 5)); };
    const auto quad = [&] {
      if (dice.oneIn(40)) return std::string("<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> :domain :t0 .");
      return dice.fill({":t%m :domain :t%n .", ":t%m a :t%m .", ":t%m :t%m :t%n ."}, expand);
    };
    stream(trial, dice, 40, 2, quad, [](int) {});
  }
}

TEST_CASE("many rules that differ only in constants agree") {
  for (unsigned seed = 0; seed < seedCount(18); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const auto expand = [&](char kind) { return std::to_string(dice.below(kind == 'n' ? 4 : 30)); };
    const std::vector<std::string> shapes{
        "SELECT * { GRAPH ?g { ?e :by :s%m ; :v ?v } FILTER (?v > %n) }",
        "SELECT * { GRAPH ?g { ?e :v ?v } FILTER STRSTARTS(STR(?g), 'http://example.org/g%m') }",
        "SELECT * { GRAPH :g%m { ?e :v ?v } BIND (?v + %n AS ?w) }",
        "SELECT * { GRAPH ?g { ?e :v ?v } FILTER (?v = %m) }",
        "SELECT * { GRAPH ?g { ?e :v ?v OPTIONAL { ?e :by :s%m } } FILTER (?v < %m) }",
        "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?e :by :s%m } }"};
    Trial trial(seed % 4 < 3);
    const auto loadOne = [&] { REQUIRE(trial.load(dice.fill({shapes[seed % shapes.size()]}, expand))); };
    for (int i = 0; i < 32; ++i) loadOne();
    stream(
        trial, dice, 12, 8, [&] { return dice.fill({"GRAPH :g%m { :e%n :by :s%m ; :v %m }"}, expand); },
        [&](int) {
          loadOne();
          trial.unloadFirst();
        });
  }
}

}  // namespace weir::test
