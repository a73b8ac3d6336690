#pragma once

#include <cmath>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace weir::test {

/// Random choices that are the same on every machine.
class Dice {
 public:
  explicit Dice(unsigned seed) : generator_(seed) {}

  /// From 0 to `count` - 1.
  unsigned below(std::size_t count) { return static_cast<unsigned>(generator_() % count); }
  bool oneIn(unsigned count) { return below(count) == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  /// Replaces each "%x" by what `expand` gives for x, from left to right.
  template <class Expand>
  std::string fill(const std::vector<std::string>& forms, const Expand& expand) {
    const std::string form = pick(forms);
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i) text += form[i] == '%' ? expand(form[++i]) : form.substr(i, 1);
    return text;
  }

 private:
  std::mt19937 generator_;
};

/// How many seeds to try: `usual`, times WEIR_EFFORT if that is set.
inline unsigned seedCount(unsigned usual) {
  const char* effort = std::getenv("WEIR_EFFORT");
  return effort != nullptr ? static_cast<unsigned>(std::ceil(usual * std::stod(effort))) : usual;
}

}  // namespace weir::test
