#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parser/iri.hpp"
#include "parser/options.hpp"

namespace weir::engine::tables {

using Decimal = parser::RowOptions::Decimal;
using DateOrder = parser::RowOptions::DateOrder;
using ColumnType = parser::RowOptions::Type;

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

/// What the text of a cell would stand for by itself. Its column has the last word.
struct Cell {
  enum class Kind {
    Text,
    Number,
    Time,
    Boolean,
    Missing,   ///< as in NA
    Infinite,  ///< as in -inf
    Failure,   ///< as in #DIV/0!
  };
  enum class Doubt {
    None,
    Point,    ///< as in 1.234
    Comma,    ///< as in 1,234
    Order,    ///< as in 01/02/2024
    Zone,     ///< as in 10:00 CST
    Invalid,  ///< as in 2024-02-30
  };
  /// What else is written like this number or time.
  enum class Lookalike {
    None,
    Code,     ///< as in 00417, 12e3, 555 123 456 and 19.03.12
    Version,  ///< as in 10.11.12, which is a date only on other evidence
  };

  Kind kind = Kind::Text;
  std::string text;       ///< the lexical form in `type`; empty without a type
  std::string_view type;  ///< the local name of an XSD datatype
  Habits shows;           ///< what the cell proves by itself
  Doubt doubt = Doubt::None;
  Lookalike lookalike = Lookalike::None;
  bool isLocal = false;  ///< a dateTime whose lexical form has no offset
  std::string zone;      ///< of a local time: an IANA name, or under Doubt::Zone an abbreviation
};

/// Whether the cell is known to be a number or a time. Then forms count that are otherwise left as text, such as
/// +4512345678 and 20240131.
enum class Expected { No, Yes };

/// These give nothing for a text that is no such thing.
std::optional<Cell> readNumber(std::string_view text, Decimal decimal, Expected expected);
std::optional<Cell> readTime(std::string_view text, DateOrder order, Expected expected);
/// With or without < and >.
std::optional<std::string> readIri(std::string_view text, const parser::BaseIri& base);

Cell readCell(std::string_view text, Habits habits);
/// Reads a cell of a column with a type of values, which is not String, Iri or Any. The result has that type, or a
/// doubt, or is Missing; or there is none, since the text does not fit.
std::optional<Cell> readCellAs(ColumnType type, std::string_view text, Habits habits);

}  // namespace weir::engine::tables
