#include "engine/store/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "engine/base/same_text.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/harness.hpp"

// The store's hash tables and the collector, against plain containers.
namespace weir::test {
namespace {

/// A store, and the row that each of its quads should have.
class ModelledStore {
 public:
  using Id = engine::Id;
  using Quad = engine::Quad;

  ModelledStore(unsigned seed, unsigned subjects) : dice_(seed), subjects_(subjects) {
    store_.workers.hasHelper = seed % 2 == 0;
  }

  void add(unsigned count) {
    for (; count > 0; --count) {
      const Quad quad = someQuad();
      note(quad, store_.obtain(quad));
    }
  }
  void stage(unsigned count) {
    std::vector<Quad> quads(count);
    std::ranges::generate(quads, [&] { return someQuad(); });
    std::erase_if(quads,
                  [&](const Quad& quad) { return quad[engine::kPredicate] == name('p', 0) || rows_.contains(quad); });
    store_.whileStaging(quads.size(), [&] {
      for (const Quad& quad : quads) note(quad, store_.stage(quad));
    });
  }
  void eraseOneIn(unsigned count) {
    std::erase_if(rows_, [&](const auto& entry) {
      if (!dice_.oneIn(count)) return false;
      store_.erase(entry.second);
      return true;
    });
  }

  void compare() {
    REQUIRE(store_.size() == rows_.size());
    REQUIRE(std::ranges::all_of(rows_, [&](const auto& entry) { return store_.find(entry.first) == entry.second; }));
    for (int i = 0; i < 20; ++i) {
      const Quad quad = someQuad();
      REQUIRE(store_.find(quad) == (rows_.contains(quad) ? rows_.at(quad) : 0));
      const engine::Mask mask =
          dice_.oneIn(2) ? engine::kWithoutObject : dice_.below(8) | engine::bitOf(engine::kGraph);
      const engine::QuadKey key(quad, mask);
      std::ptrdiff_t found = 0;
      // The default space needs no graph's name.
      const Quad asked{quad[0], quad[1], quad[2], quad[3] == engine::id::kDefaultGraph ? quad[0] : quad[3]};
      store_.match(store_.spaceOf(quad[engine::kGraph]), mask, asked, [&](engine::RowId) { ++found; });
      REQUIRE(found == std::ranges::count_if(rows_, [&](const auto& entry) { return key.matches(entry.first); }));
    }
  }

 private:
  Id name(char kind, unsigned number) { return terms_.iri(fmt::format("urn:{}{}", kind, number)); }
  /// Under the first predicate a subject always has the same object, and under the second it seldom has another.
  Quad someQuad() {
    const unsigned subject = dice_.below(subjects_);
    const unsigned predicate = dice_.below(3);
    const bool varies = predicate == 2 || (predicate == 1 && dice_.oneIn(50));
    const std::array<Id, 4> graphs{engine::id::kDefaultGraph, name('g', dice_.below(2)), engine::id::kClock,
                                   engine::id::kEvent};
    return {name('s', subject), name('p', predicate), name('o', varies ? dice_.below(4) : subject),
            graphs.at(dice_.below(graphs.size()))};
  }
  void note(const Quad& quad, engine::RowId row) { REQUIRE(rows_.try_emplace(quad, row).first->second == row); }

  Dice dice_;
  unsigned subjects_;
  engine::Dictionary terms_;
  engine::Store store_{terms_};
  std::map<Quad, engine::RowId> rows_;
};

}  // namespace

TEST_CASE("the store finds each quad while its tables grow large and their keys widen") {
  for (unsigned seed = 0; seed < seedCount(24); ++seed) {
    INFO("seed ", seed);
    const unsigned most = seed % 3 == 0 ? 600 : 25;
    ModelledStore store(seed, most);
    Dice dice(seed);
    for (int step = 0; step < 12; ++step) {
      dice.oneIn(4) ? store.stage(dice.below(most)) : store.add(dice.below(most));
      store.compare();
      store.eraseOneIn(1 + dice.below(8));
      store.compare();
    }
  }
}

TEST_CASE("texts of any length that differ in any one byte are told apart") {
  for (std::string text; text.size() < 70; text += 'a') {
    CHECK(engine::isSameText(text, std::string(text)));
    CHECK_FALSE(engine::isSameText(text, text + 'a'));
    for (std::size_t place = 0; place < text.size(); ++place)
      CHECK_FALSE(engine::isSameText(text, std::string(text).replace(place, 1, "b")));
  }
}

TEST_CASE("a collection of young terms frees just those of them that nothing holds") {
  using engine::Generation;
  for (unsigned seed = 0; seed < seedCount(20); ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    engine::Dictionary terms;
    const std::size_t builtIn = terms.size();
    std::map<engine::Id, std::string> held;
    std::size_t afterLast = builtIn;
    for (int step = 0; step < 20; ++step) {
      // Each holds four more: two IRIs, a literal and its language.
      constexpr std::size_t kTermsOfATriple = 5;
      std::size_t kept = 0;
      for (unsigned i = dice.below(10); i > 0; --i) {
        const std::string text = fmt::format("x{}x{}", step, i);
        const engine::Id triple = terms.triple(
            {terms.iri("urn:s" + text), terms.iri("urn:p" + text), terms.intern(text, terms.language(text))});
        if (dice.oneIn(2)) continue;
        held[triple] = text;
        ++kept;
      }
      const Generation generation = dice.oneIn(4) ? Generation::All : Generation::Young;
      engine::Marks marks = terms.startMarking(generation);
      for (const auto& entry : held) marks.add(entry.first);
      terms.sweep(marks);
      REQUIRE(terms.size() == (generation == Generation::All ? builtIn + kTermsOfATriple * held.size()
                                                             : afterLast + kTermsOfATriple * kept));
      for (const auto& [triple, text] : held) {
        const engine::Value& literal = terms[terms[triple].parts()[engine::kObject]];
        REQUIRE(literal.text() == text);
        REQUIRE(terms[literal.tag].text() == text);
      }
      afterLast = terms.size();
      std::erase_if(held, [&](const auto&) { return dice.oneIn(5); });
    }
  }
}

}  // namespace weir::test
