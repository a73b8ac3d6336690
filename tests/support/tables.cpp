#include "tests/support/tables.hpp"

#include <fmt/format.h>

#include "engine/rdf/number.hpp"

namespace weir::test {

using namespace engine;

Rows withCanonicalNumbers(Rows rows) {
  Dictionary terms;
  Scratch scratch;
  for (Cells& row : rows) {
    for (std::string& cell : row) {
      const std::size_t end = cell.rfind("\"^^<");
      if (end == std::string::npos || cell[0] != '"') continue;
      const Value value =
          terms[terms.intern(cell.substr(1, end - 1), terms.iri(cell.substr(end + 4, cell.size() - end - 5)))];
      if (value.isNumeric()) cell.replace(1, end - 1, canonicalNumber(value, scratch));
    }
  }
  return rows;
}

std::string describe(const Rows& rows) {
  std::string text;
  for (const Cells& row : rows) text += fmt::format("\n    {}", fmt::join(row, " | "));
  return text;
}

}  // namespace weir::test
