#include "engine/io/tables/row_reader.hpp"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "engine/io/tables/cell_messages.hpp"
#include "engine/io/tables/column_options.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine::tables {
namespace {

parser::Piece::Index addTyped(const Cell& cell, parser::Piece& piece) {
  const std::size_t start = piece.text.size();
  piece.text.append(parser::iri::kXsd).append(cell.type);
  return piece.addTerm(parser::TermKind::Typed, cell.text, piece.finishTerm(parser::TermKind::Iri, start));
}

}  // namespace

RowReader::RowReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& given)
    : lines(std::move(source), given), options(given), base_(given.base) {
  options.rows.base = rowBaseOf(options.rows, options.base);
  if (!options.rows.timeZone.empty()) zone_ = zoneNamed(options.rows.timeZone);
}

void RowReader::checkColumns(std::vector<std::string_view> names, std::uint64_t lineNumber) {
  if (std::exchange(hasCheckedColumns_, true) || names.empty()) return;
  for (const std::string& warning : absentColumns(options.rows, std::move(names)))
    lines.warnings.push_back(fmt::format("{}:{}:1: {}", options.name, lineNumber, warning));
}

RowReader::Column& RowReader::columnOf(const Field& field) {
  const auto [at, isNew] = columns_.try_emplace(field.column);
  if (isNew) {
    at->second = {propertyOf(options.rows, field.column),
                  declaredType(options.rows, field.column),
                  {options.rows.decimal, options.rows.dateOrder},
                  ColumnProfile(field.column)};
    at->second.isJoined = isJoined(options.rows, field.column);
  }
  return at->second;
}

Cell RowReader::read(const Field& field, const Column& column, Habits habits) {
  if (field.kind == Field::Kind::Node || field.kind == Field::Kind::Null) return {Cell::Kind::Missing};
  if (field.kind == Field::Kind::Literal) habits.decimal = Decimal::Point;
  const ColumnType type = column.declared.value_or(ColumnType::Any);
  if (type == ColumnType::String || type == ColumnType::Iri) return {};
  if (type != ColumnType::Any) return readCellAs(type, field.text, habits).value_or(Cell{});
  Cell cell = readCell(field.text, habits);
  if (field.kind == Field::Kind::Literal) {
    cell.lookalike = Cell::Lookalike::None;
    if (cell.kind == Cell::Kind::Text) return {Cell::Kind::Number, field.text, "double"};  // Such as 1e999.
  }
  // The space between 12 and 345 does not group thousands if it comes from joining them.
  if (column.isJoined && cell.kind == Cell::Kind::Number && field.text.find(' ') != std::string::npos) cell = {};
  if (cell.kind != Cell::Kind::Text || !(column.isJoined || column.profile.isNamedForTimes())) return cell;
  std::optional<Cell> time = readTime(field.text, habits.dateOrder, Expected::Yes);
  return time && time->doubt != Cell::Doubt::Invalid ? std::move(*time) : cell;
}

void RowReader::survey(const Field& field, Column& column, const Cell& cell) {
  if (!column.declared || column.declared == ColumnType::Any) column.profile.add(cell, field.text);
  if (cell.shows.decimal == Decimal::Unknown && cell.shows.dateOrder == DateOrder::Unknown) return;
  column.habits.complete(cell.shows);
  // Version 2.10 says nothing about the file's decimal mark.
  if (column.declared || column.profile.holdsValues()) habits_.complete(cell.shows);
}

void RowReader::lookAhead(const std::function<bool()>& isKnown) {
  std::size_t at = surveyedUpTo_ - lines.numberOf(0);
  for (Row row; !isKnown(); surveyedUpTo_ = lines.numberOf(at)) {
    assert(surveyedUpTo_ >= lines.numberOf(rowEnd_));
    try {
      if (!readRow(at, Lines::Reach::Peek, row)) return;
    } catch (const parser::SyntaxError&) {
      continue;
    }
    addJoinedFields(options.rows, row);
    for (const Field& field : row) {
      Column& column = columnOf(field);
      survey(field, column, read(field, column, {}));
    }
  }
}

void RowReader::inferType(const Field& field, Column& column, Cell& cell) {
  constexpr std::uint64_t kSampleLines = 1000;
  const ColumnProfile& profile = column.profile;
  const bool isValue = !cell.type.empty();
  const bool isPlaceholder = cell.kind == Cell::Kind::Missing || cell.kind == Cell::Kind::Infinite;
  if (isPlaceholder && profile.isEmpty()) lookAhead([&] { return !profile.isEmpty(); });
  // A number among words may be the first of many, as when a sensor has been "offline" since the file began.
  const bool mayTurn = isValue && profile.isWordy() && !profile.holdsValues();
  if (mayTurn || !column.isSampled) {
    column.isSampled = true;
    lookAhead([&] { return surveyedUpTo_ > lines.numberOf(rowEnd_) + kSampleLines; });
  }
  // Dates of October to December may be followed by ones that no version looks like.
  if (cell.lookalike == Cell::Lookalike::Version)
    lookAhead([&] { return profile.admits(cell) || profile.hasText() || profile.hasNumbers(); });

  if (cell.kind == Cell::Kind::Missing && profile.holdsValues()) return;
  if (!isValue || !(column.declared || profile.admits(cell))) cell = {};
  if (column.declared || column.hasWarnedOfText) return;
  const bool isText = cell.type.empty();
  column.hasGivenText = column.hasGivenText || isText;
  column.hasGivenValues = column.hasGivenValues || !isText;
  column.hasWarnedOfText = column.hasGivenText && (column.hasGivenValues || profile.holdsValues());
  if (!column.hasWarnedOfText) return;
  const std::string remark = isText ? "is read as text, though its column has numbers or times"
                                    : fmt::format("is read as xsd:{}, though its column has had text", cell.type);
  warn(field, remark + "; --column sets a column's type");
}

void RowReader::settleMarkAndOrder(const Field& field, Column& column, Cell& cell) {
  using Doubt = Cell::Doubt;
  // The cell was read before its own row and the rows ahead were surveyed.
  cell = read(field, column, column.habits);
  const bool hasOpenMark = cell.doubt == Doubt::Point;
  if (cell.doubt == Doubt::Point && likelyDecimal == Decimal::Point) {
    if (!std::exchange(hasSoughtCommas_, true)) lookAhead([&] { return habits_.decimal != Decimal::Unknown; });
    cell = read(field, column, Habits(column.habits).complete(habits_).complete({Decimal::Point}));
  }
  if (cell.doubt == Doubt::Point || cell.doubt == Doubt::Comma || cell.doubt == Doubt::Order) {
    const Habits& own = column.habits;
    lookAhead([&] {
      return cell.doubt == Doubt::Order ? own.dateOrder != DateOrder::Unknown : own.decimal != Decimal::Unknown;
    });
    const bool isLikely = cell.doubt == Doubt::Comma && likelyDecimal == Decimal::Comma;
    cell = read(field, column, Habits(own).complete(habits_).complete({isLikely ? Decimal::Comma : Decimal::Unknown}));
  }
  if (hasOpenMark && column.habits.decimal == Decimal::Unknown && habits_.decimal == Decimal::Comma &&
      !std::exchange(column.hasWarnedOfMark, true)) {
    warn(field,
         fmt::format("is read as {}, going by the decimal mark of another column; --decimal settles it", cell.text));
  }
}

void RowReader::settleZone(const Field& field, Column& column, Cell& cell) {
  const std::optional<std::string> remark = tables::settleZone(cell, zone_, column.localTimes);
  if (remark && !std::exchange(column.hasWarnedOfGap, true)) warn(field, *remark);
}

parser::Piece::Index RowReader::addIri(const Field& field, parser::Piece& piece) const {
  const std::optional<std::string> iri = readIri(field.text, base_);
  if (!iri) refuseMisfit(field, ColumnType::Iri);
  return piece.addTerm(parser::TermKind::Iri, *iri);
}

std::optional<parser::Piece::Index> RowReader::addValue(const Field& field, Reading& reading, parser::Piece& piece) {
  using parser::TermKind;
  Column& column = *reading.column;
  Cell& cell = reading.cell;
  const ColumnType type = column.declared.value_or(ColumnType::Any);
  if (type == ColumnType::Iri) return addIri(field, piece);
  if (options.rows.isFromVersion1) return addAsVersion1(field, column, cell, piece);
  if (type == ColumnType::Any && field.kind == Field::Kind::Text) inferType(field, column, cell);
  if (cell.kind == Cell::Kind::Missing) return {};
  const bool mayHaveOtherOrder = cell.kind == Cell::Kind::Time && column.habits.dateOrder != reading.order;
  if (cell.doubt != Cell::Doubt::None || mayHaveOtherOrder) settleMarkAndOrder(field, column, cell);
  if (cell.isLocal && (cell.doubt == Cell::Doubt::None || cell.doubt == Cell::Doubt::Zone))
    settleZone(field, column, cell);
  if (cell.doubt != Cell::Doubt::None) refuse(field, cell.doubt);
  if (cell.type.empty()) {
    if (type != ColumnType::Any && type != ColumnType::String) refuseMisfit(field, type);
    return piece.addTerm(TermKind::String, field.text);
  }
  return addTyped(cell, piece);
}

/// That release typed each cell by itself and knew few placeholders. What is in doubt now, it took for text.
std::optional<parser::Piece::Index> RowReader::addAsVersion1(const Field& field, Column& column, Cell& cell,
                                                             parser::Piece& piece) {
  const std::string word = parser::lowerCase(field.text);
  constexpr auto kPlaceholders =
      std::to_array<std::string_view>({"na", "n/a", "#n/a", "null", "none", "nan", "-", "--", "\u2013", "\u2014"});
  if (std::ranges::count(kPlaceholders, word) > 0) {
    const auto hasValues = [&] { return column.profile.hasNumbers() || column.profile.holdsValues(); };
    lookAhead(hasValues);
    if (hasValues()) return {};
  }
  if (cell.kind == Cell::Kind::Time || cell.doubt != Cell::Doubt::None) settleMarkAndOrder(field, column, cell);
  const bool isValue = cell.doubt == Cell::Doubt::None && cell.kind != Cell::Kind::Infinite && !cell.type.empty();
  return isValue ? addTyped(cell, piece) : piece.addTerm(parser::TermKind::String, field.text);
}

void RowReader::fill(parser::Piece& piece) {
  using parser::TermKind;
  addJoinedFields(options.rows, row_);
  const bool isSurveyed = surveyedUpTo_ >= lines.numberOf(rowEnd_);
  surveyedUpTo_ = std::max(surveyedUpTo_, lines.numberOf(rowEnd_));
  readings_.clear();
  for (const Field& field : row_) {
    if (field.text.size() > options.limits.termSize)
      throw lines.error(field.line, field.span,
                        fmt::format("this is longer than {} bytes (--max-term-size)", options.limits.termSize));
    Column& column = columnOf(field);
    readings_.push_back({&column, read(field, column, column.habits), column.habits.dateOrder});
    if (!isSurveyed) survey(field, column, readings_.back().cell);
  }
  if (!row_.empty() &&
      (parser::equalsIgnoringCase(row_[0].text, "total") || parser::equalsIgnoringCase(row_[0].text, "sum")))
    warn(row_[0], "looks like a row of totals, but is read like any other");

  const auto newNode = [&] {
    return owners_.emplace_back(piece.addTerm(TermKind::Anonymous, std::to_string(++nodes_)));
  };
  owners_.clear();
  newNode();
  for (std::size_t i = 0; i < row_.size(); ++i) {
    const Field& field = row_[i];
    const Column& column = *readings_[i].column;
    if (field.kind == Field::Kind::Null) continue;
    const std::optional<parser::Piece::Index> object =
        field.kind == Field::Kind::Node ? newNode() : addValue(field, readings_[i], piece);
    if (!object) continue;
    piece.quads.push_back(
        {owners_[field.owner], piece.addTerm(TermKind::Iri, column.property), *object, parser::Piece::kNone});
  }
}

/// Warnings that are left at the end go out in a piece without quads, which makes no unit.
bool RowReader::finish(parser::Piece& piece) {
  std::vector<std::string_view> names;
  for (const auto& [name, column] : columns_) names.emplace_back(name);
  std::sort(names.begin(), names.end());
  checkColumns(std::move(names), 1);
  piece.warnings = std::exchange(lines.warnings, {});
  return !piece.warnings.empty();
}

bool RowReader::next(parser::Piece& piece) {
  // The names in JSON may be new in every row.
  constexpr std::size_t kMostColumns = 100'000;
  if (columns_.size() > kMostColumns) {
    columns_.clear();
    hasCheckedColumns_ = true;
    surveyedUpTo_ = 0;
  }
  for (piece.clear(); piece.quads.empty();) {
    piece.clear();
    rowEnd_ = 0;
    try {
      if (!readRow(rowEnd_, Lines::Reach::Wait, row_)) return finish(piece);
      fill(piece);
    } catch (const parser::SyntaxError&) {
      lines.drop(rowEnd_);
      throw;
    }
    if (options.tracksPlaces && !row_.empty()) piece.place = {options.name, lines.numberOf(row_[0].line), 1};
    lines.drop(rowEnd_);
  }
  piece.endsBlock = !options.wholeDocument;
  piece.warnings = std::exchange(lines.warnings, {});
  return true;
}

void RowReader::warn(const Field& field, std::string_view remark) {
  lines.warnings.emplace_back(
      lines.error(field.line, field.span, "warning: " + aboutCell(field.text, field.column, remark)).what());
}

void RowReader::refuse(const Field& field, Cell::Doubt doubt) const {
  const auto [cause, hint] = explain(doubt, field.column);
  throw lines.error(field.line, field.span, aboutCell(field.text, field.column, cause), hint);
}

void RowReader::refuseMisfit(const Field& field, ColumnType type) const {
  throw lines.error(field.line, field.span, aboutCell(field.text, field.column, misfit(type)));
}

}  // namespace weir::engine::tables
