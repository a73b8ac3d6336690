#include "engine/io/tables/cell.hpp"

#include <initializer_list>

#include "parser/unicode.hpp"

namespace weir::engine::tables {
namespace {

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return parser::equalsIgnoringCase(text, word); });
}

/// The words that programs write in place of a value.
Cell readPlaceholder(std::string_view text) {
  constexpr std::size_t kLongest = 12;
  if (text.size() > kLongest) return {};
  if (isOneOf(text, {"na",      "n/a",       "#n/a", "<na>", "null",   "\\n",      "none",      "nil",
                     "<nil>",   "undefined", "nan",  "-nan", "+nan",   "nan(ind)", "-nan(ind)", "1.#qnan",
                     "-1.#ind", "nat",       "-",    "--",   "\u2013", "\u2014"}))
    return {Cell::Kind::Missing};
  const bool isSpreadsheetError = text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'));
  if (isSpreadsheetError || isOneOf(text, {"err", "error", "?"})) return {Cell::Kind::Failure};
  const bool isNegative = text.starts_with('-') || text.starts_with("\u2212");
  if (isNegative || text.starts_with('+')) text.remove_prefix(parser::decodeUtf8(text).length);
  if (isOneOf(text, {"inf", "infinity", "\u221e", "1.#inf"}))
    return {Cell::Kind::Infinite, isNegative ? "-INF" : "INF", "double"};
  return {};
}

/// 1.5E+03 becomes 1500.
std::string withoutExponent(std::string_view number) {
  const std::size_t letter = number.find_first_of("eE");
  if (letter == std::string_view::npos) return std::string(number);
  const std::string sign = number.starts_with('-') ? "-" : "";
  std::string digits(number.substr(sign.size(), letter - sign.size()));
  const std::size_t oldPoint = std::min(digits.find('.'), digits.size());
  digits.erase(oldPoint, 1);
  const std::ptrdiff_t shifted =
      static_cast<std::ptrdiff_t>(oldPoint) + std::stoi(std::string(number.substr(letter + 1)));
  if (shifted < 1) digits.insert(0, 1 - shifted, '0');
  const std::size_t point = std::max<std::ptrdiff_t>(shifted, 1);
  if (point < digits.size()) {
    digits.insert(point, ".");
  } else {
    digits.resize(point, '0');
  }
  return sign + digits.substr(std::min(digits.find_first_not_of('0'), point - 1));
}

std::optional<Cell> readNumberAs(ColumnType type, std::string_view text, Decimal decimal) {
  std::optional<Cell> cell = readNumber(text, decimal, Expected::Yes);
  if (!cell || cell->doubt != Cell::Doubt::None) return cell;
  if (type == ColumnType::Double) {
    cell->type = "double";
    return cell;
  }
  cell->text = withoutExponent(cell->text);
  cell->type = type == ColumnType::Integer ? "integer" : "decimal";
  const std::size_t point = cell->text.find('.');
  if (type == ColumnType::Decimal || point == std::string::npos) return cell;
  // pandas writes 3.0 in a column of integers that has gaps.
  if (cell->text.find_first_not_of('0', point + 1) != std::string::npos) return {};
  cell->text.resize(point);
  return cell;
}

std::optional<Cell> readTimeAs(ColumnType type, std::string_view text, DateOrder order) {
  constexpr std::string_view kMidnight = "T00:00:00";
  std::optional<Cell> cell = readTime(text, order, Expected::Yes);
  if (!cell || (cell->type == "date") == (type == ColumnType::Date)) return cell;
  if (type == ColumnType::DateTime) {
    cell->text += kMidnight;
    cell->type = "dateTime";
    cell->isLocal = true;
    return cell;
  }
  // Spreadsheets and databases write a date with midnight after it.
  const std::size_t end = cell->text.find('T');
  if (!cell->isLocal || !cell->zone.empty() || cell->text.find_first_not_of("T0:.", end) != std::string::npos)
    return {};
  cell->text.resize(end);
  cell->type = "date";
  cell->isLocal = false;
  return cell;
}

}  // namespace

std::optional<std::string> readIri(std::string_view text, const parser::BaseIri& base) {
  if (text.size() > 2 && text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  const auto isForbidden = [](char c) { return parser::isForbiddenInIri(static_cast<unsigned char>(c)); };
  if (std::any_of(text.begin(), text.end(), isForbidden)) return {};
  return parser::hasScheme(text) ? std::string(text) : base.resolve(text);
}

Cell readCell(std::string_view text, Habits habits) {
  if (std::optional<Cell> number = readNumber(text, habits.decimal, Expected::No)) return std::move(*number);
  if (std::optional<Cell> time = readTime(text, habits.dateOrder, Expected::No)) return std::move(*time);
  if (isOneOf(text, {"true", "false"})) return {Cell::Kind::Boolean, parser::lowerCase(text), "boolean"};
  return readPlaceholder(text);
}

std::optional<Cell> readCellAs(ColumnType type, std::string_view text, Habits habits) {
  Cell placeholder = readPlaceholder(text);
  if (placeholder.kind == Cell::Kind::Missing ||
      (placeholder.kind == Cell::Kind::Infinite && type == ColumnType::Double))
    return placeholder;
  if (type == ColumnType::Date || type == ColumnType::DateTime) return readTimeAs(type, text, habits.dateOrder);
  if (type != ColumnType::Boolean) return readNumberAs(type, text, habits.decimal);
  if (isOneOf(text, {"true", "t", "yes", "y", "on", "1"})) return Cell{Cell::Kind::Boolean, "true", "boolean"};
  if (isOneOf(text, {"false", "f", "no", "n", "off", "0"})) return Cell{Cell::Kind::Boolean, "false", "boolean"};
  return {};
}

}  // namespace weir::engine::tables
