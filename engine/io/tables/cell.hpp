#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parser/options.hpp"

namespace weir::engine::tables {

using Decimal = parser::RowOptions::Decimal;
using DateOrder = parser::RowOptions::DateOrder;

/// How a column or a file writes numbers and dates, as far as that is known.
struct Habits {
  Decimal decimal = Decimal::Unknown;
  DateOrder dateOrder = DateOrder::Unknown;

  /// Takes from `other` what is not known here.
  Habits& complete(Habits other) {
    if (decimal == Decimal::Unknown) decimal = other.decimal;
    if (dateOrder == DateOrder::Unknown) dateOrder = other.dateOrder;
    return *this;
  }
};

/// What the text of a cell stands for.
struct Cell {
  enum class Doubt {
    None,
    Point,    ///< as in 1.234
    Comma,    ///< as in 1,234
    Order,    ///< as in 01/02/2024
    Zone,     ///< as in 10:00 CST
    Invalid,  ///< as in 2024-02-30
  };

  std::string text;
  std::string_view type;  ///< the local name of an XSD datatype; empty for a string
  Habits shows;           ///< what it proves by itself
  Doubt doubt = Doubt::None;
};

/// These give nothing for a text that is no such thing.
std::optional<Cell> readNumber(std::string_view text, Decimal decimal);
std::optional<Cell> readTime(std::string_view text, DateOrder order);
Cell readCell(std::string_view text, Habits habits);

}  // namespace weir::engine::tables
