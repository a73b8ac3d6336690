#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <tuple>

#include "engine/io/tables/cell.hpp"
#include "engine/io/tables/zones.hpp"
#include "engine/rdf/literal.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::tables {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

/// RFC 2822, section 4.3, with hours behind UTC. Outside that format, these abbreviations stand for other zones too.
constexpr std::array<std::pair<std::string_view, int>, 8> kMailZones{
    {{"EDT", 4}, {"EST", 5}, {"CDT", 5}, {"CST", 6}, {"MDT", 6}, {"MST", 7}, {"PDT", 7}, {"PST", 8}}};

int valueOf(std::string_view digits) {
  int value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// The form that most streams have, which needs no rewriting.
bool isZonedDateTime(std::string_view text) {
  constexpr std::size_t kShortest = 20;
  if (text.size() < kShortest || text[4] != '-' || text[10] != 'T') return false;
  const char sign = text[text.size() - 6];
  return (text.back() == 'Z' || sign == '+' || sign == '-') && decodeLiteral(text, id::kDateTime).type != Type::Invalid;
}

/// Reads a date, and then perhaps a time of day and a zone. Each function returns whether its part was there.
class TimeReader {
 public:
  TimeReader(std::string_view text, DateOrder order, Expected expected)
      : rest_(text), order_(order), isExpected_(expected == Expected::Yes) {}

  std::optional<Cell> read() {
    const bool hasWeekday = name(kWeekdays) != 0;
    isMail_ = hasWeekday && rest_.size() > 2 && rest_.starts_with(", ") && parser::isDigit(rest_[2]);
    if (hasWeekday) skip(",. ");
    if (!date()) return {};
    const bool hasTime = !rest_.empty();
    if (hasTime && (!timeOfDay() || !zone())) return {};
    if (year_ == kYearFollows) {
      skip(" ");
      const std::string_view year = digits();
      if (year.size() != 4) return {};
      year_ = valueOf(year);
    }
    if (!rest_.empty()) return {};
    if (hasTime) cell_.lookalike = Cell::Lookalike::None;
    cell_.text.insert(0, fmt::format("{:04}-{:02}-{:02}", year_, month_, day_));
    cell_.type = hasTime ? "dateTime" : "date";
    if (decodeLiteral(cell_.text, hasTime ? id::kDateTime : id::kDate).type == Type::Invalid)
      cell_.doubt = Cell::Doubt::Invalid;
    return std::move(cell_);
  }

 private:
  /// As in "Mon Mar 23 07:50:00 UTC 2026", from C, Java and date(1).
  static constexpr int kYearFollows = -1;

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
    const std::string_view word = takeWhile(parser::isAlpha);
    if (word.empty()) return 0;
    const auto found = std::find_if(names.begin(), names.end(), [&](std::string_view whole) {
      return word.size() >= 3 && parser::equalsIgnoringCase(whole.substr(0, word.size()), word);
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
    const std::string_view day = first.empty() ? second : first;
    const std::string_view afterDay = rest_;
    const bool isApart = skip("-/., ").ends_with(' ');
    const std::string_view year = digits();
    // In 23-Mar-26:07:50 the colon follows a year.
    const bool isHour = year.size() <= 2 && rest_.starts_with(':') && isApart;
    if (!isHour) return setDate(year, day);
    rest_ = afterDay;
    const bool isDay = setDate("2000", day);
    year_ = kYearFollows;
    return isDay;
  }

  bool date() {
    const std::string_view whole = rest_;
    const std::string_view first = digits();
    isBasic_ = first.size() == 8 && (isExpected_ || rest_.starts_with('T'));
    isCompact_ = isExpected_ && (first.size() == 12 || first.size() == 14);
    if (isBasic_ || isCompact_) {
      rest_ = whole.substr(8);
      month_ = valueOf(first.substr(4, 2));
      return setDate(first.substr(0, 4), first.substr(6, 2));
    }
    if (!rest_.empty() && parser::isAlpha(rest_[0]) && !first.empty()) skipAfterDay();
    const std::string_view mark = first.empty() ? "" : skip("-/. ");
    if ((month_ = name(kMonths)) != 0) return dateWithName(first);
    const std::string_view second = digits();
    if (first.empty() || mark.empty() || (mark[0] == ' ' && !isExpected_) || second.size() > 2 || skip("-/. ") != mark)
      return false;
    const std::string_view third = digits();
    month_ = valueOf(second);
    if (first.size() == 4)
      return (mark != "." || second.size() + third.size() == 4 || isExpected_) && setDate(first, third);
    if (first.size() > 2 || (mark[0] == ' ' && third.size() != 4)) return false;
    if (third.size() == 2 && mark != "/") {
      const bool isShort = first.size() + second.size() < 4;
      const bool isPadded = first.starts_with('0') || second.starts_with('0');
      // 1.2.24 is more likely a version, and 1-2-24 a part number.
      if (isShort && rest_.empty() && !isExpected_) return false;
      cell_.lookalike = isPadded || mark != "." ? Cell::Lookalike::Code : Cell::Lookalike::Version;
    }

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
    if (!isCompact_ && skip("Tt,_: ").empty()) return false;
    take("at ");
    take("- ");
    std::string_view hour = digits();
    std::string_view minute;
    std::string_view second = "00";
    if (hour.size() == 6) {
      std::tie(hour, minute, second) = std::tuple(hour.substr(0, 2), hour.substr(2, 2), hour.substr(4));
    } else if (hour.size() == 4 && (isExpected_ || isBasic_)) {
      std::tie(hour, minute) = std::pair(hour.substr(0, 2), hour.substr(2));
    } else if (const std::string_view mark = skip(":."); mark.size() == 1) {
      minute = digits();
      if (take(mark)) second = digits();
    }
    const std::string_view fraction = take(".") || take(",") ? digits() : "";
    take("\u202f");
    take("\u00a0");
    skip(" ");
    int hours = valueOf(hour);
    const bool isMorning = take("am") || take("a.m.");
    const bool isAfternoon = !isMorning && (take("pm") || take("p.m."));
    if (isMorning && hours == 12) hours = 0;
    if (isAfternoon && hours < 12) hours += 12;
    if (minute.empty() && (isMorning || isAfternoon)) minute = "00";
    if (hour.empty() || hour.size() > 2 || minute.size() != 2 || second.size() != 2) return false;
    cell_.text = fmt::format("T{:02}:{}:{}{}{}", hours, minute, second, fraction.empty() ? "" : ".", fraction);
    return true;
  }

  /// +1, +01, +0100, +530 or +01:00.
  bool offset() {
    const std::string_view before = rest_;
    const bool isBehind = take("-") || take("\u2212");
    const std::string_view run = isBehind || take("+") ? digits() : "";
    if (run.empty() || run.size() > 4) {
      rest_ = before;
      return false;
    }
    const std::size_t hourDigits = run.size() > 2 ? run.size() - 2 : run.size();
    const std::string_view minutes = run.size() <= 2 && take(":") ? digits() : run.substr(hourDigits);
    take(":00");
    cell_.text +=
        fmt::format("{}{:02}:{:02}", isBehind ? '-' : '+', valueOf(run.substr(0, hourDigits)), valueOf(minutes));
    return true;
  }

  /// A word such as CEST or Europe/Paris, perhaps in brackets; or anything in parentheses, as JavaScript has it.
  std::string_view zoneName() {
    skip(" ");
    if ((rest_.starts_with('[') && rest_.ends_with(']')) || (rest_.starts_with('(') && rest_.ends_with(')'))) {
      const std::string_view inner = rest_.substr(1, rest_.size() - 2);
      rest_ = {};
      return inner;
    }
    if (rest_.empty() || rest_[0] < 'A' || rest_[0] > 'Z') return {};
    return takeWhile([](char c) { return c != ' '; });
  }

  static bool isAbbreviation(std::string_view word) {
    const bool isUpperCase = std::all_of(word.begin(), word.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
    return isUpperCase && word.size() <= 5 && (word.ends_with('T') || word == "MSK" || word == "MEZ" || word == "MESZ");
  }

  bool zone() {
    skip(" ");
    const bool isUniversal = take("UTC") || take("GMT") || take("UT") || take("Z");
    if (isUniversal) skip(" ");
    const bool hasOffset = offset();
    if (isUniversal && !hasOffset) cell_.text += 'Z';
    const bool isEnclosed = rest_.ends_with(']') || rest_.ends_with(')');
    const std::string_view word = zoneName();
    const bool isNamed = word.find('/') != std::string_view::npos || word == "UTC";
    if (isUniversal || hasOffset) {
      // Go repeats the offset for a zone without an abbreviation, and may add the reading of its monotonic clock.
      if (hasOffset && (rest_.starts_with('+') || rest_.starts_with('-'))) skip("+-0123456789");
      skip(" ");
      if (take("m=")) skip("+-.0123456789");
      return word.empty() || isEnclosed || isNamed || isAbbreviation(word);
    }
    const auto isWord = [&](const auto& entry) { return entry.first == word; };
    if (const auto* mail = std::find_if(kMailZones.begin(), kMailZones.end(), isWord);
        isMail_ && mail != kMailZones.end()) {
      cell_.text += fmt::format("-{:02}:00", mail->second);
      return true;
    }
    cell_.isLocal = true;
    cell_.zone = word;
    if (word.empty() || isNamed) return word.empty() || findZone(word).has_value();
    if (cell_.doubt == Cell::Doubt::None) cell_.doubt = Cell::Doubt::Zone;
    return isAbbreviation(word);
  }

  std::string_view rest_;
  DateOrder order_;
  bool isExpected_;
  bool isMail_ = false;     ///< in the form of RFC 2822
  bool isBasic_ = false;    ///< ISO 8601's basic format, as in 20260323T0750
  bool isCompact_ = false;  ///< not even a T before the time of day
  Cell cell_{Cell::Kind::Time};
  int year_ = 0, month_ = 0, day_ = 0;
};

}  // namespace

std::optional<Cell> readTime(std::string_view text, DateOrder order, Expected expected) {
  constexpr std::size_t kShortestDate = 6;
  if (text.size() < kShortestDate || std::none_of(text.begin(), text.end(), parser::isDigit)) return {};
  if (isZonedDateTime(text)) {
    Cell cell{Cell::Kind::Time};
    cell.text = text;
    cell.type = "dateTime";
    return cell;
  }
  return TimeReader(text, order, expected).read();
}

}  // namespace weir::engine::tables
