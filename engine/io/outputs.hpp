#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "engine/io/graph_writer.hpp"
#include "engine/io/row_writer.hpp"
#include "engine/ruleset/result_sink.hpp"

namespace weir::engine {

struct OutputOptions {
  /// An empty path is nowhere. `{rule}` in it stands for a rule's name.
  template <class Format>
  struct Target {
    std::string path;
    std::optional<Format> format;  ///< else by the suffix, or the general format
    bool appends = false;
  };

  Target<RowFormat> select;
  Target<RowFormat> ask;
  Target<GraphFormat> construct;
  std::string late;
  std::string patch;
  std::optional<RowFormat> selectFormat;
  std::optional<GraphFormat> constructFormat;
  bool reportsChanges = false;
  bool reportsTimes = false;
  bool usesPrefixes = false;
  bool declaresPrefixes = true;
  bool isThreaded = false;

  /// The outputs that may have an address, each after the first word of its option.
  using Named = std::pair<std::string, std::string>;
  std::array<Named, 4> byKind() const {
    return {{{"construct", construct.path}, {"select", select.path}, {"ask", ask.path}, {"patch", patch}}};
  }
};

/// The files that one command line's results go to. All rules are declared first, since they share headers.
class Outputs final : public ResultSink, private Root {
 public:
  using Warn = std::function<void(const std::string&)>;

  Outputs(Dictionary& terms, OutputOptions options, Warn warn);

  /// In the order in which they will start.
  void declare(const RuleInfo& rule);
  /// The paths that open() will write.
  std::vector<std::string> paths() const;
  /// The path of a JSON, XML or Turtle result that would be appended to or mixed with RDF, or nothing.
  std::optional<std::string> spoiltDocument(bool dumpsToStandardOutput) const;
  void open();

  /// For the relative IRIs of --compat=instans.
  void setBase(const std::string& base);

  void onPrefix(const std::string& prefix, const std::string& iri) override;
  void onStart(const RuleInfo& rule) override;
  void onTime(Id time) override { time_ = time; }
  void onRow(const RuleInfo& rule, const Id* row, bool isAdded) override;
  void onBoolean(const RuleInfo& rule, bool answer) override;
  void onQuads(const RuleInfo& rule, std::span<const Quad> quads) override;
  void onLateUnit(std::span<const Quad> quads) override;
  bool wantsSteps() const override { return !options_.patch.empty(); }
  void onStep(std::span<const Change> changes) override;
  void dump(const std::string& path, const std::vector<Quad>& quads);
  void endBatch() override {
    if (!gathering_.empty()) writeGathered();
  }
  void flush() override;
  /// Completes every file, even if one fails.
  void finish();

 private:
  struct Sheet {
    RowFormat format = RowFormat::Csv;
    bool appends = false;
    std::size_t selects = 0;
    std::size_t asks = 0;
    bool hasStandingSelect = false;
    bool hasStandingRule = false;
    std::optional<std::size_t> timeColumn;
    std::vector<std::string> variables;
    OutputFile* file = nullptr;
    std::unique_ptr<RowWriter> writer;  ///< null for an ASK by itself
    std::size_t leading = 0;            ///< the columns `change`, `time` and `rule`
    std::vector<Id> cells;
    bool hasAnswered = false;
  };
  struct Destination {
    Sheet* sheet = nullptr;
    std::vector<std::size_t> columns;
    std::string graphPath;
    GraphWriter* graphs = nullptr;
    Id name = id::kUnbound;
  };

  void mark(Marks& marks) const override;
  OutputFile& file(const std::string& path, bool appends);
  void open(const std::string& path, Sheet& sheet);
  std::unique_ptr<GraphWriter> makeGraphWriter(const std::string& path, std::optional<GraphFormat> format,
                                               bool appends);
  Destination* destinationOf(const RuleInfo& rule);
  void writeCells(Sheet& sheet, const Destination& destination, bool isAdded);
  void write(GraphWriter& writer, bool areEvents = true);
  void writeGathered();

  Dictionary& terms_;
  OutputOptions options_;
  Warn warn_;
  Prefixes prefixes_;
  TermWriter exact_;
  TermWriter abbreviating_;
  std::array<Id, 2> signs_;
  Id time_ = id::kUnbound;
  std::map<std::string, std::unique_ptr<OutputFile>> files_;
  std::map<std::string, Sheet> sheets_;
  std::map<std::string, std::unique_ptr<GraphWriter>> graphs_;
  std::unique_ptr<GraphWriter> late_;
  OutputFile* patch_ = nullptr;
  std::deque<Destination> destinations_;
  Epoch declaredIn_ = 0;
  std::size_t started_ = 0;
  std::vector<Destination*> byNumber_;
  std::vector<GraphWriter*> gathering_;
  bool hasWarned_ = false;
};

}  // namespace weir::engine
