#include "tests/support/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/io/unit_reader.hpp"
#include "engine/plan/planner.hpp"
#include "engine/rdf/number.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::test {
namespace {

using namespace engine;

bool isBlank(const std::string& cell) { return cell.starts_with("_:"); }

Cells outlineOf(Cells row) {
  std::replace_if(row.begin(), row.end(), isBlank, "_:");
  return row;
}

class Isomorphism {
 public:
  Isomorphism(const Rows& a, const Rows& b, bool isOrdered) : a_(a), b_(b), isOrdered_(isOrdered), isUsed_(b.size()) {}

  bool extend(std::size_t next, const std::map<std::string, std::string>& names) {
    if (next == a_.size()) return true;
    std::set<Cells> tried;
    for (std::size_t i = isOrdered_ ? next : 0; i < (isOrdered_ ? next + 1 : b_.size()); ++i) {
      if (isUsed_[i] || outlineOf(a_[next]) != outlineOf(b_[i]) || !tried.insert(b_[i]).second) continue;
      std::map<std::string, std::string> more = names;
      bool fits = true;
      for (std::size_t column = 0; column < b_[i].size(); ++column) {
        const std::string& x = a_[next][column];
        const std::string& y = b_[i][column];
        if (isBlank(x))
          fits = fits && more.emplace("a" + x, y).first->second == y && more.emplace("b" + y, x).first->second == x;
      }
      isUsed_[i] = true;
      if (fits && extend(next + 1, more)) return true;
      isUsed_[i] = false;
    }
    return false;
  }

 private:
  const Rows& a_;
  const Rows& b_;
  bool isOrdered_;
  std::vector<bool> isUsed_;
};

}  // namespace

std::string cellOf(Id term, const Dictionary& terms) {
  std::string cell;
  if (term > id::kDefaultGraph) TermWriter(terms).nTriples(term, cell);
  return cell;
}

Rows readQuads(const std::string& text, GraphFormat format, const std::string& base) {
  Dictionary terms;
  std::uint64_t scopes = 0;
  UnitReader reader(makePieceReader(std::make_unique<parser::StringSource>(text), format, {{"input", base}}), {}, terms,
                    scopes);
  Rows rows;
  std::set<engine::Quad> seen;
  while (reader.next()) {
    for (const engine::Quad& quad : reader.quads()) {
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
      const ast::Term& term = solution[variable];
      row.push_back(term.isBlank() ? "_:" + term.text : cellOf(internTerm(term, terms), terms));
    }
  }
  return rows;
}

bool areIsomorphic(const Rows& a, const Rows& b, bool isOrdered) {
  std::array<std::multiset<Cells>, 2> outlines;
  std::array<Rows, 2> open;
  for (const std::size_t side : {0, 1}) {
    for (const Cells& row : side == 0 ? a : b) {
      outlines[side].insert(outlineOf(row));
      if (isOrdered || std::any_of(row.begin(), row.end(), isBlank)) open[side].push_back(row);
    }
  }
  return outlines[0] == outlines[1] && Isomorphism(open[0], open[1], isOrdered).extend(0, {});
}

Rows withCanonicalNumbers(Rows rows) {
  Dictionary terms;
  Scratch scratch;
  for (Cells& row : rows) {
    for (std::string& cell : row) {
      const std::size_t end = cell.rfind("\"^^<");
      if (end == std::string::npos) continue;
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
