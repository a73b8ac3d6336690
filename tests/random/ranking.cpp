#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"

// The lowest and highest of many values that come and go, against sorting them.
namespace weir::test {

TEST_CASE("MIN, MAX and the first rows of an order agree with sorting") {
  for (unsigned seed = 0; seed < seedCount(12); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const unsigned offset = dice.below(3);
    const unsigned limit = 1 + dice.below(3);
    const unsigned range = seed % 2 == 0 ? 30 : 5000;
    Harness harness({"--changes"});
    harness.rules(
        fmt::format("SELECT ('min' AS ?k) (MIN(?v) AS ?w) {{ ?s :v ?v }} GROUP BY ('all') ; "
                    "SELECT ('max' AS ?k) (MAX(?v) AS ?w) {{ ?s :v ?v }} GROUP BY ('all') ; "
                    "SELECT ('top' AS ?k) ?w {{ {{ SELECT ?w {{ ?s :v ?w }} ORDER BY DESC(?w) OFFSET {} LIMIT {} }} }}",
                    offset, limit));
    // Integers, decimals and doubles in turn, so that neighbours are of different kinds.
    const auto textOf = [](unsigned value) {
      return fmt::format(fmt::runtime(std::array{"{}", "{}.5", "'{}.5'^^xsd:double"}.at(value % 3)), value);
    };
    std::map<unsigned, unsigned> values;
    std::map<std::string, int> shown;
    for (int step = 0; step < 60; ++step) {
      std::map<unsigned, unsigned> changes;
      for (unsigned i = dice.below(dice.oneIn(4) ? 80 : 4); i > 0; --i) changes[dice.below(150)] = dice.below(range);
      std::string deleted;
      std::string inserted;
      for (const auto& [subject, value] : changes) {
        if (const auto old = values.extract(subject))
          deleted += fmt::format(":s{} :v {} . ", subject, textOf(old.mapped()));
        if (dice.oneIn(step < 40 ? 5 : 1)) continue;
        inserted += fmt::format(":s{} :v {} . ", subject, textOf(values[subject] = value));
      }
      for (const std::string& row :
           harness.update(fmt::format("DELETE {{ {} }} INSERT {{ {} }} WHERE {{}}", deleted, inserted))) {
        row.starts_with("gone ") ? --shown[row.substr(5)] : ++shown[row];
      }
      std::erase_if(shown, [](const auto& entry) { return entry.second == 0; });

      std::vector<unsigned> sorted;
      sorted.reserve(values.size());
      for (const auto& entry : values) sorted.push_back(entry.second);
      std::ranges::sort(sorted, std::greater());
      std::map<std::string, int> expected;
      const auto expect = [&](const char* kind, unsigned value) {
        ++expected[fmt::format("'{}' {}", kind, textOf(value))];
      };
      if (!sorted.empty()) expect("min", sorted.back());
      if (!sorted.empty()) expect("max", sorted.front());
      for (std::size_t i = offset; i < offset + limit && i < sorted.size(); ++i) expect("top", sorted[i]);
      REQUIRE(fmt::format("{}", shown) == fmt::format("{}", expected));
    }
  }
}

}  // namespace weir::test
