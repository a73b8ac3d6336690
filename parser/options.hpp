#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace weir::parser {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;

struct Limits {
  std::uint64_t unitSize = 256 * kMebibyte;     ///< --max-unit-size
  std::uint64_t termSize = 16 * kMebibyte;      ///< --max-term-size
  std::uint64_t nesting = 256;                  ///< --max-nesting
  std::uint64_t ruleFileSize = 64 * kMebibyte;  ///< --max-rule-file-size
};

/// How one file is read.
struct Options {
  std::string name;  ///< for messages
  std::string base;
  bool instans = false;  ///< --compat=instans
  Limits limits;
};

/// How the rows of CSV, TSV, JSON Lines and JSON are read.
struct RowOptions {
  // The numbers of these three are part of the stored state.
  enum class Decimal { Unknown = 0, Point = 1, Comma = 2 };
  enum class DateOrder { Unknown = 0, DayFirst = 1, MonthFirst = 2 };
  /// `Any` reads each cell by itself, whatever its neighbours are.
  enum class Type {
    String = 0,
    Integer = 1,
    Decimal = 2,
    Double = 3,
    Boolean = 4,
    Date = 5,
    DateTime = 6,
    Iri = 7,
    Any = 8,
  };

  std::string base;  ///< --row-base; empty for the file's base and a #
  Decimal decimal = Decimal::Unknown;
  DateOrder dateOrder = DateOrder::Unknown;
  std::string timeZone;  ///< the IANA zone of times that have none; empty to leave those times without a zone
  std::vector<std::pair<std::string, Type>> types;                      ///< by column; `*` stands for all other columns
  std::vector<std::pair<std::string, std::vector<std::string>>> joins;  ///< each new column, and its parts
  /// The text is from the log of a version 1 state, whose release unquoted all TSV, took "# a,b" for a header and
  /// typed each cell by itself.
  bool isFromVersion1 = false;
  std::string jsonEvents;                   ///< the JSON Pointer of the array of units; also for JSON-LD
  std::vector<std::string> timeProperties;  ///< whose strings in JSON are times; empty for the usual ones
};

}  // namespace weir::parser
