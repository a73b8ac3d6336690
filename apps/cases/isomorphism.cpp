#include "apps/cases/isomorphism.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>

namespace weir::engine::cases {
namespace {

bool isBlankCell(const std::string& cell) { return cell.starts_with("_:"); }

/// The row with each triple term as a mark and its parts, so that the blank nodes inside are cells.
Cells flattened(const Cells& row) {
  constexpr std::string_view kOpening = "<<( ";
  constexpr std::string_view kClosing = " )>>";
  Cells cells;
  for (std::string_view rest : row) {
    while (rest.starts_with(kOpening) && rest.ends_with(kClosing)) {
      rest.remove_suffix(kClosing.size());
      // Neither the mark, nor a subject, nor a predicate has a space.
      for (int word = 0; word < 3; ++word)
        rest.remove_prefix(std::min(cells.emplace_back(rest.substr(0, rest.find(' '))).size() + 1, rest.size()));
    }
    cells.emplace_back(rest);
  }
  return cells;
}

/// Colour refinement, and backtracking where that leaves a choice. The nodes of both sides are numbered together.
class Isomorphism {
 public:
  Isomorphism(const Rows& a, const Rows& b, bool isOrdered) {
    std::map<Cells, std::size_t> outlines;
    for (const std::size_t side : {0, 1}) {
      std::map<std::string, std::size_t> nodes;
      for (const Cells& cells : side == 0 ? a : b) {
        Cells outline = outlineOf(cells);
        if (isOrdered) outline.push_back(std::to_string(rows_[side].size()));
        Numbers& row = rows_[side].emplace_back(1, outlines.try_emplace(outline, outlines.size()).first->second);
        for (const std::string& cell : flattened(cells)) {
          if (!isBlankCell(cell)) continue;
          row.push_back(nodes.try_emplace(cell, sides_.size()).first->second);
          sides_.resize(std::max(sides_.size(), row.back() + 1), side);
        }
      }
    }
  }

  bool exists() const { return extends(Numbers(sides_.size())); }

 private:
  using Numbers = std::vector<std::size_t>;

  static Numbers coloured(Numbers row, const Numbers& colours) {
    std::transform(row.begin() + 1, row.end(), row.begin() + 1, [&](std::size_t node) { return colours[node]; });
    return row;
  }
  bool looksAlike(const Numbers& colours) const {
    std::array<std::vector<Numbers>, 2> seen;
    for (const std::size_t side : {0, 1}) {
      for (const Numbers& row : rows_[side]) seen[side].push_back(coloured(row, colours));
      std::ranges::sort(seen[side]);
    }
    return seen[0] == seen[1];
  }
  /// Returns how many colours there are then, from 0 on.
  std::size_t refine(Numbers& colours) const {
    std::vector<std::vector<Numbers>> places(colours.size());
    for (const std::vector<Numbers>& rows : rows_) {
      for (const Numbers& row : rows) {
        for (std::size_t i = 1; i < row.size(); ++i) places[row[i]].emplace_back(coloured(row, colours)).push_back(i);
      }
    }
    std::map<std::vector<Numbers>, std::size_t> palette;
    for (std::size_t node = 0; node < colours.size(); ++node) {
      std::ranges::sort(places[node]);
      colours[node] = palette.try_emplace(std::move(places[node]), palette.size()).first->second;
    }
    return palette.size();
  }

  bool extends(Numbers colours) const {
    std::size_t count = 0;
    for (std::size_t before = SIZE_MAX; count != before;) before = std::exchange(count, refine(colours));
    if (!looksAlike(colours)) return false;
    std::vector<std::array<Numbers, 2>> classes(count);
    for (std::size_t node = 0; node < colours.size(); ++node) classes[colours[node]][sides_[node]].push_back(node);
    // Nodes that look alike are nearly always in the same order on both sides.
    Numbers paired(colours.size());
    for (const auto& [left, right] : classes) {
      if (left.size() != right.size()) return false;
      for (std::size_t i = 0; i < left.size(); ++i) paired[left[i]] = paired[right[i]] = left[i];
    }
    if (looksAlike(paired)) return true;
    const auto open = std::ranges::find_if(classes, [](const auto& both) { return both[0].size() > 1; });
    return open != classes.end() && std::ranges::any_of((*open)[1], [&](std::size_t candidate) {
             Numbers chosen = colours;
             chosen[(*open)[0][0]] = chosen[candidate] = count;
             return extends(std::move(chosen));
           });
  }

  std::array<std::vector<Numbers>, 2> rows_;  ///< each is its outline's number, and then its blank nodes
  Numbers sides_;                             ///< by node
};

}  // namespace

Cells outlineOf(const Cells& row) {
  Cells outline = flattened(row);
  std::ranges::replace_if(outline, isBlankCell, "_:");
  return outline;
}

bool areIsomorphic(const Rows& a, const Rows& b, bool isOrdered) { return Isomorphism(a, b, isOrdered).exists(); }

}  // namespace weir::engine::cases
