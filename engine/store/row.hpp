#pragma once

#include <cstdint>
#include <cstring>

#include "engine/base/chain_index.hpp"
#include "engine/rdf/value.hpp"

namespace weir::engine {

/// The kinds of graph. Each has hash tables of its own, so that the quads that come and go with an event stay in the
/// cache, whatever else is held.
enum class Space : std::uint8_t {
  Default,
  Named,
  System,  ///< the clock, windows, violations
  Event,   ///< what patterns are shown of the event in hand, and the facts about it and about windows
};
constexpr unsigned kSpaces = 4;
/// The engine's own graphs are never matched by GRAPH ?g.
constexpr bool isEnginesOwn(Space space) { return space >= Space::System; }

/// Who is looking at the store.
enum class View : std::uint8_t {
  Ordinary,    ///< queries and ordinary rules
  Maintained,  ///< maintained rules, which also see working and generalised triples
  Overlay,     ///< entailment libraries: the same, less the quads of named graphs that the default graph has too
};

using Flags = std::uint16_t;
namespace flag {
/// Each view has a bit for the state before the change that is being propagated, and one for the state after it.
constexpr Flags before(View view) { return static_cast<Flags>(1U << (2 * static_cast<unsigned>(view))); }
constexpr Flags after(View view) { return static_cast<Flags>(2U << (2 * static_cast<unsigned>(view))); }
constexpr Flags both(View view) { return before(view) | after(view); }
constexpr unsigned kSpaceShift = 6;
/// A free row has no flags at all.
constexpr Flags in(Space space) { return static_cast<Flags>((kSpaces | static_cast<unsigned>(space)) << kSpaceShift); }
constexpr Flags kAsserted = 512;
constexpr Flags kTouched = 1024;   ///< listed among the rows that this step may have changed
constexpr Flags kExpiring = 2048;  ///< asserted only until some time
constexpr Flags kPlain = 4096;     ///< its predicate is no working one
/// Set as the row becomes visible to maintained rules, unless it is a shortcut and not asserted; see
/// linear_recursion.hpp.
constexpr Flags kLink = 8192;
constexpr Flags kTransitive = 16384;  ///< its predicate may have shortcuts, and Supports::direct is kept
constexpr Flags kClaimed = 32768;     ///< asserted by units that a later one may replace; see latest_units.hpp
}  // namespace flag

/// How deep a derivation is. Asserted quads have rank 0.
using Rank = std::uint16_t;
constexpr Rank kUnknownRank = 0xffff;

struct Row {
  Quad quad;
  std::uint32_t supports;  ///< as the SupportCounts of maintenance pack them; 0 if no derivation concludes this quad
  Rank rank;
  Flags flags;

  Space space() const { return static_cast<Space>((flags >> flag::kSpaceShift) % kSpaces); }
  bool isDerived() const { return supports != 0; }
  bool has(Flags wanted) const { return (flags & wanted) == wanted; }
  /// Whether it is asserted with no end.
  bool isLasting() const { return (flags & (flag::kAsserted | flag::kExpiring | flag::kClaimed)) == flag::kAsserted; }
  void set(Flags which, bool on) { flags = static_cast<Flags>(on ? flags | which : flags & ~which); }
};

/// A set of positions, with bit 0 for the subject.
using Mask = unsigned;
constexpr Mask bitOf(unsigned position) { return 1U << position; }
constexpr Mask kTriple = 7;
constexpr Mask kWholeQuad = 15;
constexpr Mask kWithoutObject = kWholeQuad & ~bitOf(kObject);

/// The terms at some positions of a quad, packed so that a row is compared in two words.
class QuadKey {
 public:
  QuadKey() = default;
  [[gnu::always_inline]] QuadKey(const Quad& quad, Mask mask)
      : frontMask_(kHalves[mask & 3U]),
        backMask_(kHalves[mask >> 2U]),
        front_(front(quad) & frontMask_),
        back_(back(quad) & backMask_) {}

  [[gnu::always_inline]] bool matches(const Quad& quad) const {
    return (((front(quad) & frontMask_) ^ front_) | ((back(quad) & backMask_) ^ back_)) == 0;
  }
  bool allowsGraph(Id graph) const { return (((std::uint64_t{graph} << 32U) & backMask_) ^ back_) >> 32U == 0; }
  Hash hash() const { return hashWords(front_, back_); }

 private:
  static constexpr std::array<std::uint64_t, 4> kHalves{0, 0xffffffffU, 0xffffffff00000000U, ~std::uint64_t{0}};
  static std::uint64_t front(const Quad& quad) { return quad[0] | std::uint64_t{quad[1]} << 32U; }
  static std::uint64_t back(const Quad& quad) { return quad[2] | std::uint64_t{quad[3]} << 32U; }

  std::uint64_t frontMask_ = 0;
  std::uint64_t backMask_ = 0;
  std::uint64_t front_ = 0;
  std::uint64_t back_ = 0;
};

struct QuadHash {
  using is_avalanching = void;
  std::size_t operator()(const Quad& quad) const {
    return QuadKey(quad, kWholeQuad).hash() * std::size_t{0x9e3779b97f4a7c15U};
  }
};

}  // namespace weir::engine
