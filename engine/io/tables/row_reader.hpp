#pragma once

#include <boost/unordered/unordered_map.hpp>
#include <functional>

#include "engine/io/tables/column_profile.hpp"
#include "engine/io/tables/field.hpp"
#include "engine/io/tables/lines.hpp"
#include "engine/io/tables/zones.hpp"
#include "parser/iri.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine::tables {

/// Makes a block of each row: a blank node with a property for each column. What a cell leaves open, such as whether
/// 10.11.12 is a date or which of 01/02 is the month, is settled by other cells, also later ones.
///
/// Invariant: a row is surveyed once, either in its turn or by looking ahead, so no row is parsed more than twice.
class RowReader : public parser::PieceReader {
 public:
  bool next(parser::Piece& piece) final;

 protected:
  RowReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& given);

  /// Reads the row that starts at line `at`, which may have no fields, and moves `at` past it even if it throws
  /// SyntaxError. Returns false if there is none.
  virtual bool readRow(std::size_t& at, Lines::Reach reach, Row& row) = 0;
  /// Warns of the columns that options name and the file lacks. Without a header, this is done at the end.
  void checkColumns(std::vector<std::string_view> names, std::uint64_t lineNumber);

  Lines lines;
  parser::ReaderOptions options;
  /// What 1.234 or 1,234 is taken to have if nothing shows otherwise.
  Decimal likelyDecimal = Decimal::Point;

 private:
  struct Column {
    std::string property;
    std::optional<ColumnType> declared;
    Habits habits;
    ColumnProfile profile;
    LocalTimes localTimes;
    bool isJoined = false;
    bool isSampled = false;
    bool hasGivenText = false;
    bool hasGivenValues = false;
    bool hasWarnedOfText = false;
    bool hasWarnedOfMark = false;
    bool hasWarnedOfGap = false;
  };
  struct Reading {
    Column* column;
    Cell cell;
    DateOrder order;  ///< that the column had when the cell was read
  };

  Column& columnOf(const Field& field);
  static Cell read(const Field& field, const Column& column, Habits habits);
  void survey(const Field& field, Column& column, const Cell& cell);
  /// Surveys the rows after the current one, until `isKnown` or until the input would keep us waiting.
  void lookAhead(const std::function<bool()>& isKnown);

  /// Lets the column overrule a cell that reads as a value by itself. A cell without a type is a string.
  void inferType(const Field& field, Column& column, Cell& cell);
  void settleMarkAndOrder(const Field& field, Column& column, Cell& cell);
  void settleZone(const Field& field, Column& column, Cell& cell);
  /// Gives nothing for a missing value.
  std::optional<parser::Piece::Index> addValue(const Field& field, Reading& reading, parser::Piece& piece);
  parser::Piece::Index addIri(const Field& field, parser::Piece& piece) const;
  std::optional<parser::Piece::Index> addAsVersion1(const Field& field, Column& column, Cell& cell,
                                                    parser::Piece& piece);
  void fill(parser::Piece& piece);
  bool finish(parser::Piece& piece);

  void warn(const Field& field, std::string_view remark);
  [[noreturn]] void refuse(const Field& field, Cell::Doubt doubt) const;
  [[noreturn]] void refuseMisfit(const Field& field, ColumnType type) const;

  boost::unordered_map<std::string, Column> columns_;
  Habits habits_;  ///< of the whole file
  parser::BaseIri base_;
  std::optional<cctz::time_zone> zone_;
  Row row_;
  std::size_t rowEnd_ = 0;         ///< the line after the current row
  std::vector<Reading> readings_;  ///< one for each field of the current row
  std::vector<parser::Piece::Index> owners_;
  std::uint64_t surveyedUpTo_ = 0;  ///< the number of the first line that has not been surveyed
  std::uint64_t nodes_ = 0;
  bool hasSoughtCommas_ = false;
  bool hasCheckedColumns_ = false;
};

/// CSV, or with `isTsv` TSV. The delimiter and the header are found by looking.
std::unique_ptr<parser::PieceReader> makeSeparatedReader(std::unique_ptr<parser::ByteSource> source,
                                                         const parser::ReaderOptions& options, bool isTsv);
std::unique_ptr<parser::PieceReader> makeJsonLinesReader(std::unique_ptr<parser::ByteSource> source,
                                                         const parser::ReaderOptions& options);

}  // namespace weir::engine::tables
