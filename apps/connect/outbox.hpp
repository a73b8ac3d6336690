#pragma once

#include "apps/connect/partition_router.hpp"
#include "apps/connect/schemes.hpp"
#include "engine/io/outputs.hpp"

namespace weir::engine {

/// Makes messages of the results whose output has a connector: one for each row or answer, as JSON, and one for what
/// CONSTRUCT rules have made of a unit, as TriG. Events that are spread over partitions are packed more tightly.
/// A webhook gets each firing as a server's subscribers do, with its number. Each step of the store is one RDF Patch.
class Outbox final : public ResultSink, private Root {
 public:
  /// `target` is the output's address, as the option gave it. Messages that are given together can be sent together.
  using Send = std::function<void(const std::string& target, std::vector<Message>)>;
  /// Called once for each firing: its number among the results of its rule file, or 0 if it is for no output.
  using Number = std::function<std::uint64_t(const RuleInfo&)>;

  static bool isNeeded(const OutputOptions& options) {
    return std::ranges::any_of(options.byKind(), [](const auto& output) { return hasSink(output.second); });
  }
  Outbox(const OutputOptions& options, const Partitioning& partitioning, std::uint64_t sender, Dictionary& terms,
         const Stamps& stamps, Send send, Number number);

  void onTime(Id time) override { time_ = time; }
  void onRow(const RuleInfo& rule, const Id* row, bool isAdded) override;
  void onBoolean(const RuleInfo& rule, bool answer) override;
  void onQuads(const RuleInfo& rule, std::span<const Quad> quads) override;
  bool wantsSteps() const override { return !patches_.address.empty(); }
  void onStep(std::span<const Change> changes) override;
  void endBatch() override;
  void flush() override;

 private:
  void mark(Marks& marks) const override;
  void post(const std::string& target, Message message);
  /// An output's address, and the subject in it. Both are empty unless it has a sink.
  struct Target {
    explicit Target(const std::string& path);

    std::string address;
    std::string subject;
  };

  /// `addMembers` appends those that are particular to the kind of result.
  template <class AddMembers>
  void postJson(const Target& target, const RuleInfo& rule, const AddMembers& addMembers);

  const Dictionary& terms_;
  TermWriter words_;
  Id time_ = id::kUnbound;
  Target rows_;
  Target answers_;
  Target graphs_;
  Target patches_;
  Send send_;
  Number number_;
  std::optional<PartitionRouter> events_;
  bool spreads_;
  std::string scope_;  ///< keeps the blank nodes in patches apart from those of other senders
  std::vector<Quad> quads_;
  std::map<std::string, std::vector<Message>> waiting_;
};

}  // namespace weir::engine
