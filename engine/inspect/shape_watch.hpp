#pragma once

#include "engine/runtime/runtime.hpp"

namespace weir::engine {

/// Warns of shapes that have had no node to validate, and of rules that read weir:violations without any shapes.
class ShapeWatch {
 public:
  explicit ShapeWatch(const Runtime& runtime) : runtime_(runtime) {}

  void watch(const RuleFile& file);
  /// For each rule of a user's file.
  void watch(const ast::Rule& rule, const RuleFile& file);
  void forget(const std::string& file);
  /// At the end of the input. Each warning is given once.
  std::vector<std::string> review();

 private:
  const Runtime& runtime_;
  std::map<std::string, std::string> shapes_;  ///< what messages call each file
  std::map<std::string, Origin> readers_;      ///< by file
  bool hasHadShapes_ = false;
};

}  // namespace weir::engine
