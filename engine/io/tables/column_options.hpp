#pragma once

#include "engine/io/tables/cell.hpp"
#include "engine/io/tables/field.hpp"

/// What --row-base, --column and --join-columns say of a file's columns.
namespace weir::engine::tables {

/// --row-base, or else the file's base and a #.
std::string rowBaseOf(const parser::RowOptions& options, const std::string& fileBase);
/// The base of `options` must be filled in.
std::string propertyOf(const parser::RowOptions& options, std::string_view column);

std::optional<ColumnType> declaredType(const parser::RowOptions& options, std::string_view column);
/// As in "an integer".
std::string_view describe(ColumnType type);
bool isJoined(const parser::RowOptions& options, std::string_view column);

/// Adds the fields of the joined columns. Each takes the place of any field of the same name.
void addJoinedFields(const parser::RowOptions& options, Row& row);

/// A warning, without its place, for each column that the options name and that is not among `columns`.
std::vector<std::string> absentColumns(const parser::RowOptions& options, std::vector<std::string_view> columns);

}  // namespace weir::engine::tables
