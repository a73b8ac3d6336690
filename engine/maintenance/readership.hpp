#pragma once

#include <set>
#include <string>

#include "engine/maintenance/strata.hpp"

namespace weir::engine {

/// The predicates whose triples some rules or queries could see. A @lazy rule sleeps until its conclusions are among
/// them.
class Readership {
 public:
  static Readership ofEverything();
  static Readership of(const ast::Rule& rule);

  void add(const ast::Rule& rule);
  void add(const Readership& other);
  bool sees(const Dependencies& writer, const Dictionary& terms) const;

 private:
  void add(const ast::Path& path, bool hasOpenEnds);

  bool seesAll_ = false;
  std::set<std::string, std::less<>> predicates_;
};

}  // namespace weir::engine
