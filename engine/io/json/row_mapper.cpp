#include "engine/io/json/row_mapper.hpp"

#include <fmt/format.h>

#include "engine/io/tables/cell_messages.hpp"
#include "engine/io/tables/column_options.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine::json {
namespace {

using parser::Piece;
using parser::TermKind;
using tables::Cell;
using tables::ColumnType;

std::string_view datatypeOf(Value::Kind kind) {
  switch (kind) {
    case Value::Kind::Boolean: return "boolean";
    case Value::Kind::Integer: return "integer";
    case Value::Kind::Decimal: return "decimal";
    default: return "double";
  }
}

}  // namespace

RowMapper::RowMapper(parser::ReaderOptions options) : options_(std::move(options)), base_(options_.base) {
  options_.rows.base = tables::rowBaseOf(options_.rows, options_.base);
  if (!options_.rows.timeZone.empty()) zone_ = zoneNamed(options_.rows.timeZone);
}

RowMapper::Column& RowMapper::columnOf(std::string_view key) {
  if (const auto found = columns_.find(key); found != columns_.end()) return *found->second;
  const parser::RowOptions& rows = options_.rows;
  auto column = std::make_unique<Column>();
  column->name = key;
  column->property = tables::propertyOf(rows, key);
  column->declared = tables::declaredType(rows, key);
  column->isTime = rows.timeProperties.empty() ? std::ranges::count(parser::iri::kTimeProperties, column->property) > 0
                                               : std::ranges::count(rows.timeProperties, column->property) > 0;
  column->habits = {rows.decimal, rows.dateOrder};
  return *columns_.emplace(key, std::move(column)).first->second;
}

std::vector<std::string> RowMapper::absentColumns() const {
  if (columns_.empty() || hasForgottenColumns_) return {};
  std::vector<std::string_view> names;
  for (const auto& [name, column] : columns_) names.emplace_back(name);
  std::sort(names.begin(), names.end());
  return tables::absentColumns(options_.rows, std::move(names));
}

Piece::Index RowMapper::newNode() { return piece_->addTerm(TermKind::Anonymous, fmt::format_int(++nodes_).c_str()); }

void RowMapper::link(Index subject, Index predicate, Index object) {
  piece_->quads.push_back({subject, predicate, object, Piece::kNone});
}

Piece::Index RowMapper::addTyped(std::string_view text, std::string_view type) {
  const std::size_t start = piece_->text.size();
  piece_->text.append(parser::iri::kXsd).append(type);
  return piece_->addTerm(TermKind::Typed, text, piece_->finishTerm(TermKind::Iri, start));
}

void RowMapper::settleZone(Cell& cell, const Value& value, Column& column) {
  const std::optional<std::string> remark = tables::settleZone(cell, zone_, column.localTimes);
  if (remark && !std::exchange(column.hasWarned, true))
    warnings_.push_back({value.source, tables::aboutCell(value.text, column.name, *remark)});
}

Piece::Index RowMapper::addCell(Cell cell, const Value& value, Column& column) {
  if (cell.kind == Cell::Kind::Missing) return Piece::kNone;
  column.habits.complete(cell.shows);
  if (cell.isLocal && (cell.doubt == Cell::Doubt::None || cell.doubt == Cell::Doubt::Zone))
    settleZone(cell, value, column);
  if (cell.doubt != Cell::Doubt::None) {
    auto [cause, hint] = tables::explain(cell.doubt, column.name);
    throw Fault{value.source, tables::aboutCell(value.text, column.name, cause), std::move(hint)};
  }
  return cell.type.empty() ? piece_->addTerm(TermKind::String, value.text) : addTyped(cell.text, cell.type);
}

Piece::Index RowMapper::addDeclared(const Value& value, Column& column) {
  const ColumnType type = *column.declared;
  if (type == ColumnType::String) return piece_->addTerm(TermKind::String, value.text);
  const std::string_view text = parser::trimmed(value.text);
  if (text.empty()) return Piece::kNone;
  if (type == ColumnType::Iri) {
    if (const std::optional<std::string> iri = tables::readIri(text, base_))
      return piece_->addTerm(TermKind::Iri, *iri);
  } else {
    const tables::Habits habits = value.isString() ? column.habits : tables::Habits{tables::Decimal::Point};
    const auto read = [&](tables::Habits known) {
      return type == ColumnType::Any ? tables::readCell(text, known) : tables::readCellAs(type, text, known);
    };
    std::optional<Cell> cell = read(habits);
    if (cell && cell->doubt == Cell::Doubt::Point) cell = read({tables::Decimal::Point, habits.dateOrder});
    if (cell && !value.isString()) cell->shows = {};
    if (cell) return addCell(std::move(*cell), value, column);
  }
  throw Fault{value.source, tables::aboutCell(value.text, column.name, tables::misfit(type))};
}

Piece::Index RowMapper::addTime(const Value& value, Column& column) {
  const std::string_view text = parser::trimmed(value.text);
  std::optional<Cell> cell = tables::readTime(text, column.habits.dateOrder, tables::Expected::Yes);
  if (!cell || cell->doubt == Cell::Doubt::Invalid) {
    // A count of seconds may be in quotes.
    std::optional<Cell> number = tables::readNumber(text, tables::Decimal::Point, tables::Expected::Yes);
    if (number) cell = std::move(number);
  }
  return addCell(std::move(cell).value_or(Cell{}), value, column);
}

Piece::Index RowMapper::addValue(const Value& value, Column& column) {
  if (value.isNull()) return Piece::kNone;
  if (!value.isScalar()) {
    const Index node = newNode();
    if (value.isObject()) addMembers(node, value);
    if (value.isArray()) addElements(node, value, column, Piece::kNone, Piece::kNone);
    return node;
  }
  if (value.text.size() > options_.limits.termSize)
    throw Fault{value.source, fmt::format("this is longer than {} bytes (--max-term-size)", options_.limits.termSize)};
  if (column.declared) return addDeclared(value, column);
  if (!value.isString()) return addTyped(value.text, datatypeOf(value.kind));
  return column.isTime ? addTime(value, column) : piece_->addTerm(TermKind::String, value.text);
}

void RowMapper::addElements(Index sequence, const Value& array, Column& column, Index subject, Index property) {
  std::size_t position = 0;
  for (const Value& element : array) {
    ++position;
    const Index object = addValue(element, column);
    if (object == Piece::kNone) continue;
    if (subject != Piece::kNone) link(subject, property, object);
    const std::size_t start = piece_->text.size();
    piece_->text.append(parser::iri::kRdf).append("_").append(fmt::format_int(position).c_str());
    link(sequence, piece_->finishTerm(TermKind::Iri, start), object);
  }
}

void RowMapper::addMember(Index subject, const Value& member) {
  if (member.key.size() > options_.limits.termSize) {
    throw Fault{member.keyPlace(),
                fmt::format("this key is longer than {} bytes (--max-term-size)", options_.limits.termSize)};
  }
  Column& column = columnOf(member.key);
  if (!member.isArray()) {
    const Index object = addValue(member, column);
    if (object != Piece::kNone) link(subject, piece_->addTerm(TermKind::Iri, column.property), object);
  } else if (member.size > 0) {
    const Index sequence = newNode();
    addElements(sequence, member, column, subject, piece_->addTerm(TermKind::Iri, column.property));
    // A colon in a key is percent-encoded, so no key has this property.
    const std::size_t start = piece_->text.size();
    piece_->text.append(column.property).append(":order");
    link(subject, piece_->finishTerm(TermKind::Iri, start), sequence);
  }
}

void RowMapper::addJoinedMembers(Index subject, const Value& object) {
  // Each field's line stands for the member that it comes from, or that is the first of its parts.
  std::vector<const Value*> members;
  tables::Row fields;
  for (const Value& member : object) {
    if (member.isScalar()) {
      columnOf(member.key);
      const auto kind = member.isString() ? tables::Field::Kind::Text : tables::Field::Kind::Literal;
      fields.push_back({std::string(member.key), std::string(member.text), members.size(), {}, kind});
      members.push_back(&member);
    } else {
      addMember(subject, member);
    }
  }
  tables::addJoinedFields(options_.rows, fields);
  for (const tables::Field& field : fields) {
    Value member = *members[field.line];
    member.key = field.column;
    member.text = field.text;
    if (field.kind == tables::Field::Kind::Text) member.kind = Value::Kind::String;
    addMember(subject, member);
  }
}

void RowMapper::addMembers(Index subject, const Value& object) {
  if (!options_.rows.joins.empty()) return addJoinedMembers(subject, object);
  for (const Value& member : object) addMember(subject, member);
}

void RowMapper::map(const Value& row, Piece& piece) {
  // The keys may be new in every row.
  constexpr std::size_t kMostColumns = 100'000;
  if (columns_.size() > kMostColumns) {
    columns_.clear();
    hasForgottenColumns_ = true;
  }
  piece_ = &piece;
  warnings_.clear();
  if (row.isObject()) return addMembers(newNode(), row);
  const Index value = addValue(row, columnOf({}));
  if (row.isScalar() && value != Piece::kNone)
    link(newNode(), piece.addTerm(TermKind::Iri, std::string(parser::iri::kRdf) + "value"), value);
}

}  // namespace weir::engine::json
