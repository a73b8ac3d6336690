#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <tuple>

#include "engine/io/tables/cell.hpp"
#include "engine/rdf/literal.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::tables {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

int valueOf(std::string_view digits) {
  int value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// Reads a date, and then perhaps a time of day and a zone. Each function returns whether its part was there.
class TimeReader {
 public:
  TimeReader(std::string_view text, DateOrder order) : rest_(text), order_(order) {}

  std::optional<Cell> read() {
    if (name(kWeekdays) != 0) skip(",. ");
    if (!date()) return {};
    cell_.text = fmt::format("{:04}-{:02}-{:02}", year_, month_, day_);
    cell_.type = rest_.empty() ? "date" : "dateTime";
    const Id datatype = rest_.empty() ? id::kDate : id::kDateTime;
    if (!rest_.empty() && (!timeOfDay() || !zone())) return {};
    if (decodeLiteral(cell_.text, datatype).type == Type::Invalid) cell_.doubt = Cell::Doubt::Invalid;
    return std::move(cell_);
  }

 private:
  template <class Test>
  std::string_view takeWhile(const Test& test) {
    const std::string_view taken = rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), test) - rest_.begin());
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view digits() { return takeWhile(parser::isDigit); }
  std::string_view skip(std::string_view marks) {
    return takeWhile([&](char c) { return marks.find(c) != std::string_view::npos; });
  }
  bool take(std::string_view word) {
    if (!parser::equalsIgnoringCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  /// Its place among the names, from 1, if it is one of them or a short form; else 0.
  int name(std::span<const std::string_view> names) {
    const std::string_view before = rest_;
    const std::string word = parser::lowerCase(takeWhile(parser::isAlpha));
    const auto found = std::find_if(names.begin(), names.end(), [&](std::string_view whole) {
      return word.size() >= 3 && whole.starts_with(word);
    });
    if (found == names.end()) rest_ = before;
    return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
  }

  bool setDate(std::string_view year, std::string_view day) {
    constexpr int kFirstOfLastCentury = 69;
    year_ = valueOf(year);
    if (year.size() == 2) year_ += year_ >= kFirstOfLastCentury ? 1900 : 2000;
    day_ = valueOf(day);
    return (year.size() == 2 || year.size() == 4) && day.size() <= 2 && day_ >= 1 && day_ <= 31 && month_ >= 1 &&
           month_ <= 12;
  }
  void skipAfterDay() {
    for (const std::string_view ending : {"st", "nd", "rd", "th"}) take(ending);
  }

  bool dateWithName(std::string_view first) {
    skip("-/. ");
    std::string_view second = first.empty() || first.size() == 4 ? digits() : "";
    skipAfterDay();
    if (first.size() == 4) return setDate(first, second);
    skip("-/., ");
    return setDate(digits(), first.empty() ? second : first);
  }

  bool date() {
    const std::string_view first = digits();
    if (first.size() == 8 && rest_.starts_with('T')) {
      month_ = valueOf(first.substr(4, 2));
      return setDate(first.substr(0, 4), first.substr(6));
    }
    if (!first.empty()) skipAfterDay();
    const std::string_view mark = first.empty() ? "" : skip("-/. ");
    if ((month_ = name(kMonths)) != 0) return dateWithName(first);
    const std::string_view second = digits();
    if (first.empty() || mark.empty() || mark[0] == ' ' || second.size() > 2 || skip("-/. ") != mark) return false;
    const std::string_view third = digits();
    month_ = valueOf(second);
    if (first.size() == 4) return (mark != "." || second.size() + third.size() == 4) && setDate(first, third);
    // 1.2.24 is more likely a version.
    if (first.size() > 2 || (third.size() == 2 && mark != "/" && first.size() + second.size() < 4)) return false;

    const int leading = valueOf(first);
    const DateOrder shown =
        leading > 12 ? DateOrder::DayFirst : (month_ > 12 ? DateOrder::MonthFirst : DateOrder::Unknown);
    const DateOrder order = Habits{{}, shown}
                                .complete({{}, order_})
                                .complete({{}, mark[0] == '.' ? DateOrder::DayFirst : DateOrder::Unknown})
                                .dateOrder;
    cell_.shows.dateOrder = shown;
    if (order == DateOrder::Unknown && leading != month_) cell_.doubt = Cell::Doubt::Order;
    if (order_ != DateOrder::Unknown && order != order_) cell_.doubt = Cell::Doubt::Invalid;
    if (order == DateOrder::MonthFirst) month_ = leading;
    return setDate(third, order == DateOrder::MonthFirst ? second : first);
  }

  bool timeOfDay() {
    if (skip("Tt, ").empty()) return false;
    take("at ");
    std::string_view hour = digits();
    std::string_view minute;
    std::string_view second = "00";
    if (hour.size() == 6) {
      std::tie(hour, minute, second) = std::tuple(hour.substr(0, 2), hour.substr(2, 2), hour.substr(4));
    } else if (const std::string_view mark = skip(":."); mark.size() == 1) {
      minute = digits();
      if (take(mark)) second = digits();
    }
    const std::string_view fraction = take(".") || take(",") ? digits() : "";
    take("\u202f");
    skip(" ");
    int hours = valueOf(hour);
    if (take("am") || take("a.m.")) hours = hours == 12 ? 0 : hours;
    if (take("pm") || take("p.m.")) hours = hours < 12 ? hours + 12 : hours;
    cell_.text += fmt::format("T{:02}:{}:{}{}{}", hours, minute, second, fraction.empty() ? "" : ".", fraction);
    return !hour.empty() && hour.size() <= 2 && minute.size() == 2 && second.size() == 2;
  }

  bool zone() {
    skip(" ");
    const bool isUniversal = take("UTC") || take("GMT") || take("Z");
    if (const std::string_view sign = skip("+-"); sign.size() == 1) {
      const std::string_view run = digits();
      const std::string_view minutes = take(":") ? digits() : run.substr(std::min<std::size_t>(run.size(), 2));
      cell_.text += fmt::format("{}{:02}:{:02}", sign, valueOf(run.substr(0, 2)), valueOf(minutes));
      return !run.empty() && rest_.empty();
    }
    if (isUniversal) cell_.text += 'Z';
    const std::string_view letters = takeWhile([](char c) { return c >= 'A' && c <= 'Z'; });
    if (letters.ends_with('T') && letters.size() <= 4) cell_.doubt = Cell::Doubt::Zone;
    return rest_.empty() && (letters.empty() || cell_.doubt == Cell::Doubt::Zone);
  }

  std::string_view rest_;
  DateOrder order_;
  Cell cell_;
  int year_ = 0, month_ = 0, day_ = 0;
};

}  // namespace

std::optional<Cell> readTime(std::string_view text, DateOrder order) { return TimeReader(text, order).read(); }

}  // namespace weir::engine::tables
