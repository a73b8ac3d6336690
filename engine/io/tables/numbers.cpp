#include <algorithm>
#include <vector>

#include "engine/io/tables/cell.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::tables {
namespace {

/// Runs of digits, and a character for each mark between them: '.', ',', or ' ' for one that can only group.
struct Digits {
  std::vector<std::string_view> runs;
  std::string marks;

  /// Takes them off the front of the text.
  explicit Digits(std::string_view& text) {
    while (true) {
      runs.push_back(text.substr(0, std::find_if_not(text.begin(), text.end(), parser::isDigit) - text.begin()));
      text.remove_prefix(runs.back().size());
      const auto [code, length] = text.empty() ? parser::Decoded{} : parser::decodeUtf8(text);
      if (std::u32string_view(U"., '\u00a0\u2009\u202f\u2019").find(code) == std::u32string_view::npos) return;
      marks += code == '.' || code == ',' ? static_cast<char>(code) : ' ';
      text.remove_prefix(length);
    }
  }

  /// Whether the first so many runs are one number in groups of three.
  bool areGrouped(std::size_t count) const {
    for (std::size_t i = 1; i < count; ++i) {
      if (runs[i].size() != 3 || marks[i - 1] != marks[0]) return false;
    }
    return count == 1 || (!runs[0].empty() && runs[0].size() <= 3 && runs[0][0] != '0');
  }
};

Decimal decimalOf(char mark) { return mark == '.' ? Decimal::Point : Decimal::Comma; }

bool isExponent(std::string_view text) {
  if (text.size() < 2 || parser::toLower(text[0]) != 'e') return false;
  text.remove_prefix(text[1] == '-' || text[1] == '+' ? 2 : 1);
  return !text.empty() && text.size() <= 3 && std::all_of(text.begin(), text.end(), parser::isDigit);
}

}  // namespace

std::optional<Cell> readNumber(std::string_view text, Decimal decimal) {
  constexpr std::size_t kShortestTelephone = 8;
  Cell cell;
  const bool hasPlus = text.starts_with('+');
  for (const std::string_view sign : {"-", "\u2212", "+"}) {
    if (!text.starts_with(sign)) continue;
    cell.text = hasPlus ? "" : "-";
    text.remove_prefix(sign.size());
    break;
  }
  const Digits digits(text);
  const std::size_t count = digits.runs.size();
  if (digits.runs.back().empty() || (!text.empty() && !isExponent(text))) return {};

  const char last = count > 1 ? digits.marks.back() : ' ';
  const bool mayBeWhole = digits.areGrouped(count) && (count == 1 || text.empty());
  bool hasFraction = last != ' ' && digits.areGrouped(count - 1) && (count == 2 || digits.marks[0] != last);
  if (!mayBeWhole && !hasFraction) return {};
  if (mayBeWhole && hasFraction) {
    if (decimal == Decimal::Unknown) cell.doubt = last == '.' ? Cell::Doubt::Point : Cell::Doubt::Comma;
    hasFraction = decimal == decimalOf(last);
  } else if (hasFraction) {
    cell.shows.decimal = decimalOf(last);
  } else if (last == '.' && count == 4 && decimal != Decimal::Comma) {
    return {};  // An IP address.
  } else if (last != ' ') {
    cell.shows.decimal = decimalOf(last == '.' ? ',' : '.');
  }

  for (std::size_t i = 0; i < count; ++i) {
    if (hasFraction && i + 1 == count) cell.text += digits.runs[0].empty() ? "0." : ".";
    cell.text += digits.runs[i];
  }
  if (hasPlus && !hasFraction && cell.text.size() >= kShortestTelephone) return {};
  cell.type = !text.empty() ? "double" : (hasFraction ? "decimal" : "integer");
  cell.text += text;
  return cell;
}

Cell readCell(std::string_view text, Habits habits) {
  if (std::optional<Cell> number = readNumber(text, habits.decimal)) return std::move(*number);
  if (std::optional<Cell> time = readTime(text, habits.dateOrder)) return std::move(*time);
  const bool isBoolean = parser::equalsIgnoringCase(text, "true") || parser::equalsIgnoringCase(text, "false");
  return isBoolean ? Cell{parser::lowerCase(text), "boolean"} : Cell{std::string(text)};
}

}  // namespace weir::engine::tables
