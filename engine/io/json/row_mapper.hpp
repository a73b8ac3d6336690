#pragma once

#include "engine/io/json/tree.hpp"
#include "engine/io/tables/cell.hpp"
#include "engine/io/tables/zones.hpp"
#include "parser/iri.hpp"
#include "parser/piece.hpp"
#include "parser/string_map.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine::json {

/// Makes the triples of a JSON value that is a row. JSON's types hold, except in the column of the time and in those
/// that --column declares, so nothing is inferred and no row depends on a later one.
///
///     {"id": "007", "at": [5, 6.5]}  →  [] row:id "007" ; row:at 5, 6.5 ; row:at:order [ rdf:_1 5 ; rdf:_2 6.5 ] .
class RowMapper {
 public:
  explicit RowMapper(parser::ReaderOptions options);

  /// Adds to `piece`. Throws Fault.
  void map(const Value& row, parser::Piece& piece);
  bool isTime(std::string_view key) { return columnOf(key).isTime; }
  /// Those that are due since the last call, with places in the last row.
  std::vector<Fault> takeWarnings() { return std::exchange(warnings_, {}); }
  /// The warnings, without a place, for columns that the options name and that no row has had.
  std::vector<std::string> absentColumns() const;

 private:
  using Index = parser::Piece::Index;
  struct Column {
    std::string name;
    std::string property;
    std::optional<tables::ColumnType> declared;
    bool isTime = false;
    tables::Habits habits;
    tables::LocalTimes localTimes;
    bool hasWarned = false;
  };

  Column& columnOf(std::string_view key);
  Index newNode();
  void link(Index subject, Index predicate, Index object);
  Index addTyped(std::string_view text, std::string_view type);
  void addMembers(Index subject, const Value& object);
  void addJoinedMembers(Index subject, const Value& object);
  void addMember(Index subject, const Value& member);
  /// Gives the elements to `sequence` by their positions, and to `subject`, unless it is kNone, by `property`.
  void addElements(Index sequence, const Value& array, Column& column, Index subject, Index property);
  /// These give kNone for a missing value.
  Index addValue(const Value& value, Column& column);
  Index addDeclared(const Value& value, Column& column);
  Index addTime(const Value& value, Column& column);
  Index addCell(tables::Cell cell, const Value& value, Column& column);
  void settleZone(tables::Cell& cell, const Value& value, Column& column);

  parser::ReaderOptions options_;
  parser::BaseIri base_;
  std::optional<cctz::time_zone> zone_;
  parser::StringMap<std::unique_ptr<Column>> columns_;
  bool hasForgottenColumns_ = false;
  parser::Piece* piece_ = nullptr;
  std::uint64_t nodes_ = 0;
  std::vector<Fault> warnings_;
};

}  // namespace weir::engine::json
