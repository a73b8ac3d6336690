#pragma once

#include <deque>
#include <unordered_map>

#include "python/native/terms.hpp"

namespace weir::python {

/// Results as rows, packed into bytes so that keeping them needs neither the GIL nor an allocation for each term.
/// A quad is a row of four columns, and an ASK that holds is a row of none.
class PackedRows {
 public:
  void add(const Result& result);
  std::size_t size() const { return size_; }
  /// A tuple (rule, variables, cells, removed, time) for each row. It needs the GIL.
  py::list toPython() const;

 private:
  struct Header {
    std::string rule;
    std::vector<std::string> variables;
  };

  std::size_t headerOf(const std::string& rule, const std::vector<std::string>& variables);
  void startRow(const Result& result);
  void addCell(const std::optional<Term>& term);
  void addCell(const Term& term);
  void addText(std::string_view text);
  void addNumber(std::size_t number);

  std::vector<Header> headers_;
  std::unordered_multimap<std::string, std::size_t> headersByRule_;
  std::deque<std::string> chunks_;  ///< each has whole rows
  std::size_t header_ = 0;          ///< of the latest row
  std::size_t size_ = 0;
};

/// The columns of a row that is a quad.
const std::vector<std::string>& quadColumns();

}  // namespace weir::python
