#pragma once

#include <any>
#include <exception>

#include "engine/api/cancellation.hpp"
#include "engine/core/engine.hpp"
#include "engine/rdf/root.hpp"
#include "weir/weir.hpp"

namespace weir {

/// What the public Engine adds to the one of engine/core: public terms, public errors, and callbacks that may throw.
class Engine::State final : private engine::ResultSink {
 public:
  /// Runs `work`, and turns whatever it throws into the public Error. What a callback has thrown comes out as it was,
  /// once the engine has finished.
  void call(const std::function<void()>& work);
  /// The same, for work that cancel() may stop.
  void callCancellably(const std::function<void()>& work);
  void setPulseCallback(std::function<void()> callback);
  void setResultCallback(std::function<void(const Result&)> callback);
  void setMessageCallback(std::function<void(const std::string&)> callback);
  engine::RuleFile parse(const std::string& name, std::string_view text, parser::Language language);
  Result answer(const engine::RuleFile& query);

  engine::Engine core;
  engine::Cancellation cancellation{core};
  std::any commandLine;  ///< what run() keeps from one call to the next

 private:
  struct Constructed {
    engine::RuleInfo rule;
    std::vector<engine::Quad> quads;
    void mark(engine::Marks& marks) const { engine::markAll(quads, marks); }
  };

  void onTime(engine::Id time) override;
  void onRow(const engine::RuleInfo& rule, const engine::Id* cells, bool isAdded) override;
  void onBoolean(const engine::RuleInfo& rule, bool holds) override;
  void onQuads(const engine::RuleInfo& rule, std::span<const engine::Quad> quads) override;
  void endBatch() override;

  void translateErrors(const std::function<void()>& work);
  void shielded(const std::function<void()>& callback);

  void deliver(const engine::RuleInfo& rule, const std::function<void(Result&)>& fill);

  std::function<void(const Result&)> onResult_;
  std::optional<Result> answer_;                                        ///< of the query under way
  engine::Rooted<std::vector<Constructed>> constructed_{core.terms()};  ///< since the last batch
  std::optional<Term> time_;                                            ///< of the last firing
  Result lastRow_;  ///< of a standing rule; the next one reuses its memory
  std::optional<Error> broken_;
  std::exception_ptr thrown_;
  bool isBusy_ = false;
  engine::Attachment results_;
  engine::Attachment messages_;
  engine::Attachment pulses_;
};

}  // namespace weir
