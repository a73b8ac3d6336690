#pragma once

#include <utility>

#include "engine/io/tables/cell.hpp"

/// What the readers of rows say about a cell.
namespace weir::engine::tables {

/// Puts the cell and its column in front of the remark.
std::string aboutCell(std::string_view text, std::string_view column, std::string_view remark);
/// The remark on a cell that is in doubt, and the remedy.
std::pair<std::string_view, std::string> explain(Cell::Doubt doubt, std::string_view column);
/// The remark on a cell that does not fit the type that --column gives.
std::string misfit(ColumnType type);

}  // namespace weir::engine::tables
