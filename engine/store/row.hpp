#pragma once

#include <cstdint>
#include <cstring>

#include "engine/base/chain_index.hpp"
#include "engine/rdf/value.hpp"

namespace weir::engine {

/// The kinds of graph. The engine's own graphs (the clock, windows, violations) are never matched by GRAPH ?g.
enum class Space : std::uint8_t { Default, Named, System };
constexpr unsigned kSpaces = 3;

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
/// A free row is in no space.
constexpr Flags in(Space space) { return static_cast<Flags>(64U << static_cast<unsigned>(space)); }
constexpr Flags kAnySpace = in(Space::Default) | in(Space::Named) | in(Space::System);
constexpr Flags kAsserted = 512;
constexpr Flags kTouched = 1024;   ///< listed among the rows that this step may have changed
constexpr Flags kExpiring = 2048;  ///< asserted only until some time
constexpr Flags kPlain = 4096;     ///< its predicate is no working one
/// Set as the row becomes visible to maintained rules, unless it is a shortcut and not asserted; see
/// linear_recursion.hpp.
constexpr Flags kLink = 8192;
constexpr Flags kTransitive = 16384;  ///< its predicate may have shortcuts, and Row::direct is kept
constexpr Flags kClaimed = 32768;     ///< asserted by units that a later one may replace; see latest_units.hpp
}  // namespace flag

/// How deep a derivation is. Asserted quads have rank 0.
using Rank = std::uint16_t;
constexpr Rank kUnknownRank = 0xffff;
constexpr std::uint8_t kUncounted = 0xff;

struct Row {
  Quad quad;
  std::uint32_t supports;  ///< the derivations that conclude this quad
  std::uint32_t founded;   ///< those of them whose premises all have a lower rank
  Rank rank;
  Rank highestSupport;
  Flags flags;
  Space space;
  std::uint8_t direct = 0;  ///< the supports that are no shortcuts; once kUncounted, it stays so while there are any

  bool has(Flags wanted) const { return (flags & wanted) == wanted; }
  /// Whether it is asserted with no end.
  bool isLasting() const { return (flags & (flag::kAsserted | flag::kExpiring | flag::kClaimed)) == flag::kAsserted; }
  /// The supports that are known to be shortcuts.
  std::uint32_t shortcuts() const { return has(flag::kTransitive) && direct != kUncounted ? supports - direct : 0; }
  void set(Flags which, bool on) { flags = static_cast<Flags>(on ? flags | which : flags & ~which); }
};

/// A set of positions, with bit 0 for the subject.
using Mask = unsigned;
constexpr Mask bitOf(unsigned position) { return 1U << position; }
constexpr Mask kTriple = 7;
constexpr Mask kWholeQuad = 15;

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
  bool isOfDefaultGraph() const { return back_ >> 32U == id::kDefaultGraph; }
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
