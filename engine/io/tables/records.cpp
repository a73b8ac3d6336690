#include "engine/io/tables/records.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "engine/io/tables/cell.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::tables {
namespace {

using Records = std::vector<Record>;

std::string tidied(std::string_view text) {
  constexpr std::string_view kHardSpace = "\u00a0";
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    text = parser::trimmed(text);
    if (text.starts_with(kHardSpace)) text.remove_prefix(kHardSpace.size());
    if (text.ends_with(kHardSpace)) text.remove_suffix(kHardSpace.size());
  }
  // How a spreadsheet is made to keep leading zeros.
  if (text.size() >= 3 && text.starts_with("=\"") && text.ends_with('"'))
    return std::string(text.substr(2, text.size() - 3));
  return std::string(text);
}

/// The first records that have anything in them. It waits for two at most, so that a slow stream is not held up.
Records sample(Lines& lines, std::size_t at, char delimiter, std::uint64_t longest) {
  constexpr std::size_t kEnough = 60;
  Records records;
  try {
    while (records.size() < kEnough) {
      std::optional<Record> record =
          readRecord(lines, at, delimiter, records.size() < 2 ? Lines::Reach::Wait : Lines::Reach::Peek, longest);
      if (!record) break;
      at = record->end;
      if (record->filled() > 0 && !record->isComment()) records.push_back(std::move(*record));
    }
  } catch (const parser::SyntaxError& error) {
    if (records.empty()) throw parser::Error(error.place(), error.what());
  }
  return records;
}

/// A year can be a column's name.
bool looksLikeData(const Record::Entry& entry) {
  const bool isYear = entry.text.size() == 4 && (entry.text.starts_with("19") || entry.text.starts_with("20"));
  return !isYear && !readCell(entry.text, {}).type.empty();
}

bool hasData(const Record& record) { return std::any_of(record.entries.begin(), record.entries.end(), looksLikeData); }

/// Whether it has a space after its first delimiter, or a colon before.
bool isProse(const Record& record) {
  if (record.entries.size() < 2) return false;
  const Record::Entry& first = record.entries[0];
  return first.text.ends_with(':') || record.entries[1].span.offset > first.span.offset + first.span.length + 1;
}

/// The most common number of entries above one, or 1 if few records have several.
std::size_t widthOf(const Records& records) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> best{0, 1};
  for (const Record& record : records) {
    if (record.entries.size() > 1) best = std::max(best, {++counts[record.entries.size()], record.entries.size()});
  }
  return best.first * 4 > records.size() ? best.second : 1;
}

/// The first record that names every column in use. The first may go without, as an index does.
const Record* headerAmong(const Records& records) {
  const std::size_t width = widthOf(records);
  std::vector<const Record*> candidates;
  for (auto record = records.begin(); record != records.end(); ++record) {
    const auto isNamed = [&](std::size_t column) {
      return column < record->entries.size() && !record->entries[column].text.empty();
    };
    const auto isCovered = [&](const Record& later) {
      for (std::size_t column = 1; column < std::min(later.entries.size(), width); ++column) {
        if (!later.entries[column].text.empty() && !isNamed(column)) return false;
      }
      return true;
    };
    if (record->entries.size() >= width && std::all_of(record + 1, records.end(), isCovered))
      candidates.push_back(&*record);
  }
  if (candidates.empty()) return nullptr;
  // A title can be as wide as a narrow table.
  const auto isTitle = [&](std::size_t i) {
    if (i + 2 >= candidates.size() || hasData(*candidates[i + 1])) return false;
    const bool standsApart = candidates[i]->end < candidates[i + 1]->entries[0].line &&
                             candidates[i + 1]->end == candidates[i + 2]->entries[0].line;
    const bool differs = standsApart || (isProse(*candidates[i]) && !isProse(*candidates[i + 1]));
    return hasData(*candidates[i]) || (width <= 2 && differs && hasData(*candidates[i + 2]));
  };
  std::size_t first = 0;
  while (isTitle(first)) ++first;
  return candidates[first];
}

std::vector<std::string> namesIn(const Record& header, const Lines& lines) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const Record::Entry& entry : header.entries) {
    const auto fail = [&](std::string_view cause, std::string_view hint) {
      const parser::SyntaxError error = lines.error(entry.line, entry.span, cause, hint);
      return parser::Error(error.place(), error.what());
    };
    const std::string name = names.empty() && entry.text.starts_with("# ") ? entry.text.substr(2) : entry.text;
    if (looksLikeData(entry))
      throw fail(
          fmt::format("expected a header that names every column, but found the value \"{}\"", parser::excerpt(name)),
          "add a first line with the names");
    names.push_back(name.empty() ? fmt::format("column{}", names.size() + 1) : name);
    if (!taken.insert(names.back()).second)
      throw fail(fmt::format("two columns are named \"{}\"", parser::excerpt(name)), "");
  }
  return names;
}

}  // namespace

std::size_t Record::filled() const {
  return std::count_if(entries.begin(), entries.end(), [](const Entry& entry) { return !entry.text.empty(); });
}

std::optional<Record> readRecord(Lines& lines, std::size_t at, char delimiter, Lines::Reach reach,
                                 std::uint64_t longest) {
  const std::string* line = lines.at(at, reach);
  if (line == nullptr) return {};
  Record record;
  for (std::size_t place = 0; place <= line->size(); ++place) {
    place = std::min(line->find_first_not_of(' ', place), line->size());
    Record::Entry entry{{}, at, {place, 1}};
    // Between tabs, a quote that the line does not close is an inch mark or the like.
    const bool isLone = delimiter == '\t' && line->find('"', place + 1) == std::string::npos &&
                        line->find('\t', place) != std::string::npos;
    for (bool isQuoted = place < line->size() && (*line)[place] == '"' && !isLone; isQuoted;) {
      const std::size_t quote = line->find('"', ++place);
      entry.text.append(*line, place, quote - place);
      if (quote != std::string::npos) {
        place = quote + 1;
        isQuoted = place < line->size() && (*line)[place] == '"';
        entry.text.append(isQuoted ? 1 : 0, '"');
        continue;
      }
      line = entry.text.size() < longest ? lines.at(++at, reach) : nullptr;
      if (line == nullptr && reach == Lines::Reach::Peek) return {};
      if (line == nullptr) throw lines.error(entry.line, entry.span, "this quote is not closed");
      entry.text += '\n';
      place = SIZE_MAX;  // Before the line's first character.
    }
    const std::size_t end = std::min(line->find(delimiter, place), line->size());
    entry.text = tidied(entry.text.append(*line, place, end - place));
    if (entry.line == at) entry.span.length = end - entry.span.offset;
    record.entries.push_back(std::move(entry));
    place = end;
  }
  record.end = at + 1;
  return record;
}

Layout findLayout(Lines& lines, bool prefersTabs, std::uint64_t longest) {
  const std::string* first = lines.at(0, Lines::Reach::Wait);
  const bool isTold = first != nullptr && first->size() == 5 && first->starts_with("sep=");
  Layout layout;
  Records records;
  const Record* header = nullptr;
  // A delimiter that splits the header as it does the rows beats one that only splits values, as a decimal comma does.
  std::pair<bool, std::size_t> best{false, 0};
  for (const char delimiter : isTold ? first->substr(4) : (prefersTabs ? "\t,;|" : ",;\t|")) {
    Records tried = sample(lines, isTold ? 1 : 0, delimiter, longest);
    const Record* found = headerAmong(tried);
    const std::size_t width = widthOf(tried);
    const auto isAsWide = [&](const Record& record) { return record.entries.size() == width; };
    const bool isUnsplit =
        found != nullptr && width == 1 && found->entries[0].text.find_first_of(",;\t|") != std::string::npos;
    const bool isSound = found != nullptr && !hasData(*found) && !isUnsplit;
    const std::pair score{isSound, 1 + (width - 1) * std::count_if(tried.begin(), tried.end(), isAsWide)};
    if (score <= best) continue;
    best = score;
    layout.delimiter = delimiter;
    records = std::move(tried);
    header = found;
  }
  if (records.empty()) return layout;
  if (header == nullptr) header = records.data();
  // Rows that are all too wide are at fault, and not the names above them.
  if (header != records.data() && hasData(*header) && !hasData(*(header - 1)) && (header - 1)->filled() > 1) --header;
  layout.columns = namesIn(*header, lines);
  layout.firstRow = header->end;
  for (const Record* above = records.data(); above != header; ++above) {
    if (above->filled() < 2 || above->filled() * 2 <= header->filled()) continue;
    const parser::SyntaxError note = lines.error(
        above->entries[0].line, {}, "warning: this is taken for a title, since it does not name every column");
    lines.warnings.emplace_back(note.what());
  }
  return layout;
}

}  // namespace weir::engine::tables
