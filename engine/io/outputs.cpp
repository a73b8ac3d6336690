#include "engine/io/outputs.hpp"

#include <algorithm>
#include <exception>

#include "engine/io/patch_writer.hpp"

namespace weir::engine {
namespace {

/// A name cannot lead out of the folder that the user chose.
std::string pathFor(std::string path, const std::string& rule) {
  constexpr std::string_view kPlaceholder = "{rule}";
  if (path.find(kPlaceholder) == std::string::npos) return path;
  std::string name;
  for (const char c : rule) {
    const bool isPlain =
        static_cast<unsigned char>(c) >= ' ' && c != '/' && c != '\\' && c != '%' && (c != '.' || !name.empty());
    name += isPlain ? std::string(1, c) : (c == '.' ? "%2E" : parser::percentEncode({&c, 1}));
  }
  for (std::size_t at = path.find(kPlaceholder); at != std::string::npos;
       at = path.find(kPlaceholder, at + name.size())) {
    path.replace(at, kPlaceholder.size(), name);
  }
  return path;
}

bool isDocument(RowFormat format) {
  return format == RowFormat::Json || format == RowFormat::Xml || format == RowFormat::Turtle;
}

}  // namespace

Outputs::Outputs(Dictionary& terms, OutputOptions options, Warn warn)
    : Root(terms),
      terms_(terms),
      options_(std::move(options)),
      warn_(std::move(warn)),
      exact_(terms),
      abbreviating_(terms),
      signs_{terms.string("-"), terms.string("+")} {
  if (options_.usesPrefixes) abbreviating_.usePrefixes(&prefixes_);
}

void Outputs::onPrefix(const std::string& prefix, const std::string& iri) {
  constexpr std::size_t kMostPrefixes = 256;
  const auto isTaken = [&](const auto& known) { return known.first == prefix || known.second == iri; };
  if (options_.usesPrefixes && prefixes_.size() < kMostPrefixes &&
      std::none_of(prefixes_.begin(), prefixes_.end(), isTaken)) {
    prefixes_.emplace_back(prefix, iri);
  }
}

void Outputs::setBase(const std::string& base) {
  exact_.setBase(base);
  abbreviating_.setBase(base);
}

void Outputs::declare(const RuleInfo& rule) {
  Destination& destination = destinations_.emplace_back();
  declaredIn_ = terms_.epoch();
  if (rule.constructs) destination.graphPath = pathFor(options_.construct.path, rule.name);
  if (!destination.graphPath.empty()) graphs_.try_emplace(destination.graphPath);
  const OutputOptions::Target<RowFormat>& target = rule.asks ? options_.ask : options_.select;
  if ((!rule.selects && !rule.asks) || target.path.empty()) return;
  destination.name = terms_.string(rule.name);
  Sheet& sheet = *(destination.sheet = &sheets_[pathFor(target.path, rule.name)]);
  const std::optional<RowFormat> bySuffix = rowFormatNamed(suffixOf(target.path));
  const bool isExcel = bySuffix == RowFormat::Csv && options_.selectFormat == RowFormat::Excel;
  sheet.format =
      target.format.value_or(bySuffix && !isExcel ? *bySuffix : options_.selectFormat.value_or(RowFormat::Csv));
  sheet.appends = target.appends;
  ++(rule.asks ? sheet.asks : sheet.selects);
  sheet.hasStandingSelect = sheet.hasStandingSelect || (rule.selects && !rule.isQuery);
  sheet.hasStandingRule = sheet.hasStandingRule || !rule.isQuery;
  for (const std::string& variable : rule.variables) {
    const auto found = std::find(sheet.variables.begin(), sheet.variables.end(), variable);
    destination.columns.push_back(found - sheet.variables.begin());
    if (found == sheet.variables.end()) sheet.variables.push_back(variable);
  }
}

std::vector<std::string> Outputs::paths() const {
  std::vector<std::string> all;
  for (const auto& entry : sheets_) all.push_back(entry.first);
  for (const auto& entry : graphs_) all.push_back(entry.first);
  if (!options_.late.empty()) all.push_back(options_.late);
  if (!options_.patch.empty()) all.push_back(options_.patch);
  return all;
}

std::optional<std::string> Outputs::spoiltDocument(bool dumpsToStandardOutput) const {
  for (const auto& [path, sheet] : sheets_) {
    const bool isShared = graphs_.contains(path) || options_.late == path || options_.patch == path ||
                          (dumpsToStandardOutput && path == "-");
    if (isDocument(sheet.format) && (sheet.appends || isShared)) return path;
  }
  return {};
}

OutputFile& Outputs::file(const std::string& path, bool appends) {
  constexpr std::size_t kMostOpen = 256;
  std::unique_ptr<OutputFile>& found = files_[path];
  const bool staysOpen = path == "-" || files_.size() <= kMostOpen;
  try {
    if (!found)
      found = std::make_unique<OutputFile>(path, OutputFile::Options{appends, staysOpen, options_.isThreaded});
  } catch (const Error&) {
    files_.erase(path);
    throw;
  }
  return *found;
}

void Outputs::open(const std::string& path, Sheet& sheet) {
  sheet.file = &file(path, sheet.appends);
  const bool hasTimes = options_.reportsTimes && sheet.hasStandingRule;
  if (sheet.selects == 0 && sheet.asks == 1 && !hasTimes) return;
  std::vector<std::string> columns;
  const auto addOwn = [&](std::string name) {
    while (std::count(sheet.variables.begin(), sheet.variables.end(), name) > 0) name.insert(0, "_");
    columns.push_back(name);
  };
  if (options_.reportsChanges && sheet.hasStandingSelect) addOwn("change");
  if (hasTimes) {
    sheet.timeColumn = columns.size();
    addOwn("time");
  }
  if (sheet.selects + sheet.asks > 1) addOwn("rule");
  sheet.leading = columns.size();
  columns.insert(columns.end(), sheet.variables.begin(), sheet.variables.end());
  if (sheet.asks > 0) addOwn("ask");
  sheet.cells.resize(columns.size());
  const bool isExact = isDocument(sheet.format) || sheet.format == RowFormat::JsonLines;
  sheet.writer = RowWriter::make(sheet.format, std::move(columns), isExact ? exact_ : abbreviating_, sheet.file->text);
  sheet.writer->begin(!sheet.file->hadContent());
}

std::unique_ptr<GraphWriter> Outputs::makeGraphWriter(const std::string& path, std::optional<GraphFormat> format,
                                                      bool appends) {
  if (!format) format = graphFormatNamed(suffixOf(path));
  return std::make_unique<GraphWriter>(format.value_or(options_.constructFormat.value_or(GraphFormat::TriG)),
                                       abbreviating_, options_.declaresPrefixes ? &prefixes_ : nullptr,
                                       file(path, appends));
}

void Outputs::open() {
  for (auto& [path, sheet] : sheets_) open(path, sheet);
  for (auto& [path, writer] : graphs_)
    writer = makeGraphWriter(path, options_.construct.format, options_.construct.appends);
  if (!options_.late.empty()) late_ = makeGraphWriter(options_.late, {}, false);
  if (!options_.patch.empty()) patch_ = &file(options_.patch, false);
}

void Outputs::onStart(const RuleInfo& rule) {
  if (started_ == destinations_.size()) return;
  Destination& destination = destinations_[started_++];
  if (!destination.graphPath.empty()) destination.graphs = graphs_[destination.graphPath].get();
  byNumber_.resize(rule.number + 1);
  byNumber_[rule.number] = &destination;
}

Outputs::Destination* Outputs::destinationOf(const RuleInfo& rule) {
  return rule.number < byNumber_.size() ? byNumber_[rule.number] : nullptr;
}

void Outputs::writeCells(Sheet& sheet, const Destination& destination, bool isAdded) {
  if (sheet.leading > 0) sheet.cells[0] = signs_[isAdded ? 1 : 0];
  if (sheet.timeColumn) sheet.cells[*sheet.timeColumn] = time_;
  if (sheet.selects + sheet.asks > 1) sheet.cells[sheet.leading - 1] = destination.name;
  sheet.writer->write(sheet.cells);
  std::fill(sheet.cells.begin(), sheet.cells.end(), id::kUnbound);
  sheet.file->wrote();
}

void Outputs::onRow(const RuleInfo& rule, const Id* row, bool isAdded) {
  const Destination* destination = destinationOf(rule);
  if (destination == nullptr || destination->sheet == nullptr) return;
  for (const std::size_t column : destination->columns)
    destination->sheet->cells[destination->sheet->leading + column] = *row++;
  writeCells(*destination->sheet, *destination, isAdded);
}

void Outputs::onBoolean(const RuleInfo& rule, bool answer) {
  const Destination* destination = destinationOf(rule);
  if (destination == nullptr || destination->sheet == nullptr) return;
  Sheet& sheet = *destination->sheet;
  if (sheet.writer) {
    sheet.cells.back() = answer ? id::kTrue : id::kFalse;
    return writeCells(sheet, *destination, true);
  }
  if (!std::exchange(sheet.hasAnswered, true) || !isDocument(sheet.format))
    writeBoolean(sheet.format, answer, sheet.file->text);
  sheet.file->wrote();
}

void Outputs::onQuads(const RuleInfo& rule, std::span<const Quad> quads) {
  const Destination* destination = destinationOf(rule);
  if (destination == nullptr || destination->graphs == nullptr) return;
  if (destination->graphs->isEmpty()) gathering_.push_back(destination->graphs);
  for (const Quad& quad : quads) destination->graphs->add(quad);
}

void Outputs::write(GraphWriter& writer, bool areEvents) {
  writer.write(areEvents);
  if (writer.hasLostGraphs() && !std::exchange(hasWarned_, true)) {
    warn_("warning: Turtle and N-Triples have no graph names, so those are left out; TriG and N-Quads keep them");
  }
}

void Outputs::writeGathered() {
  for (GraphWriter* writer : std::exchange(gathering_, {})) write(*writer);
}

void Outputs::onLateUnit(std::span<const Quad> quads) {
  if (!late_) return;
  for (const Quad& quad : quads) late_->add(quad);
  write(*late_);
}

void Outputs::onStep(std::span<const Change> changes) {
  if (patch_ == nullptr) return;
  appendTransaction(changes, exact_, {}, patch_->text);
  patch_->wrote();
}

void Outputs::dump(const std::string& path, const std::vector<Quad>& quads) {
  const bool isShared = files_.contains(path) || path == "-";
  const std::unique_ptr<GraphWriter> writer = makeGraphWriter(path, {}, false);
  for (const Quad& quad : quads) writer->add(quad);
  write(*writer, false);
  writer->close();
  if (!isShared) files_.extract(path).mapped()->close();
}

void Outputs::flush() {
  for (auto& entry : sheets_) {
    if (entry.second.writer) entry.second.writer->flush();
  }
  for (auto& entry : files_) entry.second->flush();
}

void Outputs::finish() {
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Error&) {
      if (!failure) failure = std::current_exception();
    }
  };
  attempt([&] { endBatch(); });
  for (auto& [path, sheet] : sheets_) {
    if (sheet.writer) {
      sheet.writer->end();
    } else if (sheet.file != nullptr && !sheet.hasAnswered && isDocument(sheet.format)) {
      writeBoolean(sheet.format, false, sheet.file->text);
    }
  }
  for (auto& entry : graphs_) {
    if (entry.second) attempt([&] { entry.second->close(); });
  }
  if (late_) attempt([&] { late_->close(); });
  for (auto& entry : files_) attempt([&] { entry.second->close(); });
  if (failure) std::rethrow_exception(failure);
}

void Outputs::mark(Marks& marks) const {
  marks.addAll(signs_);
  marks.addSettled(declaredIn_, [&] {
    for (const Destination& destination : destinations_) marks.add(destination.name);
  });
  for (const GraphWriter* writer : gathering_) writer->mark(marks);
}

}  // namespace weir::engine
