#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "engine/io/output_file.hpp"
#include "engine/runtime/runtime.hpp"

namespace weir::engine {

struct ReportKinds {
  std::set<std::string, std::less<>> named;
  std::uint64_t memoryEvery = 0;    ///< units between totals
  std::uint64_t memoriesEvery = 0;  ///< units between the sizes of each node

  /// Adds those of a list such as "select:memory100". Throws Error.
  void add(std::string_view list);
  bool isEmpty() const { return named.empty() && memoryEvery == 0 && memoriesEvery == 0; }
};

/// --report and --report-sizes-file.
class Reporter final : public Tracer {
 public:
  using Print = std::function<void(const std::string& line)>;

  /// `sizesPath` may be empty.
  Reporter(const Runtime& runtime, ReportKinds kinds, const Prefixes& prefixes, const std::string& sizesPath,
           Print print);

  void onInstance(Fate fate, const RuleInfo& rule, bool modifies, const Id* row) override;
  void onChange(const Quad& quad, bool isAdded) override;
  void onOperation(std::string_view operation, std::size_t quads) override;
  void onExecute(std::size_t queued) override;
  void onUnitDone() override;
  void finish();

 private:
  bool wants(std::string_view kind) const { return kinds_.named.contains(kind); }
  void reportTotals();
  void forEachNode(const std::function<void(const Node&)>& visit) const;

  const Runtime& runtime_;
  ReportKinds kinds_;
  TermWriter writer_;
  Print print_;
  std::unique_ptr<OutputFile> sizes_;
  std::uint64_t totalsEvery_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace weir::engine
