#include "engine/io/tables/cell_messages.hpp"

#include <fmt/core.h>

#include "engine/io/tables/column_options.hpp"

namespace weir::engine::tables {

std::string aboutCell(std::string_view text, std::string_view column, std::string_view remark) {
  return fmt::format("\"{}\" in the column \"{}\" {}", parser::excerpt(text), parser::excerpt(column), remark);
}

std::pair<std::string_view, std::string> explain(Cell::Doubt doubt, std::string_view column) {
  switch (doubt) {
    case Cell::Doubt::Order:
      return {"is ambiguous: the day or the month may come first", "add --date-order=dmy or --date-order=mdy"};
    case Cell::Doubt::Zone:
      return {"is ambiguous: zones share their abbreviations",
              "add a --time-zone that has this abbreviation, or write the offset, as in +01:00"};
    case Cell::Doubt::Invalid:
      return {"is no valid date or time, or has its day and month in another order than the rest",
              fmt::format("if the column is text, add --column={}:string", parser::excerpt(column))};
    default:
      return {"is ambiguous: its mark may be a decimal one or group thousands",
              "add --decimal=point or --decimal=comma"};
  }
}

std::string misfit(ColumnType type) { return fmt::format("is not {}, as --column says it must be", describe(type)); }

}  // namespace weir::engine::tables
