#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <optional>

#include "tests/random/readings.hpp"

// NEXT against a search forwards, and patterns with runs against backtracking from each row in turn.
namespace weir::test::readings {
namespace {

/// A filter on a reading's value, "{0}". It may use that of the row before, or "?v0" of the pattern's first step.
struct Condition {
  const char* text;
  bool (*holds)(int value, std::optional<int> previous, std::optional<int> first);
};
constexpr std::array kConditions{
    Condition{"", [](int, std::optional<int>, std::optional<int>) { return true; }},
    Condition{"FILTER ({0} > 0)", [](int v, std::optional<int>, std::optional<int>) { return v > 0; }},
    Condition{"FILTER ({0} >= PREV({0}))",
              [](int v, std::optional<int> p, std::optional<int>) { return !p || v >= *p; }},
    Condition{"FILTER ({0} != PREV({0}) && {0} < 4)",
              [](int v, std::optional<int> p, std::optional<int>) { return v != p && v < 4; }},
    Condition{"FILTER ({0} <= ?v0)", [](int v, std::optional<int>, std::optional<int> f) { return f && v <= *f; }},
};

struct TrendStep {
  int type;  ///< or -1 for any
  const Condition* condition;
  bool isRun;
  int fewest, most;
  bool maySkip;

  bool admits(const Reading& reading) const { return type < 0 || type == reading.type; }
};

class Backtracking {
 public:
  explicit Backtracking(Dice& dice) : isKeyed_(!dice.oneIn(4)) {
    const unsigned count = 1 + dice.below(3);
    const unsigned run = dice.below(count);
    for (unsigned i = 0; i < count; ++i) {
      TrendStep step{dice.oneIn(2) ? -1 : static_cast<int>(dice.below(3)),
                     &kConditions.at(dice.below(i == 0 ? 4 : 5)),
                     i == run || dice.oneIn(2),
                     1,
                     1,
                     i > 0 && dice.oneIn(3)};
      if (step.isRun) step.fewest = static_cast<int>(dice.below(3)) + (i == run ? 1 : 0);
      if (step.isRun) step.most = dice.oneIn(2) ? INT_MAX : std::max(1, step.fewest + static_cast<int>(dice.below(3)));
      steps_.push_back(step);
    }
  }

  std::string text() const {
    std::string all;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const TrendStep& step = steps_[i];
      if (i > 0) all += step.maySkip ? " SEQ " : " NEXT ";
      all += fmt::format("EVENT {{ [] :id ?i{0} ; :value ?v{0} {1} {2} {3} }}", i,
                         step.type < 0 ? "" : fmt::format("; a :T{}", step.type), isKeyed_ ? "; :key ?k" : "",
                         fmt::format(fmt::runtime(step.condition->text), fmt::format("?v{}", i)));
      if (!step.isRun) continue;
      all += fmt::format(
          " REPEAT {1} TO {2} {3} MEASURES (COUNT(*) + 100 * SUM(?v{0}) AS ?m{0}) (FIRST(?i{0}) AS ?f{0})", i,
          step.fewest, step.most == INT_MAX ? "*" : std::to_string(step.most), isKeyed_ ? "SAME (?k)" : "");
    }
    return all;
  }

  Lines matches(const Readings& events, const Scope& scope) {
    Lines lines;
    for (int key = 0; key < (isKeyed_ ? 2 : 1); ++key) {
      std::vector<int> all;
      for (int i = 0; i < static_cast<int>(events.size()); ++i) {
        const bool fits = std::ranges::any_of(steps_, [&](const TrendStep& step) { return step.admits(events[i]); });
        if (fits && (!isKeyed_ || events[i].key == key)) all.push_back(i);
      }
      for (std::size_t start = 0; start < all.size();) {
        rows_.clear();
        for (std::size_t i = start;
             i < all.size() && scope.positionOf(all[i], events) < scope.deadlineOf(all[start], events); ++i)
          rows_.push_back(events[all[i]]);
        taken_.assign(steps_.size(), {});
        const std::optional<std::size_t> end = enter(0, 0, false);
        if (end) lines.push_back(line());
        start += end.value_or(1);
      }
    }
    return lines;
  }

 private:
  using End = std::optional<std::size_t>;

  End enter(std::size_t step, std::size_t row, bool follows) {
    if (step == steps_.size()) return row;
    const End end = repeat(step, row, follows);
    return end || !steps_[step].maySkip || row == 0 || row == rows_.size() ? end : enter(step, row + 1, false);
  }
  End repeat(std::size_t at, std::size_t row, bool follows) {
    const TrendStep& step = steps_[at];
    const int count = static_cast<int>(taken_[at].size());
    if (count < step.most && row < rows_.size() && step.admits(rows_[row])) {
      const auto previous = follows && step.admits(rows_[row - 1]) ? std::optional(rows_[row - 1].value) : std::nullopt;
      const auto first = taken_[0].empty() ? std::nullopt : std::optional(taken_[0].back().value);
      if (step.condition->holds(rows_[row].value, previous, first)) {
        taken_[at].push_back(rows_[row]);
        if (const End end = repeat(at, row + 1, true)) return end;
        taken_[at].pop_back();
      }
    }
    return count >= step.fewest ? enter(at + 1, row, follows) : std::nullopt;
  }
  std::string line() const {
    Lines cells(9, "-");
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Readings& own = taken_[i];
      if (!own.empty()) cells[3 * i] = std::to_string(own.back().id);
      if (!steps_[i].isRun) continue;
      const auto add = [](int sum, const Reading& reading) { return sum + 1 + 100 * reading.value; };
      cells[3 * i + 1] = std::to_string(std::accumulate(own.begin(), own.end(), 0, add));
      if (!own.empty()) cells[3 * i + 2] = std::to_string(own.front().id);
    }
    return fmt::format("{}", fmt::join(cells, " "));
  }

  bool isKeyed_;
  std::vector<TrendStep> steps_;
  Readings rows_;  ///< of one partition, from a start to the end of its window
  std::vector<Readings> taken_;
};

}  // namespace

TEST_CASE("patterns with runs agree with backtracking") {
  std::size_t found = 0;
  for (unsigned seed = 0; seed < seedCount(1000); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 50);
    Backtracking trend(dice);
    const Scope scope{dice.pick({"sliding", "sliding", "tumbling"}),
                      1 + static_cast<int>(dice.below(dice.oneIn(3) ? 200 : 20))};
    const std::string rule =
        fmt::format("SELECT ?i0 ?m0 ?f0 ?i1 ?m1 ?f1 ?i2 ?m2 ?f2 {{ WINDOW {{ {} }} {} }}", trend.text(), scope.text());
    const Lines expected = trend.matches(inOrder(stream, 0), scope);
    found += expected.size();
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, 0).sorted() == expected.sorted());
  }
  CHECK(found > seedCount(3000));
}

TEST_CASE("NEXT agrees with a search for the first candidate") {
  for (unsigned seed = 0; seed < seedCount(300); ++seed) {
    Dice dice(seed);
    const Readings stream = randomStream(dice, 40);
    const Readings events = inOrder(stream, 1);
    const Scope scope{dice.pick({"sliding", "tumbling", "count"}), 1 + static_cast<int>(dice.below(20))};
    const bool isKeyed = !dice.oneIn(3);
    const int type = static_cast<int>(dice.below(3));
    const std::string rule = fmt::format(
        "SELECT ?i ?j ?l {{ WINDOW {{ EVENT {{ [] :id ?i ; :value ?a ; :key ?k FILTER (?a < 4) }} "
        "NEXT EVENT {{ ?e a :T{0} ; :id ?j ; :value ?b {1} FILTER (?b >= ?a) FILTER NOT EXISTS {{ ?e :value 2 }} }} "
        "NEXT EVENT {{ [] :id ?l ; :value ?c {1} FILTER (?c > 0) }} }} {2} }}",
        type, isKeyed ? "; :key ?k" : "", scope.text());
    Lines expected;
    const int count = static_cast<int>(events.size());
    for (int a = 0; a < count; ++a) {
      const auto next = [&](int at, int wanted) {
        const auto fits = [&](const Reading& e) {
          return (wanted < 0 || e.type == wanted) && (!isKeyed || e.key == events[a].key);
        };
        return at == count
                   ? at
                   : static_cast<int>(std::find_if(events.begin() + at + 1, events.end(), fits) - events.begin());
      };
      const int b = next(a, type);
      const int c = next(b, -1);
      if (c == count || scope.positionOf(c, events) >= scope.deadlineOf(a, events)) continue;
      if (events[a].value < 4 && events[b].value >= events[a].value && events[b].value != 2 && events[c].value > 0)
        expected.push_back(fmt::format("{} {} {}", events[a].id, events[b].id, events[c].id));
    }
    INFO("seed ", seed, ": ", rule);
    REQUIRE(run(rule, stream, 1).sorted() == expected.sorted());
  }
}

}  // namespace weir::test::readings
