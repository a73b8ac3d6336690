#include "python/native/packed_rows.hpp"

#include <pybind11/stl.h>

#include <cassert>

#include "parser/vocabulary.hpp"

namespace weir::python {
namespace {

// A row is its header's number, whether it is removed, its time and its cells. A cell is kUnbound, or one more than a
// term's kind, followed by the term's text, and for a literal by whether its datatype is XSD's, the rest of that IRI,
// and its language. A text starts with its length. A number has seven bits in each byte, the lowest first.
constexpr std::size_t kUnbound = 0;
constexpr unsigned kDigitBits = 7;
constexpr std::size_t kMoreDigits = std::size_t{1} << kDigitBits;
constexpr std::size_t kFullChunk = 60'000;

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  bool isAtEnd() const { return bytes_.empty(); }
  std::size_t number() {
    std::size_t value = 0;
    for (unsigned shift = 0;; shift += kDigitBits) {
      assert(!bytes_.empty());
      const std::size_t byte = static_cast<unsigned char>(bytes_.front());
      bytes_.remove_prefix(1);
      value |= (byte % kMoreDigits) << shift;
      if (byte < kMoreDigits) return value;
    }
  }
  py::object cell() {
    const std::size_t tag = number();
    if (tag == kUnbound) return py::none();
    const auto kind = static_cast<Term::Kind>(tag - 1);
    const std::string_view value = text();
    if (kind != Term::Kind::Literal) return toPython(kind, value, "", "");
    std::string datatype(number() != 0 ? parser::iri::kXsd : "");
    datatype += text();
    return toPython(kind, value, datatype, text());
  }

 private:
  std::string_view text() {
    const std::size_t length = number();
    const std::string_view found = bytes_.substr(0, length);
    bytes_.remove_prefix(length);
    return found;
  }

  std::string_view bytes_;
};

}  // namespace

const std::vector<std::string>& quadColumns() {
  static const std::vector<std::string> columns{"subject", "predicate", "object", "graph"};
  return columns;
}

void PackedRows::add(const Result& result) {
  const std::vector<std::string>& variables = result.quads.empty() ? result.variables : quadColumns();
  if (headers_.empty() || headers_[header_].rule != result.rule || headers_[header_].variables != variables)
    header_ = headerOf(result.rule, variables);
  for (const Row& row : result.rows) {
    assert(row.size() == result.variables.size());
    startRow(result);
    for (const std::optional<Term>& term : row) addCell(term);
  }
  for (const Quad& quad : result.quads) {
    startRow(result);
    addCell(quad.subject);
    addCell(quad.predicate);
    addCell(quad.object);
    addCell(quad.graph);
  }
  if (result.answer == true) startRow(result);
}

py::list PackedRows::toPython() const {
  std::vector<std::pair<py::str, py::tuple>> headers;
  headers.reserve(headers_.size());
  for (const Header& header : headers_) headers.emplace_back(header.rule, py::cast(header.variables));
  py::list rows;
  for (const std::string& chunk : chunks_) {
    for (Unpacker unpacker(chunk); !unpacker.isAtEnd();) {
      const auto& [rule, variables] = headers[unpacker.number()];
      const bool isRemoved = unpacker.number() != 0;
      const py::object time = unpacker.cell();
      py::tuple cells(variables.size());
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = unpacker.cell();
      rows.append(py::make_tuple(rule, variables, cells, isRemoved, time));
    }
  }
  assert(rows.size() == size_);
  return rows;
}

/// Two rules may have the same name.
std::size_t PackedRows::headerOf(const std::string& rule, const std::vector<std::string>& variables) {
  for (auto [entry, end] = headersByRule_.equal_range(rule); entry != end; ++entry) {
    if (headers_[entry->second].variables == variables) return entry->second;
  }
  headers_.push_back({rule, variables});
  return headersByRule_.emplace(rule, headers_.size() - 1)->second;
}

void PackedRows::startRow(const Result& result) {
  if (chunks_.empty()) chunks_.emplace_back();
  if (chunks_.back().size() >= kFullChunk) chunks_.emplace_back().reserve(kFullChunk + kFullChunk / 16);
  ++size_;
  addNumber(header_);
  addNumber(result.isRemoved ? 1 : 0);
  addCell(result.time);
}

void PackedRows::addCell(const std::optional<Term>& term) {
  if (term) return addCell(*term);
  addNumber(kUnbound);
}

void PackedRows::addCell(const Term& term) {
  addNumber(static_cast<std::size_t>(term.kind) + 1);
  addText(term.value);
  if (term.kind != Term::Kind::Literal) return;
  const bool isXsd = term.datatype.starts_with(parser::iri::kXsd);
  addNumber(isXsd ? 1 : 0);
  addText(std::string_view(term.datatype).substr(isXsd ? parser::iri::kXsd.size() : 0));
  addText(term.language);
}

void PackedRows::addText(std::string_view text) {
  addNumber(text.size());
  if (!text.empty()) chunks_.back().append(text);
}

void PackedRows::addNumber(std::size_t number) {
  std::string& chunk = chunks_.back();
  for (; number >= kMoreDigits; number /= kMoreDigits) chunk += static_cast<char>(number % kMoreDigits + kMoreDigits);
  chunk += static_cast<char>(number);
}

}  // namespace weir::python
