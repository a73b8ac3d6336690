#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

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

/// How the rows of CSV, TSV and JSON Lines are read.
struct RowOptions {
  enum class Decimal { Unknown, Point, Comma };
  enum class DateOrder { Unknown, DayFirst, MonthFirst };

  std::string base;  ///< --row-base; empty for the file's base and a #
  Decimal decimal = Decimal::Unknown;
  DateOrder dateOrder = DateOrder::Unknown;
};

}  // namespace weir::parser
