#include "engine/io/tables/row_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "parser/iri.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine::tables {
namespace {

bool meansMissing(std::string_view text) {
  constexpr std::array<std::string_view, 10> kWords{"na",  "n/a", "#n/a", "null",   "none",
                                                    "nan", "-",   "--",   "\u2013", "\u2014"};
  return text.size() <= 4 && std::find(kWords.begin(), kWords.end(), parser::lowerCase(text)) != kWords.end();
}

std::string localNameOf(std::string_view column) {
  std::string name;
  for (const char c : column)
    name += static_cast<unsigned char>(c) >= 0x80 ? std::string(1, c) : parser::percentEncode({&c, 1});
  return name;
}

}  // namespace

RowReader::RowReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& given)
    : lines(std::move(source), given), options(given) {
  if (options.rows.base.empty()) options.rows.base = options.base.substr(0, options.base.find('#')) + "#";
}

RowReader::Column& RowReader::columnOf(const Field& field) {
  const auto [at, isNew] = columns_.try_emplace(field.column);
  if (isNew)
    at->second = {options.rows.base + localNameOf(field.column), {options.rows.decimal, options.rows.dateOrder}};
  return at->second;
}

void RowReader::learn(Column& column, const Cell& cell) {
  column.habits.complete(cell.shows);
  habits_.complete(cell.shows);
  column.hasValues = column.hasValues || !cell.type.empty();
}

void RowReader::lookAhead(std::size_t at, const std::function<bool()>& isKnown) {
  at = std::max<std::size_t>(at, seenUpTo_ - std::min(seenUpTo_, lines.numberOf(0)));
  for (Row row; !isKnown(); seenUpTo_ = lines.numberOf(at)) {
    try {
      if (!readRow(at, Lines::Reach::Peek, row)) return;
    } catch (const parser::SyntaxError&) {
      continue;
    }
    for (const Field& field : row) learn(columnOf(field), readCell(field.text, {}));
  }
}

std::string RowReader::about(const Field& field, std::string_view remark) {
  return fmt::format("\"{}\" in the column \"{}\" {}", parser::excerpt(field.text), parser::excerpt(field.column),
                     remark);
}

void RowReader::warn(const Field& field, std::string_view remark) {
  lines.warnings.emplace_back(lines.error(field.line, field.span, "warning: " + about(field, remark)).what());
}

void RowReader::refuse(const Field& field, Cell::Doubt doubt) const {
  const auto fail = [&](std::string_view cause, std::string_view hint) {
    return lines.error(field.line, field.span, about(field, cause), hint);
  };
  switch (doubt) {
    case Cell::Doubt::Order:
      throw fail("is ambiguous: the day or the month may come first", "add --date-order=dmy or --date-order=mdy");
    case Cell::Doubt::Zone:
      throw fail("is ambiguous: zones share their abbreviations", "write the offset, as in +01:00");
    case Cell::Doubt::Invalid:
      throw fail("is no valid date or time, or has its day and month in another order than the rest", "");
    default:
      throw fail("is ambiguous: its mark may be a decimal one or group thousands",
                 "add --decimal=point or --decimal=comma");
  }
}

std::optional<Cell> RowReader::valueOf(const Field& field, std::size_t nextLine) {
  using Doubt = Cell::Doubt;
  Column& column = columnOf(field);
  if (field.kind == Field::Kind::Number) return readCell(field.text, {Decimal::Point});
  if (meansMissing(field.text)) {
    lookAhead(nextLine, [&] { return column.hasValues; });
    if (column.hasValues) return {};
  }
  Cell cell = readCell(field.text, column.habits);
  const bool hasOpenMark = cell.doubt == Doubt::Point;
  if (cell.doubt == Doubt::Point && likelyDecimal == Decimal::Point) {
    if (!std::exchange(hasSoughtCommas_, true))
      lookAhead(nextLine, [&] { return habits_.decimal != Decimal::Unknown; });
    cell = readCell(field.text, Habits(column.habits).complete(habits_).complete({Decimal::Point}));
  }
  if (cell.doubt == Doubt::Point || cell.doubt == Doubt::Comma || cell.doubt == Doubt::Order) {
    const Habits& own = column.habits;
    lookAhead(nextLine, [&] {
      return cell.doubt == Doubt::Order ? own.dateOrder != DateOrder::Unknown : own.decimal != Decimal::Unknown;
    });
    const bool isLikely = cell.doubt == Doubt::Comma && likelyDecimal == Decimal::Comma;
    cell = readCell(field.text, Habits(own).complete(habits_).complete({isLikely ? Decimal::Comma : Decimal::Unknown}));
  }
  if (cell.doubt != Doubt::None) refuse(field, cell.doubt);
  if (hasOpenMark && cell.type == "integer" && column.habits.decimal == Decimal::Unknown &&
      !std::exchange(column.isGuessed, true)) {
    warn(field,
         fmt::format("is read as {}, going by the decimal mark of another column; --decimal settles it", cell.text));
  }
  if (cell.type.empty() && column.hasValues && !std::exchange(column.hasWarned, true))
    warn(field, "is read as text, though its column has numbers or times");
  if (!cell.type.empty() && column.hasText && !std::exchange(column.hasWarned, true))
    warn(field, fmt::format("is read as xsd:{}, though its column has had text", cell.type));
  column.hasText = column.hasText || cell.type.empty();
  learn(column, cell);
  return cell;
}

void RowReader::fill(const Row& row, std::size_t nextLine, parser::Piece& piece) {
  using parser::TermKind;
  const auto newNode = [&] { return piece.addTerm(TermKind::Anonymous, std::to_string(++nodes_)); };
  std::vector<parser::Piece::Index> nodes{newNode()};
  // What a later cell shows also holds for an earlier one.
  if (habits_.decimal == Decimal::Unknown && !row.empty() && !std::exchange(hasRows_, true)) {
    for (const Field& field : row) learn(columnOf(field), readCell(field.text, {}));
  }
  if (!row.empty() &&
      (parser::equalsIgnoringCase(row[0].text, "total") || parser::equalsIgnoringCase(row[0].text, "sum")))
    warn(row[0], "looks like a row of totals, but is read like any other");
  for (const Field& field : row) {
    if (field.text.size() > options.limits.termSize)
      throw lines.error(field.line, field.span,
                        fmt::format("this is longer than {} bytes (--max-term-size)", options.limits.termSize));
    parser::Piece::Index object = 0;
    if (field.kind == Field::Kind::Node) {
      object = nodes.emplace_back(newNode());
    } else if (const std::optional<Cell> cell = valueOf(field, nextLine); !cell) {
      continue;
    } else if (cell->type.empty()) {
      object = piece.addTerm(TermKind::String, cell->text);
    } else {
      const parser::Piece::Index datatype =
          piece.addTerm(TermKind::Iri, std::string(parser::iri::kXsd).append(cell->type));
      object = piece.addTerm(TermKind::Typed, cell->text, datatype);
    }
    piece.quads.push_back(
        {nodes[field.owner], piece.addTerm(TermKind::Iri, columnOf(field).property), object, parser::Piece::kNone});
  }
}

bool RowReader::next(parser::Piece& piece) {
  // The names in JSON may be new in every row.
  constexpr std::size_t kMostColumns = 100'000;
  if (columns_.size() > kMostColumns) columns_.clear();
  for (piece.clear(); piece.quads.empty();) {
    piece.clear();
    std::size_t end = 0;
    try {
      if (!readRow(end, Lines::Reach::Wait, row_)) return false;
      fill(row_, end, piece);
    } catch (const parser::SyntaxError&) {
      lines.drop(end);
      throw;
    }
    if (options.tracksPlaces && !row_.empty()) piece.place = {options.name, lines.numberOf(row_[0].line), 1};
    lines.drop(end);
  }
  piece.endsBlock = !options.wholeDocument;
  piece.warnings = std::exchange(lines.warnings, {});
  return true;
}

}  // namespace weir::engine::tables
