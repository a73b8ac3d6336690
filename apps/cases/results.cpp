#include "apps/cases/results.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/split.hpp>
#include <numeric>
#include <set>

#include "engine/io/tables/records.hpp"
#include "engine/io/unit_reader.hpp"
#include "engine/plan/planner.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::engine::cases {
namespace {

/// A literal of TSV in its one spelling. Anything else stays as it is written.
std::string spelledOut(const std::string& cell) {
  if (cell.empty() || cell[0] == '<' || cell.starts_with("_:")) return cell;
  try {
    const Rows quads = readQuads("<urn:s> <urn:p> " + cell + " .", GraphFormat::Turtle, {});
    return quads.size() == 1 ? quads[0][kObject] : cell;
  } catch (const parser::SyntaxError&) {
    return cell;
  }
}

Rows readSeparated(const std::string& text, RowFormat format, const std::string& name) {
  tables::Lines lines(std::make_unique<parser::StringSource>(text), {name});
  Rows rows;
  while (const std::string* line = lines.at(0, tables::Lines::Reach::Wait)) {
    Cells cells;
    std::size_t taken = 1;
    if (format == RowFormat::Tsv) {
      boost::split(cells, *line, [](char c) { return c == '\t'; });
      if (!rows.empty()) std::ranges::transform(cells, cells.begin(), spelledOut);
    } else if (const auto record = tables::readRecord(lines, 0, {}, tables::Lines::Reach::Wait, UINT32_MAX)) {
      for (const tables::Record::Entry& entry : record->entries) cells.push_back(entry.text);
      taken = record->end;
    }
    const std::size_t width = rows.empty() ? cells.size() : rows[0].size();
    if (cells.size() > width) throw lines.error(0, {0, 1}, fmt::format("this row has more than {} values", width));
    // With one column, an empty line is a row in which nothing is bound.
    const bool isEmpty = cells.size() <= 1 && (cells.empty() || cells[0].empty());
    cells.resize(width);
    if (!isEmpty || width <= 1) rows.push_back(std::move(cells));
    lines.drop(taken);
  }
  return rows;
}

}  // namespace

std::string cellOf(Id term, const Dictionary& terms) {
  std::string cell;
  if (term > id::kDefaultGraph) TermWriter(terms).nTriples(term, cell);
  return cell;
}

Rows readQuads(const std::string& text, GraphFormat format, const std::string& base, const std::string& name) {
  Dictionary terms;
  std::uint64_t scopes = 0;
  UnitReader reader(makePieceReader(std::make_unique<parser::StringSource>(text), format, {{name, base}}), {}, terms,
                    scopes);
  Rows rows;
  std::set<Quad> seen;
  while (reader.next()) {
    for (const Quad& quad : reader.quads()) {
      if (!seen.insert(quad).second) continue;
      rows.push_back({cellOf(quad[0], terms), cellOf(quad[1], terms), cellOf(quad[2], terms), cellOf(quad[3], terms)});
    }
  }
  return rows;
}

Rows rowsOf(const ResultSet& results, const std::vector<std::string>& variables) {
  if (results.boolean) return {{*results.boolean ? "true" : "false"}};
  Dictionary terms;
  Rows rows;
  for (ResultSet::Solution solution : results.solutions) {
    Cells& row = rows.emplace_back();
    for (const std::string& variable : variables) {
      row.push_back(
          cellOf(internResult(solution[variable], terms, [&](const std::string& label) { return terms.blank(label); }),
                 terms));
    }
  }
  return rows;
}

bool isReadable(RowFormat format) {
  return format == RowFormat::Csv || format == RowFormat::Tsv || format == RowFormat::Json || format == RowFormat::Xml;
}

Rows readRows(const std::string& text, RowFormat format, const std::string& name) {
  Rows rows;
  if (text.empty()) return rows;
  if (format == RowFormat::Csv || format == RowFormat::Tsv) {
    rows = readSeparated(text, format, name);
  } else {
    const ResultSet results = readResults(text);
    rows = rowsOf(results, results.variables);
    if (!results.boolean) rows.insert(rows.begin(), results.variables);
  }
  if (rows.empty()) return rows;
  std::vector<std::size_t> order(rows[0].size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t column) { return rows[0][column]; });
  for (Cells& row : rows) {
    Cells sorted;
    for (const std::size_t column : order) sorted.push_back(std::move(row[column]));
    row = std::move(sorted);
  }
  return rows;
}

}  // namespace weir::engine::cases
