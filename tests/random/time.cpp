#include <fmt/format.h>

#include <climits>
#include <map>
#include <numeric>
#include <set>

#include <array>
#include "tests/random/readings.hpp"

// Random streams with ties, gaps and disorder, against windows and patterns worked out by brute force.
namespace weir::test::readings {
namespace {

struct Shape {
  bool counts;
  int range, step;
};

/// The events on the channel, or on all if `type` is -1, for each window in turn.
std::vector<Readings> windowsOf(Readings events, int type, Shape shape) {
  std::erase_if(events, [&](const Reading& event) { return type >= 0 && event.type != type; });
  std::vector<Readings> windows;
  for (int start = 0; start + shape.range <= (shape.counts ? static_cast<int>(events.size()) : kEnd);
       start += shape.step) {
    Readings& window = windows.emplace_back();
    for (std::size_t i = 0; i < events.size(); ++i) {
      const int position = shape.counts ? static_cast<int>(i) : events[i].time;
      if (position >= start && position < start + shape.range) window.push_back(events[i]);
    }
  }
  return windows;
}

/// A pattern as a tree, with its text and its matches by trying all combinations.
struct Pattern {
  enum Kind { Event, Not, Seq, And, Or, Repeat } kind;
  int type = 0;
  int leaf = 0;
  bool isKeyed = false;
  std::vector<Pattern> parts = {};

  std::string text() const {
    if (kind <= Not) {
      return fmt::format("{}EVENT ?g{} {{ [] a :T{} ; :id ?i{} {} }}", kind == Not ? "NOT " : "", leaf, type, leaf,
                         isKeyed ? "; :key ?k" : "");
    }
    if (kind == Repeat)
      return fmt::format("{} REPEAT {} {}", parts[0].text(), type, parts[0].isKeyed ? "SAME (?k)" : "");
    Lines texts;
    for (const Pattern& part : parts) texts.push_back(part.text());
    return fmt::format("({})", fmt::join(texts, kind == Seq ? " SEQ " : (kind == And ? " AND " : " OR ")));
  }
};

struct Match {
  struct Gap {
    const Pattern* forbidden;
    int after, before;
  };
  std::set<int> events;
  std::map<int, int> ids;
  int key = -1;
  std::vector<Gap> gaps;
};

std::vector<Match> combine(const std::vector<Match>& left, const std::vector<Match>& right, bool isOrdered) {
  std::vector<Match> out;
  for (const Match& a : left) {
    for (const Match& b : right) {
      Match both = a;
      both.events.insert(b.events.begin(), b.events.end());
      if (both.events.size() < a.events.size() + b.events.size() || (a.key >= 0 && b.key >= 0 && a.key != b.key))
        continue;
      if ((isOrdered && *a.events.rbegin() > *b.events.begin()) || *both.events.rbegin() - *both.events.begin() > 30)
        continue;
      for (const auto& [leaf, id] : b.ids) both.ids[leaf] = id;
      both.key = std::max(a.key, b.key);
      for (Match::Gap& gap : both.gaps)
        gap.before = isOrdered && gap.before == INT_MAX ? *b.events.begin() : gap.before;
      both.gaps.insert(both.gaps.end(), b.gaps.begin(), b.gaps.end());
      out.push_back(both);
    }
  }
  return out;
}

std::vector<Match> matchesOf(const Pattern& pattern, const Readings& events) {
  std::vector<Match> all;
  if (pattern.kind == Pattern::Event) {
    for (int i = 0; i < static_cast<int>(events.size()); ++i) {
      if (events[i].type == pattern.type)
        all.push_back({{i}, {{pattern.leaf, events[i].id}}, pattern.isKeyed ? events[i].key : -1, {}});
    }
    return all;
  }
  all = matchesOf(pattern.parts[0], events);
  for (int round = 1; pattern.kind == Pattern::Repeat && round < pattern.type; ++round)
    all = combine(all, matchesOf(pattern.parts[0], events), true);
  for (std::size_t i = 1; i < pattern.parts.size(); ++i) {
    if (pattern.parts[i].kind == Pattern::Not) {
      for (Match& match : all) match.gaps.push_back({&pattern.parts[i], *match.events.rbegin(), INT_MAX});
    } else if (pattern.kind == Pattern::Or) {
      for (const Match& match : matchesOf(pattern.parts[i], events)) all.push_back(match);
    } else {
      all = combine(all, matchesOf(pattern.parts[i], events), pattern.kind == Pattern::Seq);
    }
  }
  return all;
}

Pattern randomPattern(Dice& dice, int depth, int& leaves) {
  const auto leaf = [&](Pattern::Kind kind) {
    return Pattern{kind, static_cast<int>(dice.below(3)), leaves++, !dice.oneIn(3)};
  };
  if (depth == 0 || leaves > 2) return leaf(Pattern::Event);
  const auto inner = [&] { return randomPattern(dice, depth - 1, leaves); };
  switch (dice.below(7)) {
    case 0: return {Pattern::And, 0, 0, false, {inner(), inner()}};
    case 1: return {Pattern::Or, 0, 0, false, {inner(), inner()}};
    case 2: return {Pattern::Repeat, 2 + static_cast<int>(dice.below(2)), 0, false, {leaf(Pattern::Event)}};
    case 3: return {Pattern::Seq, 0, 0, false, {inner(), leaf(Pattern::Not), inner()}};
    case 4: return {Pattern::Seq, 0, 0, false, {inner(), leaf(Pattern::Not)}};
    default: return {Pattern::Seq, 0, 0, false, {inner(), inner()}};
  }
}

/// By when they complete, then by their last event, then by their events.
using Completions = std::map<std::pair<int, int>, std::multimap<std::set<int>, Match>>;

Completions completionsOf(const Pattern& pattern, const Readings& events, const Scope& scope) {
  const int count = static_cast<int>(events.size());
  Completions completions;
  for (const Match& match : matchesOf(pattern, events)) {
    const int deadline = scope.deadlineOf(*match.events.begin(), events);
    int within = 0;
    while (within < count && scope.positionOf(within, events) < deadline) ++within;
    bool holds = *match.events.rbegin() < within;
    bool waits = false;
    for (const auto& [forbidden, after, before] : match.gaps) {
      waits = waits || before == INT_MAX;
      for (int i = after + 1; i < std::min(before, within); ++i) {
        holds = holds && !(events[i].type == forbidden->type &&
                           (!forbidden->isKeyed || match.key < 0 || match.key == events[i].key));
      }
    }
    if (!holds || (waits && scope.kind == "count" && deadline > count)) continue;
    const int last = *match.events.rbegin();
    const int timeout = scope.kind == "count" ? 2 * (deadline - 1) + 1 : 2 * deadline;
    completions[{waits ? timeout : 2 * scope.positionOf(last, events) + 1, last}].emplace(match.events, match);
  }
  return completions;
}

}  // namespace

TEST_CASE("windows agree with brute force") {
  for (unsigned seed = 0; seed < seedCount(300); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 40);
    const int lateness = static_cast<int>(dice.below(5));
    const Shape shape{dice.oneIn(4), 1 + static_cast<int>(dice.below(12)), 1 + static_cast<int>(dice.below(8))};
    const int type = static_cast<int>(dice.below(3)) - 1;
    const std::string mode = dice.pick({"RSTREAM", "ISTREAM", "DSTREAM"});
    const std::string rule = fmt::format(
        "REGISTER {0} :out AS SELECT ?k (SUM(?v) AS ?sum) (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :in{1} [{2} {3}{5} "
        "STEP {4}{5}] "
        "WHERE {{ WINDOW :w {{ :kind :seen ?k . ?e :key ?k ; :value ?v }} }} GROUP BY ?k ORDER BY ?k",
        mode, type < 0 ? "" : std::to_string(type), shape.counts ? "ELEMENTS" : "RANGE", shape.range, shape.step,
        shape.counts ? "" : "s");
    Lines expected;
    std::set<std::string> before;
    for (const Readings& window : windowsOf(inOrder(stream, lateness), type, shape)) {
      std::map<int, std::pair<int, int>> sums;
      for (const Reading& event : window)
        sums[event.key] = {sums[event.key].first + event.value, sums[event.key].second + 1};
      std::set<std::string> now;
      for (const auto& [key, sum] : sums) now.insert(fmt::format("{} {} {}", key, sum.first, sum.second));
      for (const std::string& row : mode == "DSTREAM" ? before : now) {
        if (mode == "RSTREAM" || before.contains(row) != now.contains(row)) expected.push_back(row);
      }
      before = now;
    }
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, lateness) == expected);
  }
}

TEST_CASE("large reports of windows that share their predicates agree with brute force") {
  for (unsigned seed = 0; seed < seedCount(4); ++seed) {
    Dice dice(seed);
    Readings stream;
    for (int id = 0; id < 1500; ++id) {
      const auto roll = [&](unsigned sides) { return static_cast<int>(dice.below(sides)); };
      stream.push_back({id, 100 + id / 30, roll(3), roll(20), roll(50)});
    }
    // The first is replaced whole, the second slides, and the third changes by too little for a batch.
    const std::array<std::pair<int, Shape>, 3> windows{
        {{-1, {false, 10, 10}}, {-1, {false, 15 + static_cast<int>(seed), 5}}, {1, {false, 5, 5}}}};
    Lines rules;
    Lines expected;
    for (const auto& [type, shape] : windows) {
      rules.push_back(
          fmt::format("SELECT ({0} AS ?w) ?k (MAX(?v) AS ?top) (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :in{1} [RANGE "
                      "{0}s STEP {2}s] "
                      "{{ WINDOW :w {{ ?e :key ?k ; :value ?v }} }} GROUP BY ?k",
                      shape.range, type < 0 ? "" : std::to_string(type), shape.step));
      for (const Readings& window : windowsOf(stream, type, shape)) {
        std::map<int, std::multiset<int>> values;
        for (const Reading& event : window) values[event.key].insert(event.value);
        for (const auto& [key, own] : values)
          expected.push_back(fmt::format("{} {} {} {}", shape.range, key, *own.rbegin(), own.size()));
      }
    }
    Lines given = run(fmt::format("{}", fmt::join(rules, " ;\n")), stream, 0);
    std::ranges::sort(given);
    std::ranges::sort(expected);
    INFO("seed ", seed);
    REQUIRE(given == expected);
  }
}

TEST_CASE("windows that count by key agree with brute force") {
  // Each gives the sum and the count of one key's readings, in another way.
  const Lines bodies{
      "(SUM(?v) AS ?sum) (COUNT(*) AS ?n) %w { WINDOW :w { ?e :value ?v } }",
      "(SUM(?v) AS ?sum) (COUNT(*) AS ?n) %w { WINDOW :w { ?e :key ?k ; :value ?v } } GROUP BY ?k",
      "?sum ?n %w { WINDOW :w { SELECT (SUM(?v) AS ?sum) (COUNT(*) AS ?n) { ?e :value+ ?v } } }",
      ("?sum ?n %w { { SELECT (SUM(?v) AS ?sum) { WINDOW :w { ?e :value ?v } } } { SELECT (COUNT(?e) AS "
       "?n) { WINDOW ?w { ?e :id [] } } } }"),
      ("(SUM(?v) AS ?sum) (COUNT(*) AS ?n) %w { VALUES ?v { 0 1 2 3 4 9 } OPTIONAL { WINDOW :w { ?e "
       ":value ?v } } FILTER BOUND(?e) }"),
      ("(SUM(?v) AS ?sum) (COUNT(*) AS ?n) %w { WINDOW :w { ?e :value ?v } FILTER NOT EXISTS { WINDOW :w "
       "{ ?e :key ?k . ?f :key ?l FILTER (?k != ?l) } } FILTER NOT EXISTS { ?e :is :odd } }")};
  for (unsigned seed = 0; seed < seedCount(300); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 40);
    const Shape shape{true, 1 + static_cast<int>(dice.below(6)), 1 + static_cast<int>(dice.below(4))};
    const std::string mode = dice.pick({"RSTREAM", "ISTREAM", "DSTREAM"});
    const std::string rule = "REGISTER " + mode + " :out AS SELECT " + dice.fill(bodies, [&](char) {
      return fmt::format("FROM NAMED WINDOW :w ON :in [ELEMENTS {} STEP {} BY :key]", shape.range, shape.step);
    });
    Lines expected;
    std::map<int, std::vector<int>> values;
    std::map<int, std::string> before;
    for (const Reading& event : inOrder(stream, 0)) {
      std::vector<int>& own = values[event.key];
      own.push_back(event.value);
      const int start = static_cast<int>(own.size()) - shape.range;
      if (start < 0 || start % shape.step != 0) continue;
      const std::string row = fmt::format("{} {}", std::accumulate(own.begin() + start, own.end(), 0), shape.range);
      const std::string last = std::exchange(before[event.key], row);
      if (mode == "RSTREAM" || (mode == "ISTREAM" && row != last)) expected.push_back(row);
      if (mode == "DSTREAM" && row != last && !last.empty()) expected.push_back(last);
    }
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, 0) == expected);
  }
}

TEST_CASE("sessions agree with brute force") {
  for (unsigned seed = 0; seed < seedCount(200); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 40);
    const int gap = 1 + static_cast<int>(dice.below(9));
    const bool hasKey = !dice.oneIn(4);
    const std::string rule = fmt::format(
        "SELECT (weir:seconds(weir:windowStart()) AS ?from) (weir:seconds(weir:windowEnd()) AS ?to) (SUM(?v) AS ?sum) "
        "FROM NAMED WINDOW :w ON :in [SESSION {}s {}] {{ WINDOW :w {{ ?e :value ?v }} }}",
        gap, hasKey ? "BY :key" : "");
    struct Session {
      int start, sum;
    };
    // By their ends and then their last events.
    std::map<std::pair<int, int>, Session> sessions;
    std::map<int, std::pair<int, int>> open;
    int number = 0;
    for (const Reading& event : inOrder(stream, 2)) {
      std::pair<int, int>& end = open[hasKey ? event.key : 0];
      Session session = end.first > event.time ? sessions.extract(end).mapped() : Session{event.time, 0};
      session.sum += event.value;
      end = {event.time + gap, ++number};
      sessions[end] = session;
    }
    Lines expected;
    for (const auto& [end, session] : sessions)
      expected.push_back(fmt::format("{} {} {}", session.start, end.first, session.sum));
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, 2) == expected);
  }
}

TEST_CASE("windows that move with each event agree with brute force") {
  for (unsigned seed = 0; seed < seedCount(200); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 40);
    const std::array<Shape, 2> shapes{Shape{dice.oneIn(3), 1 + static_cast<int>(dice.below(9)), 0},
                                      Shape{dice.oneIn(3), 1 + static_cast<int>(dice.below(9)), 0}};
    const auto text = [](Shape shape) {
      return fmt::format("{} {}{}", shape.counts ? "ELEMENTS" : "RANGE", shape.range, shape.counts ? "" : "s");
    };
    const std::string rule = fmt::format(
        "SELECT ?v ?w {{ STREAM :in0 [{}] {{ ?a :key ?k ; :value ?v }} STREAM :in1 [{}] {{ ?b :key ?k ; :value ?w }} "
        "}}",
        text(shapes[0]), text(shapes[1]));
    Lines expected;
    std::array<Readings, 2> arrived;
    for (const Reading& event : inOrder(stream, 0)) {
      if (event.type > 1) continue;
      const Readings& others = arrived.at(1 - event.type);
      const Shape shape = shapes.at(1 - event.type);
      for (std::size_t i = 0; i < others.size(); ++i) {
        const int age = shape.counts ? static_cast<int>(others.size() - i) - 1 : event.time - others[i].time;
        if (age >= shape.range || others[i].key != event.key) continue;
        expected.push_back(event.type == 0 ? fmt::format("{} {}", event.value, others[i].value)
                                           : fmt::format("{} {}", others[i].value, event.value));
      }
      arrived.at(event.type).push_back(event);
    }
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, 0).sorted() == expected.sorted());
  }
}

TEST_CASE("a window in the past has the rows and timestamps that brute force gives") {
  for (unsigned seed = 0; seed < seedCount(100); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 40);
    const Shape shape{false, 1 + static_cast<int>(dice.below(12)), 1 + static_cast<int>(dice.below(8))};
    const int lag = static_cast<int>(dice.below(20));
    const std::string rule = fmt::format(
        "SELECT ?k (<http://larkc.eu/csparql/sparql/jena/ext#timestamp>(:kind, :seen, ?k) AS ?t) "
        "FROM STREAM :in [FROM NOW-{}s TO NOW-{}s STEP {}s] {{ :kind :seen ?k }} ORDER BY ?k",
        shape.range + lag, lag, shape.step);
    Readings delayed = inOrder(stream, 0);
    for (Reading& event : delayed) event.time += lag;
    Lines expected;
    for (const Readings& window : windowsOf(delayed, -1, shape)) {
      std::map<int, int> latest;
      for (const Reading& event : window) latest[event.key] = event.time - lag;
      for (const auto& [key, time] : latest) expected.push_back(fmt::format("{} {}000", key, time));
    }
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, 0) == expected);
  }
}

TEST_CASE("patterns agree with brute force") {
  for (unsigned seed = 0; seed < seedCount(500); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 24);
    const int lateness = static_cast<int>(dice.below(5));
    int leaves = 0;
    const Pattern pattern = randomPattern(dice, 2, leaves);
    const Scope scope{dice.pick({"sliding", "tumbling", "count"}), 1 + static_cast<int>(dice.below(12))};
    const std::string text = pattern.text();
    // Under AND and OR two matches can have the same events, and then either may be chosen.
    const bool canChoose = !mentions(text, " AND ") && !mentions(text, " OR ");
    const std::string selection = canChoose ? dice.pick({"all", "first", "last"}) : "all";
    const bool isExclusive = canChoose && dice.oneIn(2);
    const std::string rule =
        fmt::format("# @select {} @consume {}\nSELECT ?i0 ?i1 ?i2 ?i3 ?i4 ?i5 ?i6 {{ WINDOW {{ {} }} {} }}", selection,
                    isExclusive ? "exclusive" : "shared", text, scope.text());
    Lines expected;
    std::set<int> spent;
    for (const auto& entry : completionsOf(pattern, inOrder(stream, lateness), scope)) {
      std::vector<Match> matches;
      for (const auto& each : entry.second)
        matches.insert(selection == "last" ? matches.begin() : matches.end(), each.second);
      for (Match& match : matches) {
        if (std::any_of(match.events.begin(), match.events.end(), [&](int event) { return spent.contains(event); }))
          continue;
        if (isExclusive) spent.insert(match.events.begin(), match.events.end());
        Lines cells;
        for (int leaf = 0; leaf < 7; ++leaf)
          cells.push_back(match.ids.contains(leaf) ? std::to_string(match.ids[leaf]) : "-");
        expected.push_back(fmt::format("{}", fmt::join(cells, " ")));
        if (selection != "all") break;
      }
    }
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, lateness).sorted() == expected.sorted());
  }
}

}  // namespace weir::test::readings
