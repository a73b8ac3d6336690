#include <fmt/core.h>

#include "engine/io/tables/records.hpp"
#include "engine/io/tables/row_reader.hpp"

namespace weir::engine::tables {
namespace {

class SeparatedReader final : public RowReader {
 public:
  SeparatedReader(std::unique_ptr<parser::ByteSource> source, const parser::ReaderOptions& given, bool prefersTabs)
      : RowReader(std::move(source), given), prefersTabs_(prefersTabs) {}

 private:
  bool readRow(std::size_t& at, Lines::Reach reach, Row& row) override {
    if (!layout_) {
      layout_ = findLayout(lines, prefersTabs_, options.limits.unitSize);
      at = layout_->firstRow;
      if (layout_->delimiter == ';') likelyDecimal = Decimal::Comma;
    }
    const std::vector<std::string>& columns = layout_->columns;
    row.clear();
    std::optional<Record> record = readRecord(lines, at++, layout_->delimiter, reach, options.limits.unitSize);
    if (!record) {
      --at;
      return false;
    }
    at = record->end;
    std::vector<Record::Entry>& entries = record->entries;
    const auto isName = [](const Record::Entry& entry, const std::string& name) { return entry.text == name; };
    const bool isHeaderAgain = std::equal(entries.begin(), entries.end(), columns.begin(), columns.end(), isName);
    if (record->filled() == 0 || isHeaderAgain || (record->isComment() && entries.size() < columns.size())) return true;
    while (entries.size() > columns.size() && entries.back().text.empty()) entries.pop_back();
    if (entries.size() > columns.size() || (entries.size() == 1 && columns.size() > 2)) {
      throw lines.error(
          entries.back().line, entries.back().span,
          fmt::format("this row has {} value{}, but the header has {}", entries.size(), entries.size() == 1 ? "" : "s",
                      columns.size()),
          entries.size() == 1 ? "" : "a value with the delimiter in it, such as a decimal comma, needs quotes");
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (!entries[i].text.empty())
        row.push_back({columns[i], std::move(entries[i].text), entries[i].line, entries[i].span});
    }
    return true;
  }

  bool prefersTabs_;
  std::optional<Layout> layout_;
};

}  // namespace

std::unique_ptr<parser::PieceReader> makeSeparatedReader(std::unique_ptr<parser::ByteSource> source,
                                                         const parser::ReaderOptions& options, bool prefersTabs) {
  return std::make_unique<SeparatedReader>(std::move(source), options, prefersTabs);
}

}  // namespace weir::engine::tables
