#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <array>
#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"

// Sequences whose events are linked by filters or by the store, in windows long enough for the matcher to use indexes,
// against trying all combinations.
namespace weir::test {
namespace {

/// A condition on the values of two events, with "{0}" and "{1}" for their variables.
struct Link {
  const char* text;
  bool isPattern;
  bool (*holds)(int earlier, int later);
};
constexpr int kValues = 12;
constexpr std::array kLinks{
    Link{"FILTER (true)", false, [](int, int) { return true; }},
    Link{"FILTER ({0} + 7 = {1})", false, [](int a, int b) { return a + 7 == b; }},
    Link{"FILTER ({1} - {0} > 8)", false, [](int a, int b) { return b - a > 8; }},
    Link{"FILTER (ABS({0} - {1}) < 1)", false, [](int a, int b) { return a == b; }},
    Link{"FILTER ({0} * {1} = 12)", false, [](int a, int b) { return a * b == 12; }},
    Link{"[] :from {0} ; :to {1} .", true, [](int a, int b) { return (a + 5) % kValues == b; }},
    Link{"FILTER EXISTS {{ [] :from {0} ; :to {1} }}", true, [](int a, int b) { return (a + 5) % kValues == b; }},
};

struct Sighting {
  unsigned type;
  int value;
};
using Run = std::vector<int>;

/// A A A B, or A B C, where the links join the last event, or the middle one, with those before it.
struct Sequence {
  explicit Sequence(Dice& dice)
      : repeats(dice.oneIn(4) ? 2 + dice.below(2) : 1),
        hasThird(repeats == 1 && dice.oneIn(2)),
        linksMiddle(dice.oneIn(2)),
        first(kLinks.at(dice.below(kLinks.size()))),
        second(kLinks.at(dice.below(kLinks.size()))),
        areFiltersInside(dice.oneIn(2)),
        selection(dice.pick({"all", "first", "last"})),
        isExclusive(dice.oneIn(2)) {}

  std::string rule(int size) const {
    std::string outside;
    const auto place = [&](const Link& link, const char* earlier, const char* later) {
      const std::string text = fmt::format(fmt::runtime(link.text), earlier, later);
      if (link.isPattern || !areFiltersInside) outside += " " + text;
      return link.isPattern || !areFiltersInside ? "" : text;
    };
    std::string events = "EVENT { [] a :T0 ; :id ?i ; :v ?a }";
    if (repeats > 1) events += fmt::format(" REPEAT {}", repeats);
    events += fmt::format(" SEQ EVENT {{ [] a :T1 ; :id ?j ; :v ?b {} }}", place(first, "?a", "?b"));
    if (hasThird)
      events +=
          fmt::format(" SEQ EVENT {{ [] a :T2 ; :id ?k ; :v ?c {} }}", place(second, linksMiddle ? "?b" : "?a", "?c"));
    return fmt::format("# @select {} @consume {}\nSELECT ?i ?j {} {{ WINDOW {{ {} }} ({}, count) {} }}", selection,
                       isExclusive ? "exclusive" : "shared", hasThird ? "?k" : "", events, size, outside);
  }

  /// Adds the matches that end with `run`, whose events are the latest first, and start at `oldest` or later.
  void addMatches(const std::vector<Sighting>& stream, Run& run, int oldest, std::vector<Run>& out) const {
    const std::size_t length = repeats + (hasThird ? 2 : 1);
    const std::size_t position = length - run.size();
    if (stream[run.back()].type != (position < repeats ? 0 : position - repeats + 1)) return;
    if (position == 0) {
      const auto valueAt = [&](std::size_t at) { return stream[run[length - 1 - at]].value; };
      if (first.holds(valueAt(repeats - 1), valueAt(repeats)) &&
          (!hasThird || second.holds(valueAt(linksMiddle ? 1 : 0), valueAt(2))))
        out.emplace_back(run.rbegin(), run.rend());
      return;
    }
    for (int earlier = oldest; earlier < run.back(); ++earlier) {
      run.push_back(earlier);
      addMatches(stream, run, oldest, out);
      run.pop_back();
    }
  }

  Lines results(const std::vector<Sighting>& stream, int size) const {
    Lines lines;
    std::set<int> spent;
    for (int last = 0; last < static_cast<int>(stream.size()); ++last) {
      std::vector<Run> matches;
      Run run{last};
      addMatches(stream, run, std::max(0, last - size + 1), matches);
      std::sort(matches.begin(), matches.end());
      if (selection == "last") std::reverse(matches.begin(), matches.end());
      for (const Run& match : matches) {
        if (std::ranges::any_of(match, [&](int event) { return spent.contains(event); })) continue;
        if (isExclusive) spent.insert(match.begin(), match.end());
        lines.push_back(fmt::format("{}", fmt::join(match.begin() + repeats - 1, match.end(), " ")));
        if (selection != "all") break;
      }
    }
    return lines;
  }

  unsigned repeats;
  bool hasThird, linksMiddle;
  Link first, second;
  bool areFiltersInside;
  std::string selection;
  bool isExclusive;
};

}  // namespace

TEST_CASE("sequences with links between their events agree with brute force") {
  std::size_t rows = 0;
  for (unsigned seed = 0; seed < seedCount(150); ++seed) {
    Dice dice(seed);
    const Sequence sequence(dice);
    const int size = sequence.repeats > 2 ? 14 : 60;
    INFO("seed ", seed, ": ", sequence.rule(size));
    Harness harness({"--rdf-operations=event"});
    std::string text;
    for (int value = 0; value < kValues; ++value)
      text += fmt::format("[] :from {} ; :to {} . ", value, (value + 5) % kValues);
    harness.update("INSERT DATA { " + std::exchange(text, {}) + "}");
    harness.rules(sequence.rule(size));
    std::vector<Sighting> stream;
    // In a long stream, expired events leave the indexes more than once.
    for (int id = 0; id < (seed % 8 == 0 ? 400 : 90); ++id) {
      const unsigned type = dice.oneIn(3) ? 1 + dice.below(2) : 0;
      stream.push_back({type, static_cast<int>(dice.below(kValues))});
      text += fmt::format(":in-{0} {{ :e{0} a :T{1} ; :id {0} ; :v {2} ; sosa:resultTime {0} }}\n", id, type,
                          stream.back().value);
    }
    const Lines expected = sequence.results(stream, size);
    REQUIRE(harness.push(text).sorted() == expected.sorted());
    rows += expected.size();
  }
  CHECK(rows > seedCount(1000));
}

}  // namespace weir::test
