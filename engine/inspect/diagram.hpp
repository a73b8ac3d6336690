#pragma once

#include <string>
#include <vector>

namespace weir::engine {

/// A directed graph to be drawn.
struct Diagram {
  enum class Shape { Join, Memory, Rule, Channel };
  struct Box {
    Shape shape;
    std::string title;
    std::vector<std::string> lines;
    std::string figures;
    bool isShared = false;
    bool isIdle = false;
  };
  struct Arrow {
    std::size_t from;
    std::size_t to;
    bool isNegative = false;

    auto operator<=>(const Arrow&) const = default;
  };

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;

  /// Box n gets the id `name` and n.
  std::string dot(std::string_view name) const;
  /// Laid out by Graphviz's `dot`. Throws Error.
  std::string svg(std::string_view name) const;
};

/// Throws Error if `dot` cannot be run.
void checkGraphviz();

}  // namespace weir::engine
