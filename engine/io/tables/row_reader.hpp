#pragma once

#include <functional>
#include <map>

#include "engine/io/tables/cell.hpp"
#include "engine/io/tables/lines.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine::tables {

/// Makes a block of each row: a blank node with a property for each column. What a cell leaves open, such as which of
/// 01/02 is the month, is settled by other cells, also later ones, and never by guessing.
class RowReader : public parser::PieceReader {
 public:
  bool next(parser::Piece& piece) final;

 protected:
  struct Field {
    enum class Kind { Text, Number, Node };

    std::string column;
    std::string text;
    std::size_t line = 0;  ///< among the Lines
    parser::Span span;
    Kind kind = Kind::Text;
    std::size_t owner = 0;  ///< the row's own node, or the nth field of the kind Node
  };
  using Row = std::vector<Field>;

  RowReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& given);

  /// Reads the row that starts at line `at`, which may have no fields, and moves `at` past it even if it throws
  /// SyntaxError. Returns false if there is none.
  virtual bool readRow(std::size_t& at, Lines::Reach reach, Row& row) = 0;

  Lines lines;
  parser::ReaderOptions options;
  /// What 1.234 or 1,234 is taken to have if nothing shows otherwise.
  Decimal likelyDecimal = Decimal::Point;

 private:
  struct Column {
    std::string property;
    Habits habits;
    bool hasValues = false;  ///< numbers or times
    bool hasText = false;
    bool hasWarned = false;
    bool isGuessed = false;
  };

  Column& columnOf(const Field& field);
  void learn(Column& column, const Cell& cell);
  /// Learns from the rows from line `at` on, until `isKnown`.
  void lookAhead(std::size_t at, const std::function<bool()>& isKnown);
  std::optional<Cell> valueOf(const Field& field, std::size_t nextLine);
  static std::string about(const Field& field, std::string_view remark);
  void warn(const Field& field, std::string_view remark);
  [[noreturn]] void refuse(const Field& field, Cell::Doubt doubt) const;
  void fill(const Row& row, std::size_t nextLine, parser::Piece& piece);

  std::map<std::string, Column> columns_;
  Habits habits_;
  std::uint64_t seenUpTo_ = 0;  ///< the number of the first line that has not been looked at ahead
  std::uint64_t nodes_ = 0;
  Row row_;
  bool hasRows_ = false;
  bool hasSoughtCommas_ = false;
};

/// CSV, or with `prefersTabs` TSV. The delimiter and the header are found by looking.
std::unique_ptr<parser::PieceReader> makeSeparatedReader(std::unique_ptr<parser::ByteSource> source,
                                                         const parser::ReaderOptions& options, bool prefersTabs);
std::unique_ptr<parser::PieceReader> makeJsonLinesReader(std::unique_ptr<parser::ByteSource> source,
                                                         const parser::ReaderOptions& options);

}  // namespace weir::engine::tables
