#pragma once

#include <set>
#include <utility>

#include "engine/io/json/tree.hpp"

namespace weir::engine::jsonld {

/// Collects the warnings about what JSON-LD drops without an error: one for each subject, and only so many in all.
class Losses {
 public:
  /// Whether a warning about this is due. If so, add() must follow.
  bool isNew(std::string_view subject) {
    constexpr std::size_t kMost = 20;
    return subjects_.size() < kMost && !subjects_.contains(subject) && subjects_.emplace(subject).second;
  }
  void add(json::Fault warning) { warnings_.push_back(std::move(warning)); }
  std::vector<json::Fault> take() { return std::exchange(warnings_, {}); }

 private:
  std::set<std::string, std::less<>> subjects_;
  std::vector<json::Fault> warnings_;
};

}  // namespace weir::engine::jsonld
