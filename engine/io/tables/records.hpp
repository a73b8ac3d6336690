#pragma once

#include <optional>

#include "engine/io/tables/lines.hpp"

namespace weir::engine::tables {

/// A line of CSV, or several if quotes span them.
struct Record {
  struct Entry {
    std::string text;  ///< without quotes, and without spaces around it
    std::size_t line;
    parser::Span span;
  };

  std::vector<Entry> entries;
  std::size_t end = 0;  ///< the line after it

  std::size_t filled() const;
  bool isComment() const { return entries[0].text.starts_with('#') && filled() == 1; }
};

/// Throws SyntaxError for a quote that is not closed.
std::optional<Record> readRecord(Lines& lines, std::size_t at, char delimiter, Lines::Reach reach,
                                 std::uint64_t longest);

struct Layout {
  char delimiter = ',';
  std::vector<std::string> columns;  ///< empty if the input is
  std::size_t firstRow = 0;          ///< the line after the header
};

/// Finds the delimiter and the header, which may stand below a title. Throws Error if there is no header.
Layout findLayout(Lines& lines, bool prefersTabs, std::uint64_t longest);

}  // namespace weir::engine::tables
