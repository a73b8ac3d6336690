#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/term_pack.hpp"
#include "engine/ruleset/result_sink.hpp"
#include "engine/runtime/runtime.hpp"

namespace weir::engine {

/// What an engine has put out, kept for another thread.
struct ResultLog {
  enum class Kind : std::uint8_t { Row, RemovedRow, True, False, Quads, LateUnit, Message, Failure };
  static constexpr Nanoseconds kNoClock = -(Nanoseconds{1} << 126U);
  static constexpr std::size_t kNoTime = SIZE_MAX;
  struct Entry {
    Nanoseconds clock;    ///< kNoClock before the first time
    std::size_t subject;  ///< a rule's number, or a place in `messages`
    TermPack::Range terms;
    std::size_t time;  ///< its cell under --result-time, or else kNoTime
    std::uint32_t step;
    Kind kind;
  };

  FlatBuffer<Entry> entries;
  TermPack terms;
  std::vector<std::string> messages;
  std::exception_ptr failure;

  void clear() {
    entries.clear();
    terms.clear();
    messages.clear();
    failure = {};
  }
};

/// Writes an engine's results into a log.
class ResultRecorder final : public ResultSink {
 public:
  using Kind = ResultLog::Kind;

  explicit ResultRecorder(const Runtime& runtime) : runtime_(runtime) {}

  void startStep(ResultLog& log, std::size_t step) {
    log_ = &log;
    step_ = static_cast<std::uint32_t>(step);
  }
  void onTime(Id time) override { time_ = log_->terms.add({&time, 1}, terms()).first; }
  void onRow(const RuleInfo& rule, const Id* row, bool isAdded) override {
    add(isAdded ? Kind::Row : Kind::RemovedRow, rule.number, log_->terms.add({row, rule.variables.size()}, terms()));
  }
  void onBoolean(const RuleInfo& rule, bool answer) override { add(answer ? Kind::True : Kind::False, rule.number); }
  void onQuads(const RuleInfo& rule, std::span<const Quad> quads) override {
    add(Kind::Quads, rule.number, log_->terms.add(quads, terms()).cells);
  }
  void onLateUnit(std::span<const Quad> quads) override {
    add(Kind::LateUnit, 0, log_->terms.add(quads, terms()).cells);
  }
  void onMessage(const std::string& message) {
    add(Kind::Message, log_->messages.size());
    log_->messages.push_back(message);
  }
  /// From a handler of an exception.
  void onFailure() {
    log_->failure = std::current_exception();
    add(Kind::Failure, 0);
  }

 private:
  const Dictionary& terms() const { return runtime_.database.terms; }
  void add(Kind kind, std::size_t subject, TermPack::Range range = {}) {
    log_->entries.push_back({runtime_.timeline.clock().value_or(ResultLog::kNoClock), subject, range,
                             std::exchange(time_, ResultLog::kNoTime), step_, kind});
  }

  const Runtime& runtime_;
  ResultLog* log_ = nullptr;
  std::uint32_t step_ = 0;
  std::size_t time_ = ResultLog::kNoTime;
};

}  // namespace weir::engine
